# Makes pretrained:tiny-2.
task: tiny-v0
steps: 6_000_000
processes: 1

network_options: {channels: 32, width: 128, blocks: 3}
num_games: 1024
update_epochs: 1
num_minibatches: 8
learning_rate: 3e-3
ent_coef: 0.03
final_ent_coef: 0.002
gae_lambda: 0.6

eval_opponents: [tactician]
evaluations: 4
eval_deals: 1500
final_deals: 0
