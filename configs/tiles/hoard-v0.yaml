# PPO's settings on hoard-v0 for the networks tiles and mlp.
task: hoard-v0
processes: 1
network: tiles
optimiser: adam
all_seats: false
stop_coef: 0
hurried_games: 0
late_starts: 0.8
late_pool: 12
num_minibatches: 8
critic_sees_state: false
opponents: {self: 8, greedy: 1, hoarder: 2}
num_games: 1024
rollout_steps: 8
final_learning_rate: 1e-4
ent_coef: 0.004
gae_lambda: 0.85
gae_lambda_within_turn: 0.85
value_lambda: null
max_grad_norm: 0.5
