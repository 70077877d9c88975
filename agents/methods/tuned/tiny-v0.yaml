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
  evaluations: 10
ppo:
  all_seats: true
  stop_coef: 0.03
  gae_lambda_within_turn: 0.6
  value_lambda: 0.9
  # From here on, each method's keys are the best of 12 trials of examples/tune.py.
  learning_rate: 0.0018
  ent_coef: 0.028
  gae_lambda: 0.8
dmc:
  learning_rate: 0.001
  epsilon: 0.004
  num_minibatches: 32
nfsp:
  reply_learning_rate: 0.011
  anticipation: 0.25
  advantage_scale: 0.026
mmd:
  learning_rate: 0.005
  ent_coef: 0.01
  gae_lambda: 0.6
  magnet_coef: 0.05
  kl_coef: 0.05
psro:
  learning_rate: 0.0081
  ent_coef: 0.0036
  gae_lambda: 0.6
  iterations: 3
  payoff_share: 0.18
