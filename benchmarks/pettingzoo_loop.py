"""The PettingZoo environment in the usual `agent_iter` loop."""

from collections.abc import Callable, Iterator
from typing import Any

import rummikub_env as rk
from benchmarks.measure import Figure, Settings, Work, median_of, seconds
from benchmarks.peers import open_spiel_rate, rlcard_rate


def pettingzoo_loop(settings: Settings) -> Iterator[Figure]:
    env, games = rk.env("sabra", 2), max(1, settings.games // 4)
    actions = []

    def play(choose: Callable[[str, Any], Any]) -> int:
        """Play the same deals as every other time, and count their turns."""
        for seat, agent in enumerate(env.possible_agents):
            env.action_space(agent).seed(settings.seed + seat)
        turns = 0
        for game in range(games):
            env.reset(seed=settings.seed + game)
            for agent in env.agent_iter():
                observation, _, terminated, truncated, info = env.last()
                env.step(None if terminated or truncated else choose(agent, observation))
            turns += info["turns"]
        return turns

    def sample(agent: str, observation: Any) -> Any:
        return env.action_space(agent).sample(observation["action_mask"])

    def sample_and_record(agent: str, observation: Any) -> Any:
        actions.append(sample(agent, observation))
        return actions[-1]

    def replay() -> None:
        recorded = iter(actions)
        play(lambda agent, observation: next(recorded))

    turns = play(sample_and_record)
    work = Work(len(actions), turns, games)
    rlcard, open_spiel = rlcard_rate(settings), open_spiel_rate(settings)

    def figure(how: str, loop: Callable[[], object]) -> Figure:
        rates = work.rates(median_of(settings.repeats, lambda: seconds(loop)))
        peers = {"RLCard steps/s": rlcard, "x OpenSpiel": rates["steps/s"] / open_spiel}
        ratio = rates["steps/s"] / rlcard
        return Figure(f"PettingZoo, {how}", ratio, "x RLCard", at_least=2, details=rates | peers)

    yield figure("replayed actions", replay)
    yield figure("with action_space.sample(mask)", lambda: play(sample))
