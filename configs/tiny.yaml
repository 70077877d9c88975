# A game of 31 tiles that is learned in seconds: for trying out an idea or an installation.
rules: sabra
rule_options:
  numbers: 5
  colours: 3
  jokers: 1
  rack_size: 5
  opening_points: 9
players: 2
steps: 200_000

network: mlp
network_options: {width: 64, layers: 2}
opponents: {self: 2, greedy: 1, hoarder: 1}
num_games: 256
rollout_steps: 16
update_epochs: 2
num_minibatches: 4
learning_rate: 3e-3
processes: 1
evaluations: 4
