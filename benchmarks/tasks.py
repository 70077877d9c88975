"""`python -m benchmarks.tasks`: the tasks' tables in docs/tasks.md and docs/strength.md."""

import time
from collections import defaultdict
from typing import Annotated

import numpy as np
import typer

import agents
import rummikub_env as rk
from agents.arena.figures import ENDINGS, estimate
from agents.pretrained import NAMES, PRETRAINED
from benchmarks.measure import deals_for, heading, row
from benchmarks.references import store_on_ladder
from benchmarks.strangers import STRANGERS

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def ladder(
    task: str,
    players: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help="By default the baselines.")
    ] = None,
    deals: Annotated[int | None, typer.Option(help="By default the task's own.")] = None,
    tuning: bool = False,
) -> None:
    """Print each agent's scorecard as a row of a Markdown table, by the task's own measure.

    On the task's own deals, that of a baseline or of `pretrained:NAME` goes into docs/tasks.md.
    """
    shipped = [*agents.BASELINES, *(f"{PRETRAINED}:{name}" for name in NAMES)]
    for place, agent in enumerate(players or agents.BASELINES):
        card = agents.scorecard(agent, task, deals, tuning=tuning)
        if place == 0:
            heading("Agent", *(f"`{name}`" for name in card.opponents), "Overall")
        row(f"`{agent}`", *(estimate(r, card.measure) for r in (*card.results.values(), card)))
        if agent in shipped and deals is None and not tuning:
            store_on_ladder(agent, card.to_frame(), rk.TASKS[task])


@app.command()
def strangers(
    tasks: Annotated[list[str], typer.Argument(metavar="TASK...")],
    agent: str = "pretrained",
    games: int = 2000,
    tuning: bool = False,
) -> None:
    """Print an agent's results against a table of each bot that it never met."""
    heading("Task", *(bot.__name__ for bot in STRANGERS))
    for task in tasks:
        deals = deals_for(games, rk.TASKS[task].rules.players)
        results = [
            agents.evaluate(agent, bot, task=task, deals=deals, tuning=tuning) for bot in STRANGERS
        ]
        row(f"`{task}`", *(estimate(result, result.setting.measure) for result in results))


@app.command()
def search(
    task: str,
    rollouts: Annotated[list[int], typer.Argument(metavar="ROLLOUTS...")],
    agent: str = "pretrained",
    beliefs: bool = True,
    depth: Annotated[int | None, typer.Option(help="By default search's own.")] = None,
    games: int = 1000,
    tuning: bool = False,
) -> None:
    """Print what search wins against its own base at each budget."""
    rules = rk.TASKS[task].rules
    deals = deals_for(games, rules.players)
    heading("Task", "Rollouts", "Beliefs", "Result")
    for budget in rollouts:
        base = agents.load(agent, rules)
        searcher = agents.Search(rules, base=base, rollouts=budget, depth=depth, beliefs=beliefs)
        result = agents.evaluate(searcher, agent, task=task, deals=deals, tuning=tuning)
        won = estimate(result, result.setting.measure)
        row(f"`{task}`", str(budget), "yes" if beliefs else "no", won)


@app.command()
def pace(
    task: str,
    rollouts: Annotated[list[int], typer.Argument(metavar="ROLLOUTS...")],
    agent: str = "pretrained",
    games: Annotated[int, typer.Option(min=1)] = 20,
) -> None:
    """Print the seconds that search takes over a turn, when it plays one game at a time."""
    rules = rk.TASKS[task].rules
    heading("Task", "Rollouts", "Turns", "Mean", "Longest")
    for budget in rollouts:
        searcher = agents.Search(rules, base=agents.load(agent, rules), rollouts=budget)
        # The first game loads the compiled code, and does not count.
        _, *timed = (_seconds_by_turn(searcher, seed) for seed in range(1 + games))
        turns = np.concatenate(timed)
        row(f"`{task}`", str(budget), str(len(turns)), f"{turns.mean():.3f}", f"{turns.max():.3f}")


@app.command()
def shape(
    task: str,
    players: Annotated[list[str], typer.Argument(metavar="AGENT...")],
    deals: int = 300,
) -> None:
    """Print what each agent's games against itself are like, on the tuning deals.

    A decision is a step with two or more legal actions. Decisions and turns count every seat's.
    """
    endings = [ending.name.replace("_", " ").capitalize() for ending in ENDINGS]
    heading("Task", "Agent", *endings, "Pool at a pick", "Rack at a pick", "Decisions", "Turns")
    for agent in players:
        result = agents.evaluate(agent, agent, task=task, deals=deals, tuning=True)
        steps = result.arrays()
        picks = steps["observation"][steps["action"] < rk.Action.END_TURN]
        view = rk.Layout(result.setting.rules).view(picks)
        racks = view.counts("rack").sum(axis=1)  # the picks included
        decisions = np.count_nonzero(steps["action_mask"].sum(axis=1) > 1)
        row(
            f"`{task}`",
            f"`{agent}`",
            *(f"{share:.1%}" for share in result.endings.values()),
            *(f"{np.median(sizes):g}" if len(picks) else "" for sizes in (view.pool_size, racks)),
            f"{decisions / result.games:.0f}",
            f"{result.mean_turns:.0f}",
        )


def _seconds_by_turn(agent: agents.Agent, seed: int) -> list[float]:
    """In one game in which the agent holds every seat."""
    env = rk.BatchEnv(1, agent.rules, auto_reset=False)
    step = env.reset(seeds=[seed])
    seconds: defaultdict[int, float] = defaultdict(float)
    while not step.done[0]:
        started = time.perf_counter()
        actions = agent.act(step.observation, step.action_mask)
        seconds[int(step.turns[0])] += time.perf_counter() - started
        step = env.step(actions)
    return list(seconds.values())


if __name__ == "__main__":
    app()
