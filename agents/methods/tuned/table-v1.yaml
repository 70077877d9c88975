# The trainer's settings for table-v1. The task gives the game, the budget and the scorecard.
run:
  network: grid
  critic_sees_state: true
  optimiser: muon
  opponents: {self: 8, greedy: 1}
  hurried_games: 1
  hurried_pool: 4
  late_starts: 0.7
  late_pool: 14
  num_games: 512
  rollout_steps: 16
  num_minibatches: 16
  learning_rate: 4e-3
  max_grad_norm: 1
ppo:
  all_seats: true
  stop_coef: 0.02 # plain self-play settles on laying every tile that it can
  ent_coef: 0.002
  gae_lambda: 0.8
  gae_lambda_within_turn: 0.9
  value_lambda: 0.9
