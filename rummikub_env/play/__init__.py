"""One game, for people: the referee's verdicts, a clock, matches, records and the solver."""
