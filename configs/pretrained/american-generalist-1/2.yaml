# The second stage of american-generalist-1. Larger tables have more luck, and so get more games.
rules: american
players: [2, 3, 3, 4, 4, 4]
steps: 18_000_000
processes: 1
seed: 3

method: examples/spread.py:Spread
other_games:
  - {num_games: 192, rule_options: {must_play: true, locked_jokers: false, opening_points: 30}}
  - {num_games: 192, rule_options: {play_after_opening: true, opening_points: 40, jokers: 1}}

init_from: configs/pretrained/american-generalist-1/1.pt
opponents: {self: 12, hoarder: 2, greedy: 1}
num_games: 2304
update_epochs: 1
num_minibatches: 16
learning_rate: 1.5e-3
final_learning_rate: 5e-5
ent_coef: 0.012
final_ent_coef: 0.001
stop_coef: 0.04

eval_opponents: [tactician]
evaluations: 2
eval_deals: 500
final_deals: 0
