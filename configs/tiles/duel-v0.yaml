# PPO's settings on duel-v0 for the networks tiles, mlp and recurrent.
task: duel-v0
processes: 1
network: tiles
optimiser: adam
all_seats: false
opponents: {self: 3.0, hoarder: 1.0}
learning_rate: 0.003
update_epochs: 2
ent_coef: 0.02
final_ent_coef: 0.0
gae_lambda: 0.5
gae_lambda_within_turn: 0.5
value_lambda: 0.85
max_grad_norm: 0.5
