# The trainer's settings for hoard-v0. The task gives the game, the budget and the scorecard.
# The defaults were tuned on this game.
