# Makes pretrained:duel-2, from the run of 3.yaml.
task: duel-v0
steps: 25_000_000
processes: 1
seed: 3

method: examples/luck.py:Luck
init_from: runs/duel-2-third
# Its own copies teach it safe play, and weaker players teach it to profit from mistakes.
opponents: {self: 4, "pretrained:duel-1": 2, hoarder: 1}
num_games: 2048
num_minibatches: 16
learning_rate: 6e-4
final_learning_rate: 2e-5
ent_coef: 0.008
final_ent_coef: 0.001
gae_lambda: 0.7
gae_lambda_within_turn: 0.7
value_lambda: 0.9

eval_opponents: [tactician, "pretrained:duel-1"]
evaluations: 3
eval_deals: 1000
final_deals: 0
