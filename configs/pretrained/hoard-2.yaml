# Makes pretrained:hoard-2.
task: hoard-v0
steps: 15_000_000
processes: 1

init_from: "pretrained:generalist-1"
# Its own copies teach it safe play, and weaker networks teach it to profit from mistakes.
opponents: {self: 4, "pretrained:hoard-1": 2, "pretrained:sabra-1": 1, hoarder: 1}
hurried_games: 0.45
hurried_pool: 8
num_games: 1024
learning_rate: 1.5e-3
ent_coef: 0.01
final_ent_coef: 0.001
stop_coef: 0
# An endgame has no luck, so its result tells more than the critic does.
gae_lambda: 0.85
gae_lambda_within_turn: 0.95
value_lambda: 0.95

eval_opponents: [tactician, "pretrained:hoard-1"]
evaluations: 3
eval_deals: 500
final_deals: 0
