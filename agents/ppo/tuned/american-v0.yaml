# The trainer's settings for american-v0. The task itself gives the game, the budget and the scorecard.
num_games: 1024 # luck is large, so large batches pay
update_epochs: 1
gae_lambda: 0.75
