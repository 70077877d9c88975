"""The strongest scripted baseline."""

from agents.baselines.counter import Counter


class Tactician(Counter):
    """Plays as `counter` does."""

    name = "tactician"
