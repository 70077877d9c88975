"""The rule book in plain Python: tiles, melds, notation, rule sets, positions and the referee."""
