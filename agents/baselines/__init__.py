"""The fixed opponents that results are published against."""

from agents.base import Agent
from agents.baselines.counter import Counter
from agents.baselines.simple import Greedy, Hoarder, JokerSaver, Random
from agents.baselines.tactician import Tactician

BASELINES: dict[str, type[Agent]] = {
    baseline.name: baseline
    for baseline in (Random, Greedy, JokerSaver, Hoarder, Counter, Tactician)
}
