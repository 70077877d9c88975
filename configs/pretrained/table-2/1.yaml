# The first stage of pretrained:table-2. Train it with --out runs/table-2-start.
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
