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
  final_ent_coef: 0.002
  gae_lambda_within_turn: 0.5
  value_lambda: 0.85
  # From here on, each method's keys are the best of 8 trials of examples/tune.py, at --share 0.25.
  learning_rate: 0.0054
  ent_coef: 0.024
  gae_lambda: 0.4
dmc:
  learning_rate: 0.001
  epsilon: 0.004
  num_minibatches: 32
nfsp:
  reply_learning_rate: 0.0052
  anticipation: 0.11
  advantage_scale: 0.034
mmd:
  learning_rate: 0.0078
  ent_coef: 0.018
  gae_lambda: 0.5
  magnet_coef: 0.019
  kl_coef: 0.023
psro:
  # Few games at once, so that those under way do not use up a row of the table.
  num_games: 128
  rollout_steps: 64
  learning_rate: 0.0054
  ent_coef: 0.024
  gae_lambda: 0.5
  iterations: 6
  payoff_share: 0.065
