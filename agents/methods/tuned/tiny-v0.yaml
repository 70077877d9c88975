# The trainer's settings for tiny-v0. The task gives the game, the budget and the scorecard.
run:
  network: mlp
  network_options: {width: 64, layers: 2}
  opponents: {self: 2, greedy: 1, hoarder: 1}
  num_games: 256
  rollout_steps: 16
  update_epochs: 2
  num_minibatches: 4
  learning_rate: 3e-3
  processes: 1
  evaluations: 4
  late_starts: 0
ppo:
  ent_coef: 0.006
  final_ent_coef: 0.001
  gae_lambda: 0.9
  gae_lambda_within_turn: 0.9
