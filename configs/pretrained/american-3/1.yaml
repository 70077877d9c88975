# The first stage of pretrained:american-3. Train it with --out runs/american-3-start.
rules: american
players: [2, 2, 3, 4]
steps: 12_000_000
processes: 1

method: examples/spread.py:Spread
other_games:
  - {num_games: 128, rule_options: {must_play: true, locked_jokers: false, opening_points: 30}}
  - {num_games: 128, rule_options: {play_after_opening: true, opening_points: 40, jokers: 1}}

network_options: {channels: 32, width: 128, blocks: 3, reads_rules: true}
opponents: {self: 7, hoarder: 1, greedy: 1}
num_games: 768
update_epochs: 1
learning_rate: 2.5e-3
final_ent_coef: 0.004

eval_opponents: [tactician]
evaluations: 3
eval_deals: 400
final_deals: 0
