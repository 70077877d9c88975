# The trainer's settings for tiny-v0. The task gives the game, the budget and the scorecard.
run:
  network: grid
  critic_sees_state: true
  optimiser: muon
  opponents: {self: 1}
  late_starts: 0.4
  late_pool: 8
  num_games: 128
  rollout_steps: 16
  update_epochs: 3
  num_minibatches: 4
  learning_rate: 5e-3
  max_grad_norm: 1
  evaluations: 4
ppo:
  all_seats: true
  stop_coef: 0.03
  ent_coef: 0.01
  gae_lambda: 0.6
  gae_lambda_within_turn: 0.6
  value_lambda: 0.9
