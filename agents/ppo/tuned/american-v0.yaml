# The trainer's settings for american-v0. The task gives the game, the budget and the scorecard.
opponents: {self: 2, hoarder: 1}
gae_lambda: 0.5 # luck is large, so the value says more than the outcome
gae_lambda_within_turn: 0.7
ent_coef: 0.005
final_ent_coef: 0
rollout_steps: 16
num_minibatches: 8
update_epochs: 2
eval_deals: 100
