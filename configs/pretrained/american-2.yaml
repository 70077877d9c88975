# Makes pretrained:american-2.
task: american-v0
steps: 10_000_000
processes: 1

network: predictor
network_options: {width: 128, channels: 32}
critic_sees_state: true
opponents: {self: 4, hoarder: 2, joker-saver: 1, greedy: 0.5}
num_games: 768
rollout_steps: 16
num_minibatches: 8
update_epochs: 2
learning_rate: 3e-3
final_learning_rate: 3e-5
ent_coef: 0.03
final_ent_coef: 0
gae_lambda: 0.2
gae_lambda_within_turn: 0.5
value_lambda: 0.7

eval_opponents: [hoarder, tactician]
evaluations: 5
eval_deals: 1000
final_deals: 0
