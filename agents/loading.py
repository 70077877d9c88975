"""`agents.load`: makes an agent from its name, its checkpoint or its class."""

import copy
import inspect
import math
import os
import re
import warnings
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import rummikub_env as rk
from agents.base import Agent, MostLikely
from agents.baselines import BASELINES
from agents.mixture import OneForEachGame
from agents.pretrained import PRETRAINED, generalist, is_pretrained, paths_of
from agents.search import Search
from agents.support.arguments import Arguments, parse_arguments
from agents.support.importing import import_class
from rummikub_env.support.checks import require_known
from rummikub_env.support.seeds import seed_or_fresh

AgentSpec = str | os.PathLike[str] | Agent | type[Agent]

_SEARCH = re.compile(r"search(?:@(?P<rollouts>[^:]*))?(?::(?P<base>.+))?", re.DOTALL)
_CLASS = re.compile(
    r"(?P<module>\w+(?:\.\w+)*|.+?\.py):(?P<name>\w+)\s*(?P<arguments>\(.*)?", re.DOTALL
)


class OtherRulesWarning(UserWarning):
    """A pretrained agent, or one trained on a task, was loaded for different rules."""


class Mixture(OneForEachGame):
    """Plays each game as one of several agents: `Mixture({"runs/a": 0.7, "hoarder": 0.3}, rules)`.

    The keys are whatever `load` takes. `members` maps the loaded agents to shares that sum to 1.
    """

    def __init__(
        self, weights: Mapping[Any, float], rules: rk.Rules | str = "sabra", seed: int = 0
    ) -> None:
        given: list[Any] = [*weights.values()] if isinstance(weights, Mapping) else []
        are_amounts = all(isinstance(weight, Real) and float(weight) >= 0 for weight in given)
        if not (are_amounts and 0 < (total := math.fsum(given)) < math.inf):
            raise ValueError(
                f"a mixture takes weights such as {{'greedy': 2, 'random': 1}}, not {weights!r:.80}"
            )
        members = {own_copy(spec, rules): w / total for spec, w in weights.items() if w > 0}
        super().__init__(members, rk.Rules.of(rules), seed)
        listed = ", ".join(f"{member.name!r}: {share:.4g}" for member, share in members.items())
        self.name = f"mixture({{{listed}}})"
        self.departures = [*dict.fromkeys(d for member in members for d in member.departures)]
        if sum(hasattr(member, "trained_for") for member in members) > 1:
            self.departures.append("it mixes networks that each had a budget of their own")


def load(spec: AgentSpec, rules: rk.Rules | str = "sabra", seed: int = 0) -> Agent:
    """Make an agent for these rules. An agent that is already made is returned as it is.

    `spec` is a class, a path, or a name that docs/agents.md lists, such as "greedy", "pretrained",
    "runs/first", "module:Class(k=3)", "search@1024:NAME", "argmax:NAME" or
    "mixture({'greedy': 2, 'hoarder': 1})".
    """
    rules, seed = rk.Rules.of(rules), seed_or_fresh(seed)
    if isinstance(spec, Agent):
        return _require_rules(spec, rules)
    if isinstance(spec, type):
        return _instantiate(spec, rules, seed, parse_arguments("()"))
    if isinstance(spec, os.PathLike):
        return _load_checkpoint(Path(spec), rules, seed)
    if not isinstance(spec, str):
        raise ValueError(f"expected an agent's name or an agents.Agent, not {spec!r}")
    spec = spec.strip()
    if spec in BASELINES:
        return BASELINES[spec](rules, seed)
    if is_pretrained(spec):
        return _load_checkpoint(paths_of(spec, rules)[0], rules, seed, shipped_as=spec)
    if search := _SEARCH.fullmatch(spec):
        base, count = load(search["base"] or "hoarder", rules, seed), search["rollouts"]
        if not (count is None or count.isdecimal()):
            raise ValueError(f"search@ is followed by a number of rollouts, not {count!r}")
        return Search(rules, seed, base=base, rollouts=int(count) if count else None)
    if spec.startswith("argmax:"):
        return MostLikely(load(spec.removeprefix("argmax:"), rules, seed))
    if is_path(spec):
        return _load_checkpoint(Path(spec).expanduser(), rules, seed)
    if spec.startswith("mixture("):
        positional, keywords, _ = parse_arguments(spec.removeprefix("mixture"))
        weights: Any = positional[0] if len(positional) == 1 and not keywords else spec
        return Mixture(weights, rules, seed)
    if named := _CLASS.fullmatch(spec):
        arguments = parse_arguments(named["arguments"] or "()")
        cls = import_class(f"{named['module']}:{named['name']}")
        return _instantiate(cls, rules, seed, arguments)
    names, head = [*BASELINES, PRETRAINED, "search", "module:Class"], spec.partition("(")[0]
    require_known("agent, checkpoint or run", [head if head in names else spec], names)
    raise ValueError(f"{head} takes no arguments; only a class does, as in module:Class(k=3)")


