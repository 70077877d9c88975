# Makes pretrained:table-2, from the run of 2.yaml.
task: table-v1
steps: 25_000_000
processes: 1
seed: 2

method: examples/luck.py:Luck
init_from: runs/table-2-second
# Its own copies teach it safe play, and weaker networks teach it to profit from mistakes.
opponents: {self: 5, "pretrained:table-1": 3, "pretrained:generalist-1": 1}
hurried_games: 0.8
late_starts: 0.5
num_games: 2048
num_minibatches: 16
learning_rate: 1.2e-3
final_learning_rate: 3e-5
ent_coef: 0.008
final_ent_coef: 0.001
stop_coef: 0
gae_lambda: 0.85
gae_lambda_within_turn: 0.95
value_lambda: 0.95

eval_opponents: [tactician, "pretrained:table-1"]
evaluations: 3
eval_deals: 750
final_deals: 0
