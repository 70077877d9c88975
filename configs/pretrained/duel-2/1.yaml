# The first stage of pretrained:duel-2. Train it with --out runs/duel-2-start.
task: duel-v0
steps: 21_000_000
processes: 1

network_options: {channels: 32, width: 128, blocks: 3, reads_rules: true}
num_games: 1024
learning_rate: 2.5e-3
ent_coef: 0.04
final_ent_coef: 0.004
gae_lambda: 0.5

eval_opponents: ["pretrained:duel-1"]
evaluations: 3
eval_deals: 1500
final_deals: 0
