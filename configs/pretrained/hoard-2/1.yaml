# The first stage of hoard-2, which is not shipped yet. 1.pt is its policy file.
task: hoard-v0
steps: 18_000_000
processes: 1

network_options: {channels: 32, width: 128, blocks: 3, reads_rules: true}
opponents: {self: 7, hoarder: 1}
hurried_games: 0.35
num_games: 1024
ent_coef: 0.02
final_ent_coef: 0.002

eval_opponents: [tactician, "pretrained:hoard-1"]
evaluations: 3
eval_deals: 400
final_deals: 0
