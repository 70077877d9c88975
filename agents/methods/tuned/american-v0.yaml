# The trainer's settings for american-v0. The task gives the game, the budget and the scorecard.
run:
  critic_sees_state: true
  opponents: {self: 3, hoarder: 2, joker-saver: 1, greedy: 0.5} # full tables teach it to open
  num_games: 512
  rollout_steps: 16
  update_epochs: 2
  eval_deals: 100
ppo:
  ent_coef: 0.03
  gae_lambda: 0.2 # luck is large, so the value says more than the outcome
  gae_lambda_within_turn: 0.5
  value_lambda: 0.7
