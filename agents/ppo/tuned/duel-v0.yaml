# The trainer's settings for duel-v0. The task gives the game, the budget and the scorecard.
opponents: {self: 1, hoarder: 1}
gae_lambda: 0.4 # the last draws decide a game, so the value says more than the outcome
gae_lambda_within_turn: 0.7
ent_coef: 0.003 # there are many tiles and one way to stop, so entropy favours laying too much
final_ent_coef: 0
rollout_steps: 16
num_minibatches: 8
update_epochs: 2
eval_deals: 100
