# The second stage of pretrained:duel-2, from the run of 1.yaml. Train it with --out runs/duel-2-second.
task: duel-v0
steps: 24_000_000
processes: 1
seed: 1

init_from: runs/duel-2-start
opponents: {self: 4, "pretrained:duel-1": 1}
num_games: 2048
num_minibatches: 16
learning_rate: 1.5e-3
final_learning_rate: 5e-5
ent_coef: 0.02
gae_lambda: 0.5

eval_opponents: [tactician, "pretrained:duel-1"]
evaluations: 4
eval_deals: 1000
final_deals: 0
