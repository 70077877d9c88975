# Makes pretrained:american-3, from the run of 1.yaml.
task: american-v0
steps: 8_000_000
processes: 1

init_from: runs/american-3-start
opponents: {self: 12, hoarder: 1, greedy: 1}
num_games: 1536
update_epochs: 1
num_minibatches: 12
learning_rate: 1.5e-3
final_learning_rate: 5e-5
ent_coef: 0.015
final_ent_coef: 0.001
stop_coef: 0.02

evaluations: 0
final_deals: 0
