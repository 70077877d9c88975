# The trainer's settings for hoard-v0. The task gives the game, the budget and the scorecard.
run:
  network: grid
  critic_sees_state: true
  optimiser: muon
  opponents: {self: 4, hoarder: 1}
  hurried_games: 0.5
  hurried_pool: 12
  late_starts: 0.85
  late_pool: 10
  num_games: 512
  rollout_steps: 16
  num_minibatches: 16
  final_learning_rate: 3e-5
  max_grad_norm: 1
ppo:
  all_seats: true
  stop_coef: 0.02
  ent_coef: 0.006
  gae_lambda: 0.7
  gae_lambda_within_turn: 0.9
  value_lambda: 0.9
