# The trainer's settings for duel-v0. The task gives the game, the budget and the scorecard.
run:
  network: grid
  critic_sees_state: true
  optimiser: muon
  opponents: {self: 1}
  num_games: 512
  rollout_steps: 16
  max_grad_norm: 1
  evaluations: 10
ppo:
  all_seats: true
  ent_coef: 0.04 # a critic learns nothing of plays that are no longer tried
  final_ent_coef: 0.002
  gae_lambda: 0.5
  gae_lambda_within_turn: 0.5
  value_lambda: 0.85
dmc:
  learning_rate: 0.001
  epsilon: 0.004
  num_minibatches: 32
psro:
  # Few games at once, so that those under way do not use up a row of the table.
  num_games: 128
  rollout_steps: 64
