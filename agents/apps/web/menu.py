"""What the start page offers. Loading an agent runs code, so the page can choose nothing else."""

import inspect
import re
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, Field

import rummikub_env as rk
from agents.apps.person.setup import DEFAULT_OPPONENT, Setup
from agents.apps.person.words import describe_rules
from agents.baselines import BASELINES
from agents.loading import is_path
from agents.networks.policy_file import read_checkpoint
from agents.pretrained import NAMES, PRETRAINED, paths_of
from rummikub_env.support.checks import require_known

_PRESETS = ("sabra", "modern", "american")
_PLAYERS = (2, 3, 4)
_MOST_GAMES = 100
_WRAPPERS = re.compile(r"^((search(@\d+)?|argmax):)+")


class Choices(BaseModel, strict=True, extra="forbid"):
    """The start page's form. There is an opponent for each seat but the person's."""

    game: str
    opponents: Annotated[list[str], Field(min_length=1, max_length=max(_PLAYERS) - 1)]
    games: Annotated[int, Field(ge=1, le=_MOST_GAMES)] = 1
    clock: bool = False
    penalties: bool = False


class StartMenu:
    """The presets, tasks, baselines and shipped networks, and what the command line `named`."""

    def __init__(self, named: Setup) -> None:
        self._named = named
        self._games = {name: rk.Rules.preset(name) for name in _PRESETS}
        self._games |= {name: task.rules for name, task in rk.TASKS.items()}
        self._games.setdefault(title_of(named), named.rules)
        agents = [("Baselines", name, _first_line(cls)) for name, cls in BASELINES.items()]
        agents.append(("Networks", PRETRAINED, "The shipped network that suits the game best."))
        for name, (game, _) in _shipped().items():
            agents.append(("Networks", name, f"Trained for {game}. It may play others badly."))
        self._agents = {name: {"group": group, "about": about} for group, name, about in agents}
        for name in named.opponents:
            self._agents.setdefault(name, {"group": "From the command line", "about": ""})

    def setup(self, choices: Choices) -> Setup:
        require_known("game", [choices.game], self._games)
        require_known("opponent", choices.opponents, self._agents)
        rules, players = self._games[choices.game], len(choices.opponents) + 1
        if players not in self._players(choices.game):
            raise ValueError(f"{choices.game} is a game for {rules.players} players")
        for name in choices.opponents:
            if not self._fits(name, rules):
                raise ValueError(f"{name} cannot play {choices.game}: choose another rival")
        return replace(
            self._named,
            rules=rk.Rules.of(rules, players=players),
            task=choices.game if choices.game in rk.TASKS else None,
            opponents=tuple(choices.opponents),
            games=choices.games,
            clock=choices.clock,
            penalties=choices.penalties,
        )

    def data(self, last: Setup) -> dict[str, Any]:
        """For the page, whose form begins as the `last` setup has it."""
        seats = last.rules.players - 1
        return {
            "games": [
                {
                    "name": name,
                    "group": "Research tasks" if name in rk.TASKS else "Rules",
                    "about": " ".join(describe_rules(rules)),
                    "players": self._players(name),
                    "unfit": [agent for agent in self._agents if not self._fits(agent, rules)],
                    "seconds": rules.turn_seconds,
                }
                for name, rules in self._games.items()
            ],
            "agents": [{"name": name} | entry for name, entry in self._agents.items()],
            "mostGames": _MOST_GAMES,
            "choices": {
                "game": title_of(last),
                "opponents": ((last.opponents or (DEFAULT_OPPONENT,)) * seats)[:seats],
                "games": last.games,
                "clock": last.clock,
                "penalties": last.penalties,
            },
        }

    def _fits(self, agent: str, rules: rk.Rules) -> bool:
        """A network's shapes are those of the games with discards, or of those without."""
        base = _WRAPPERS.sub("", agent)
        if shipped := _shipped().get(base):
            return shipped[1].discards == rules.discards
        return rules.discards == self._named.rules.discards or not is_path(base)

    def _players(self, game: str) -> tuple[int, ...]:
        return (self._games[game].players,) if game in rk.TASKS else _PLAYERS


def title_of(setup: Setup) -> str:
    return setup.task or setup.rules.describe(", ").lower()


def _first_line(cls: type) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0].replace("`", "")


@cache
def _shipped() -> dict[str, tuple[str, rk.Rules]]:
    """Each shipped network's task or rule set, and its rules, as its file has them."""
    found = {}
    for name in (f"{PRETRAINED}:{each}" for each in NAMES):
        policy = read_checkpoint(paths_of(name, rk.Rules())[0])
        rules = rk.Rules.from_dict(policy["rules"])
        found[name] = policy.get("task") or rules.name, rules
    return found
