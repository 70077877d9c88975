# PPO's settings on american-v0 for the networks tiles and mlp.
task: american-v0
processes: 1
network: tiles
optimiser: adam
all_seats: false
stop_coef: 0
ent_coef: 0.03
opponents: {self: 3.0, hoarder: 2.0, joker-saver: 1.0, greedy: 0.5}
update_epochs: 2
final_ent_coef: 0.0
gae_lambda: 0.2
gae_lambda_within_turn: 0.5
value_lambda: 0.7
max_grad_norm: 0.5
