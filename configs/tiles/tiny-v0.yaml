# PPO's settings on tiny-v0 for the networks tiles and mlp.
task: tiny-v0
processes: 1
network: tiles
optimiser: adam
all_seats: false
stop_coef: 0
late_starts: 0.0
late_pool: 12
critic_sees_state: false
opponents: {self: 2.0, greedy: 1.0, hoarder: 1.0}
num_games: 256
update_epochs: 2
learning_rate: 0.003
ent_coef: 0.006
final_ent_coef: 0.001
gae_lambda: 0.9
gae_lambda_within_turn: 0.9
value_lambda: null
max_grad_norm: 0.5
