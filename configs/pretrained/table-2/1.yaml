# The first stage of table-2, which is not shipped yet. 1.pt is its policy file.
task: table-v1
steps: 20_000_000
processes: 1

network_options: {channels: 32, width: 128, blocks: 3, reads_rules: true}
num_games: 1024
learning_rate: 3e-3

eval_opponents: [tactician]
evaluations: 4
eval_deals: 250
final_deals: 0
