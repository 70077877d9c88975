# PPO's settings on table-v0 for the networks tiles and mlp.
task: table-v0
processes: 1
network: tiles
optimiser: adam
all_seats: false
stop_coef: 0
hurried_games: 0
late_starts: 0.0
late_pool: 12
critic_sees_state: false
opponents: {self: 4.0, greedy: 2.0, joker-saver: 2.0, hoarder: 1.0}
mixed_tables: false
num_games: 1024
update_epochs: 2
num_minibatches: 8
learning_rate: 0.003
ent_coef: 0.004
gae_lambda: 0.85
gae_lambda_within_turn: 0.85
value_lambda: null
max_grad_norm: 0.5