def own_copy(spec: AgentSpec, rules: rk.Rules | str) -> Agent:
    """A caller's agent is copied, so that its memory and its random numbers stay its own."""
    return load(copy.deepcopy(spec) if isinstance(spec, Agent) else spec, rules)


def is_path(spec: str) -> bool:
    """Whether a file or folder has this name. `Path.exists` would raise for a long one."""
    return os.path.exists(os.path.expanduser(spec))


def _require_rules(agent: Agent, rules: rk.Rules) -> Agent:
    if not hasattr(agent, "rules"):
        raise ValueError(f"{type(agent).__name__}.__init__ must call super().__init__(rules, seed)")
    if misfit := agent.rules.misfit(rules):
        raise ValueError(f"{agent.name} was made for {misfit}; load it with the game's rules")
    return agent


def _load_checkpoint(path: Path, rules: rk.Rules, seed: int, shipped_as: str = "") -> Agent:
    if not path.exists():
        raise ValueError(f"there is no checkpoint or run at {path}")
    if path.suffix == ".py":
        raise ValueError(f"name the agent's class too, as in {path}:MyBot")
    if (path / "sweep.yaml").exists():
        raise ValueError(f"{path} is a sweep: name one of its runs, as in {path / 'seed-0'}")
    from agents.networks.agent import agent_of  # Late, because they import torch.
    from agents.networks.policy_file import read_policy

    policy = read_policy(path, rules)
    agent = agent_of(policy, path, rules, seed)
    if shipped_as:
        agent.name, agent.departures = shipped_as, ["it is a shipped network, held to no budget"]
        if path.stem == generalist(rules):  # Its file can name only one of its presets.
            agent.trained_for = rk.Rules.preset(rules.name)
    if (shipped_as or agent.trained_on) and (misfit := agent.trained_for.misfit(rules)):
        agent.departures = [*agent.departures, "it was trained for another game"]
        advice = f"; its task is {agent.trained_on}" if agent.trained_on else ""
        message = f"{agent.name} was trained for {misfit}, so it may play badly{advice}"
        # With stacklevel=1 Python shows the warning once, however many callers there are.
        warnings.warn(message, OtherRulesWarning, stacklevel=1)
    if not (members := policy.get("members")):
        return agent
    shares = {
        agent_of(policy | {"weights": m["weights"]}, path, rules, seed): m["share"] for m in members
    }
    mixture = Mixture(shares, rules, seed)
    mixture.name, mixture.departures = agent.name, agent.departures
    return mixture


def _instantiate(cls: object, rules: rk.Rules, seed: int, arguments: Arguments) -> Agent:
    name = getattr(cls, "__name__", repr(cls))
    if not (isinstance(cls, type) and issubclass(cls, Agent)):
        raise ValueError(f"{name} must be a subclass of agents.Agent, agents.Bot or agents.TurnBot")
    positional, named, text = arguments
    call = f"{name}(rules, seed, {text:.200})" if text else f"{name}(rules, seed)"
    signature = inspect.signature(cls)
    try:
        signature.bind_partial(rules, seed, *positional, **named)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "nothing"
        raise ValueError(f"{call}: {error}; {name} takes {takes}") from None
    try:
        agent = cls(rules, seed, *positional, **named)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{call} raised {type(error).__name__}: {error}") from error
    _require_rules(agent, rules)
    if text and agent.name != named.get("name"):  # so that results tell such agents apart
        agent.name = f"{agent.name}({text})"
    return agent
