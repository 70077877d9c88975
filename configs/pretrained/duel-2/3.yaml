# The third stage of pretrained:duel-2, from the run of 2.yaml. Train it with --out runs/duel-2-third.
task: duel-v0
steps: 30_000_000
processes: 1
seed: 2

method: examples/luck.py:Luck
init_from: runs/duel-2-second
opponents: {self: 4, "pretrained:duel-1": 1}
num_games: 2048
num_minibatches: 16
learning_rate: 1e-3
final_learning_rate: 6e-4
ent_coef: 0.012
final_ent_coef: 0.008
gae_lambda: 0.7
gae_lambda_within_turn: 0.7
value_lambda: 0.9

eval_opponents: [tactician, "pretrained:duel-1"]
evaluations: 3
eval_deals: 1000
final_deals: 0
