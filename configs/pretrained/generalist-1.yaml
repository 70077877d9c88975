# Makes pretrained:generalist-1, for the games without discards, from the run of table-2/1.yaml.
rules: sabra
players: [2, 2, 3, 4]
steps: 16_000_000
processes: 1

method: examples/spread.py:Spread
other_games:
  - {num_games: 576, rules: modern}
  - {num_games: 96, rule_options: {hold_limit: 18, opening_points: 30}, late_starts: 0, hurried_games: 0}
  - {num_games: 96, rule_options: {locked_jokers: false, play_after_opening: true, hold_limit: 30}, players: [3, 4]}

init_from: runs/table-2-start
opponents: {self: 8, hoarder: 1, greedy: 1}
hurried_games: 0.45
hurried_pool: 8
late_starts: 0.65
late_pool: 12
num_games: 576
learning_rate: 2.5e-3
final_learning_rate: 5e-5
ent_coef: 0.012
final_ent_coef: 0.002
gae_lambda: 0.7

eval_opponents: [tactician]
evaluations: 2
eval_deals: 100
final_deals: 0
