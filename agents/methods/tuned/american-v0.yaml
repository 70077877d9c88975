# The trainer's settings for american-v0. The task gives the game, the budget and the scorecard.
run:
  network: grid
  critic_sees_state: true
  optimiser: muon
  opponents: {self: 6, hoarder: 1, greedy: 1} # copies alone never learn to use a table
  num_games: 512
  rollout_steps: 16
  update_epochs: 2
  max_grad_norm: 1
ppo:
  all_seats: true
  stop_coef: 0.1 # plain self-play settles on laying every tile that it can
  ent_coef: 0.04
  final_ent_coef: 0.002
  gae_lambda: 0.6
  gae_lambda_within_turn: 0.6
  value_lambda: 0.85
