# Makes pretrained:american-generalist-1. Larger tables have more luck, and so get more games.
rules: american
players: [2, 3, 3, 4, 4, 4]
steps: 8_000_000
processes: 2

method: examples/spread.py:Spread
other_games:
  - {num_games: 192, rule_options: {must_play: true, locked_jokers: false, opening_points: 30}}
  - {num_games: 192, rule_options: {play_after_opening: true, opening_points: 40, jokers: 1}}

# With three or four, self-play alone settles on opening early. american-3 keeps its rack closed.
init_from: "pretrained:american-3"
opponents: {self: 8, "pretrained:american-3": 4, hoarder: 1, greedy: 1}
num_games: 2304
update_epochs: 1
num_minibatches: 16
learning_rate: 8e-4
final_learning_rate: 5e-5
ent_coef: 0.006
final_ent_coef: 0.001
stop_coef: 0.04

evaluations: 0
final_deals: 0
