# The trainer's settings for duel-v0. The task itself gives the game, the budget and the scorecard.
num_games: 1024
update_epochs: 2
