# sabra, read strictly: a player who can play may not draw.
rules: sabra
rule_options: # any field of rummikub_env.Rules
  must_play: true
players: 2
minutes: 5
# With no hoarding, luck decides most games: it takes this many to tell agents apart.
eval_deals: 200
final_deals: 2500
late_starts: 0 # racks stay small, so games seldom reach the end of the pool
