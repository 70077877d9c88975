"""How much can be won against a frozen agent: train a reply to it alone."""

from pathlib import Path

from agents.training.config import RunConfig
from agents.training.folder import fresh_path
from agents.training.launch import train
from agents.training.league import POOL, SELF
from agents.training.learner import Method
from agents.training.report import Outcome

_WINS = (
    "wins at least {win_rate:.1%} (95% interval {win_rate_low:.1%} to {win_rate_high:.1%}, "
    "{games:,} games); the fair share is {fair:.1%}"
)
_POINTS = (
    "scores at least {mean_score:+.1f} a game (95% interval {mean_score_low:+.1f} to "
    "{mean_score_high:+.1f}, {games:,} games); the fair share is 0"
)


def exploit(method: Method, agent: str, config: RunConfig, out: str | Path | None) -> Outcome:
    """From random weights a strong agent is never beaten, and there is nothing to learn from.

    So unless `config` sets `init_from`, the start is `agent`'s own weights or the pretrained ones.
    """
    if agent in (SELF, POOL):
        raise ValueError(f"{agent!r} is no frozen agent")
    if not config.final_deals:
        raise ValueError("final_deals: a best response needs games to be measured on")
    start = agent if Path(agent).expanduser().exists() else "pretrained"
    against = {"opponents": {agent: 1}, "eval_opponents": [agent]}
    settings = {"init_from": start} | config.model_dump(exclude_unset=True) | against
    name = f"exploit-{config.task}" if config.task else "exploit"
    outcome = train(method, config.of(settings), out or fresh_path(name))
    finding = _POINTS if config.task and config.reward == "score" else _WINS
    for row in outcome.results:
        figures = finding.format_map(row | {"fair": 1 / row["players"]})
        print(f"With {row['players']} players, a best response to {agent} {figures}.")
    return outcome
