# Makes pretrained:hoard-2.
task: hoard-v0
steps: 15_000_000
processes: 1

init_from: "pretrained:generalist-1"
opponents: {self: 8, hoarder: 1}
hurried_games: 0.35
num_games: 1024
learning_rate: 2e-3
ent_coef: 0.02
final_ent_coef: 0.002

eval_opponents: [tactician, "pretrained:hoard-1"]
evaluations: 2
eval_deals: 300
final_deals: 0
