# The trainer's settings for duel-v0. The task gives the game, the budget and the scorecard.
run:
  critic_sees_state: true
  opponents: {self: 3, hoarder: 1}
  num_games: 512
  rollout_steps: 16
  update_epochs: 2
  eval_deals: 100
ppo:
  ent_coef: 0.02 # a critic learns nothing of plays that are no longer tried
  gae_lambda: 0.5 # the last draws decide a game, so the value says more than the outcome
  gae_lambda_within_turn: 0.5
  value_lambda: 0.85
