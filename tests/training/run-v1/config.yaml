rules: sabra
rule_options: {numbers: 5, colours: 3, jokers: 1, rack_size: 5, opening_points: 9}
players: [2]
reward: win
minutes: null
steps: 200
seed: 0
network: mlp
network_options: {width: 2, layers: 1}
critic_sees_state: false
init_from: null
opponents: {self: 1.0, pool: 1.0, greedy: 1.0}
mixed_tables: false
pool_size: 1
snapshot_every: 20
num_games: 4
rollout_steps: 16
update_epochs: 1
num_minibatches: 2
learning_rate: 0.001
final_learning_rate: 0.0001
ent_coef: 0.02
final_ent_coef: 0.01
gae_lambda: 0.95
gae_lambda_within_turn: 1.0
clip_coef: 0.2
vf_coef: 0.5
max_grad_norm: 0.5
norm_adv: true
eval_opponents: [greedy]
evaluations: 0
eval_deals: 4
final_deals: 0
device: cpu
processes: 1
threads: 1
checkpoint_seconds: 0.0
keep_checkpoints: 1
