# The trainer's settings for table-v0. The task gives the game, the budget and the scorecard.
run:
  opponents: {self: 4, greedy: 2, joker-saver: 2, hoarder: 1}
  late_starts: 0 # whole games reach the end of the pool often enough
  rollout_steps: 16
  update_epochs: 2
