"""Starting a run or a best response: first its config is settled, then its processes start."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from agents.loading import is_path
from agents.pretrained import PRETRAINED, is_pretrained
from agents.training.config import DEFAULT_MINUTES, RunConfig
from agents.training.distributed import Ranks, launched_ranks, with_workers
from agents.training.folder import RunFolder, fresh_path
from agents.training.init_from import with_inherited_network
from agents.training.league import POOL, SELF
from agents.training.machine import count_processes, require_memory
from agents.training.method import Method
from agents.training.run import Outcome, run_rank
from rummikub_env import Layout

_GENTLE_RATE = 1e-3  # a best response starts from good weights, which the usual rate would undo
_FINDINGS = {
    "win_rate": "wins at least {win_rate:.1%} (95% interval {win_rate_low:.1%} to "
    "{win_rate_high:.1%}, {games:,} games); the fair share is {fair:.1%}",
    "mean_score": "scores at least {mean_score:+.1f} a game (95% interval {mean_score_low:+.1f} to "
    "{mean_score_high:+.1f}, {games:,} games); the fair share is 0",
}


def train(method: type[Method], config: RunConfig, out: str | Path | None) -> Outcome:
    with launched_ranks() as ranks:
        folder = new_folder(out, config.task or config.rules, ranks)
        return start(method, settled(with_inherited_network(config)), folder, ranks, resuming=False)


def exploit(method: type[Method], config: RunConfig, agent: str, out: str | Path | None) -> Outcome:
    """How much can be won against a frozen agent: train a best response to it alone.

    From random weights a strong agent is never beaten, and there is nothing to learn from.
    So unless `config` sets `init_from`, the start is `agent`'s own weights or the pretrained ones.
    """
    if agent in (SELF, POOL):
        raise ValueError(f"{agent!r} is no frozen agent")
    if not config.final_deals:
        raise ValueError("final_deals: a best response needs games to be measured on")
    start = agent if is_path(agent) or is_pretrained(agent) else PRETRAINED
    settings = {"init_from": start, "learning_rate": _GENTLE_RATE}
    settings |= config.model_dump(exclude_unset=True)
    config = config.of(settings | {"opponents": {agent: 1}, "eval_opponents": [agent]})
    name = f"exploit-{config.task}" if config.task else "exploit"
    outcome = train(method, config, out or fresh_path(name))
    for row in outcome.results:
        figures = _FINDINGS[config.measure].format_map(row | {"fair": 1 / row["players"]})
        print(f"With {row['players']} players, a best response to {row['opponent']} {figures}.")
    return outcome


def new_folder(out: str | Path | None, name: str, ranks: Ranks) -> RunFolder:
    folder = RunFolder(out or ranks.broadcast_from_rank0(partial(fresh_path, name)))
    ranks.broadcast_from_rank0(folder.require_unused)
    return folder


def settled(config: RunConfig) -> RunConfig:
    """With its budget and its processes filled in, if this machine has room for it."""
    # Observations stand in for the features, to refuse a huge batch before anything compiles.
    require_memory(config, Layout(config.game_rules()).size)
    settings = config.model_dump() | {"processes": count_processes(config)}
    if config.steps is None:
        settings["minutes"] = config.minutes or DEFAULT_MINUTES
    return config.of(settings)


def start(
    method: type[Method],
    config: RunConfig,
    folder: RunFolder,
    ranks: Ranks,
    resuming: bool,
    before_writing: Callable[[], None] = lambda: None,
) -> Outcome:
    """Run a settled config, on `ranks` or on as many more as it asks for."""
    run = partial(run_rank, method, config, folder, resuming)
    if config.processes in (None, ranks.size):
        return run(ranks, before_writing)
    with with_workers(config.processes, run) as ranks:
        return run(ranks, before_writing)
