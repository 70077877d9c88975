# The trainer's settings for hoard-v0. The task gives the game, the budget and the scorecard.
# A run with no task takes them too, if it has this game.
run:
  network: grid
  critic_sees_state: true
  optimiser: muon
  opponents: {self: 2, hoarder: 1}
  late_starts: 0.6
  num_games: 512
  rollout_steps: 16
  learning_rate: 5e-3
  max_grad_norm: 1
ppo:
  all_seats: true
  stop_coef: 0.02
  ent_coef: 0.001 # more would reward long plays, which let the rival go out
  gae_lambda: 0.85
  gae_lambda_within_turn: 0.95
  value_lambda: 0.95
