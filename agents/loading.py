"""`agents.load`: makes an agent from its name, its checkpoint or its class."""

import inspect
import os
import re
import warnings
from pathlib import Path

import rummikub_env as rk
from agents.base import Agent, MostLikely, checked_seed
from agents.baselines import BASELINES
from agents.pretrained import PRETRAINED, is_pretrained, paths_of
from agents.search import Search
from agents.support.arguments import Arguments, parse_arguments
from agents.support.importing import import_class
from rummikub_env.support.checks import require_known

AgentSpec = str | os.PathLike[str] | Agent | type[Agent]

_SEARCH = re.compile(r"search(?:@(?P<rollouts>[^:]*))?(?::(?P<base>.+))?", re.DOTALL)
_CLASS = re.compile(
    r"(?P<module>\w+(?:\.\w+)*|.+?\.py):(?P<name>\w+)\s*(?P<arguments>\(.*)?", re.DOTALL
)
_NO_ARGUMENTS = Arguments([], {}, "")


class OtherRulesWarning(UserWarning):
    """A pretrained agent, or one trained on a task, was loaded for different rules."""


def load(spec: AgentSpec, rules: rk.Rules | str = "sabra", seed: int = 0) -> Agent:
    """Make an agent for the given rules. `spec` is one of:

    - a baseline: "random", "greedy", "joker-saver", "hoarder", "counter" or "tactician";
    - "pretrained", the best shipped network for the rules, or one such as "pretrained:sabra-1";
    - the path of a checkpoint, or a training run's folder;
    - "module:Class" or "file.py:Class", naming a subclass of `Agent`, or such a class itself;
    - "module:Class(path='x.pt', k=3)": the same, with literal arguments for its constructor;
    - "search", "search:SPEC" or "search@ROLLOUTS:SPEC": search on top of another agent;
    - "argmax:SPEC": a policy's most likely action instead of a sampled one;
    - an agent, which is returned as it is.
    """
    rules, seed = rk.Rules.of(rules), checked_seed(seed)
    if isinstance(spec, Agent):
        return _require_rules(spec, rules)
    if isinstance(spec, type):
        return _instantiate(spec, rules, seed)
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
        return _load_search(search["base"], search["rollouts"], rules, seed)
    if spec.startswith("argmax:"):
        return MostLikely(load(spec.removeprefix("argmax:"), rules, seed))
    if is_path(spec):
        return _load_checkpoint(Path(spec).expanduser(), rules, seed)
    if named := _CLASS.fullmatch(spec):
        arguments = parse_arguments(named["arguments"] or "()")
        return _instantiate(
            import_class(f"{named['module']}:{named['name']}"), rules, seed, arguments
        )
    names, head = [*BASELINES, PRETRAINED, "search", "module:Class"], spec.partition("(")[0]
    require_known("agent, checkpoint or run", [head if head in names else spec], names)
    raise ValueError(f"{head} takes no arguments; only a class does, as in module:Class(k=3)")


def is_path(spec: str) -> bool:
    """Whether a file or folder has this name. `Path.exists` would raise for a long one."""
    return os.path.exists(os.path.expanduser(spec))


def _require_rules(agent: Agent, rules: rk.Rules) -> Agent:
    if not hasattr(agent, "rules"):
        raise ValueError(f"{type(agent).__name__}.__init__ must call super().__init__(rules, seed)")
    if misfit := agent.rules.misfit(rules):
        raise ValueError(f"{agent.name} was made for {misfit}; load it with the game's rules")
    return agent


def _load_search(base: str | None, rollouts: str | None, rules: rk.Rules, seed: int) -> Agent:
    agent = load(base, rules, seed) if base else None
    if rollouts is None:
        return Search(rules, seed, base=agent)
    if not rollouts.isdecimal():
        raise ValueError(f"search@ is followed by a number of rollouts, not {rollouts!r}")
    return Search(rules, seed, base=agent, rollouts=int(rollouts))


def _load_checkpoint(path: Path, rules: rk.Rules, seed: int, shipped_as: str = "") -> Agent:
    if not path.exists():
        raise ValueError(f"there is no checkpoint or run at {path}")
    if path.suffix == ".py":
        raise ValueError(f"name the agent's class too, as in {path}:MyBot")
    if (path / "sweep.yaml").exists():
        raise ValueError(f"{path} is a sweep: name one of its runs, as in {path / 'seed-0'}")
    from agents.networks.agent import load_agent  # Late, because it imports torch.

    agent = load_agent(path, rules, seed)
    if shipped_as:
        agent.name, agent.departures = shipped_as, ["it is a shipped network, held to no budget"]
    if (shipped_as or agent.trained_on) and (misfit := agent.trained_for.misfit(rules)):
        agent.departures = [*agent.departures, "it was trained for another game"]
        advice = f"; its task is {agent.trained_on}" if agent.trained_on else ""
        message = f"{agent.name} was trained for {misfit}, so it may play badly{advice}"
        # With stacklevel=1 Python shows the warning once, however many callers there are.
        warnings.warn(message, OtherRulesWarning, stacklevel=1)
    return agent


def _instantiate(
    cls: object, rules: rk.Rules, seed: int, arguments: Arguments = _NO_ARGUMENTS
) -> Agent:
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
