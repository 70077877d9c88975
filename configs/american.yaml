# Take a tile, play, discard. Racks never grow, so hoarding does not pay as it does in sabra.
rules: american
players: 2
minutes: 5
