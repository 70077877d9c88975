# The second stage of pretrained:table-2, from the run of 1.yaml. Train it with --out runs/table-2-second.
task: table-v1
steps: 30_000_000
processes: 1
seed: 1

init_from: runs/table-2-start
# Among hurried rivals alone, it learns to count on their laying all that they can at the end.
opponents: {self: 7, "pretrained:table-1": 2, greedy: 1}
hurried_games: 0.6
late_starts: 0.5
num_games: 2048
num_minibatches: 16
learning_rate: 2e-3

eval_opponents: [tactician, "pretrained:table-1"]
evaluations: 4
eval_deals: 500
final_deals: 0
