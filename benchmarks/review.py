"""How quick and how right a review is, on the tuning deals: python -m benchmarks.review --help."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
import typer

import agents
import rummikub_env as rk
from agents.arena.intervals import rate_interval
from agents.arena.reviews import GameReview, amount, summary
from agents.base import in_units
from agents.baselines.tactics import tiles_of
from agents.search.review import CLEAR_COST, ROLLOUTS, Decision, Reviewer, decisions_in
from agents.search.rollouts import Rollouts
from benchmarks.measure import seconds

MOST_SECONDS = 30
RANKED = ("greedy", "hoarder", "tactician", "pretrained")
_WORLDS = 32

app = typer.Typer()


@app.command()
def pace(task: str = "duel-v0", games: int = 2, reviewer: str = "pretrained") -> None:
    """CPU seconds for all the seats of a game, and its replay. Weak play takes the longest."""
    policy, taken = agents.load(reviewer, rk.TASKS[task].rules), []
    for agent in "greedy", "pretrained":
        records = [*_records(task, agent, "pretrained", games)]
        times = [seconds(partial(_review, record, policy)) for record in records]
        print(f"{agent} against pretrained: {', '.join(f'{each:.1f}' for each in times)} seconds")
        taken += times
    if task == "duel-v0" and max(taken) > MOST_SECONDS:
        raise SystemExit(f"a review must take under {MOST_SECONDS} seconds")


@app.command()
def planted(cases: int = 40) -> None:
    """How many planted mistakes are found. No network says where they are planted."""
    for task, agent, opponent, plant in (
        ("duel-v0", "tactician", "hoarder", _pass_up_a_win),
        ("american-v0", "tactician", "hoarder", _discard_a_joker),
        ("hoard-v0", "counter", "hoarder", _let_the_rival_out),
    ):
        rules = rk.TASKS[task].rules
        reviewer, found = Reviewer(agents.load("pretrained", rules), rules), list[bool]()
        for record in _records(task, agent, opponent, 4 * cases):
            if decision := _first_planted(record, plant):
                found.append(reviewer(decision).is_mistake)
            if len(found) == cases:
                break
        print(f"{plant.__doc__} On {task}, found: {_share(found)}", flush=True)


@app.command()
def alarms(
    task: str = "duel-v0", games: int = 20, reviewer: str = "pretrained", played_out: int = 0
) -> None:
    """How many of the reviewer's own decisions it calls mistakes. Forced ones are left out.

    --played-out N checks each of those in N new games that are played to their end.
    """
    policy = agents.load(reviewer, rules := rk.TASKS[task].rules)
    judge, records = Reviewer(policy, rules), _records(task, reviewer, reviewer, games)
    verdicts = [judge(each) for record in records for each in decisions_in(record)]
    verdicts = [each for each in verdicts if each.value is not None]
    print(task, _share([each.is_mistake for each in verdicts]), flush=True)
    if not (played_out and (mistakes := [each for each in verdicts if each.is_mistake])):
        return
    simulate, gains = Rollouts(policy, policy), []
    for each in mistakes:
        seen, plans = each.decision.observation[None], [[each.plan, each.decision.plan]]
        (returns,) = simulate(seen, plans, 2 * played_out, turns=10**6)
        gains.append(np.subtract(*in_units(returns, judge.reward, rules.players)))
    clear = np.mean(gains, 1) > CLEAR_COST * np.std(gains, 1, ddof=1) / np.sqrt(played_out)
    told, found = float(np.mean([each.cost for each in mistakes])), float(np.mean(gains))
    print(f"Played out, the better turn is clearly better in {_share(clear.tolist())}.")
    print(f"Mean cost: {amount(told, judge.reward)} told, {amount(found, judge.reward)} found")


@app.command()
def ranking(task: str = "duel-v0", deals: int = 20, rollouts: int = ROLLOUTS) -> None:
    """Each agent's cost a game against `hoarder`."""
    for agent in RANKED:
        games = agents.evaluate(agent, "hoarder", task=task, deals=deals, tuning=True)
        found = summary(games, agents.review(games, rollouts=rollouts))
        figures = found["cost_per_game"], *found["cost_per_game_ci"]
        cost, low, high = (amount(each, found["reward"]) for each in figures)
        print(f"{agent}: {cost} ({low} to {high}) in {games.games} games", flush=True)


def _pass_up_a_win(game: rk.Game, winners: tuple[int, ...]) -> bool:
    """Draws where it could go out."""
    mask = game.action_mask()
    return bool(mask[rk.Action.GO_OUT] and mask[rk.Action.DRAW] and game.draw())


def _discard_a_joker(game: rk.Game, winners: tuple[int, ...]) -> bool:
    """Discards a joker."""
    mask, discard = game.action_mask(), rk.Action.DISCARD + rk.Action.JOKER
    return bool(mask[discard] and not mask[rk.Action.GO_OUT] and game.act(discard))


def _let_the_rival_out(game: rk.Game, winners: tuple[int, ...]) -> bool:
    """In a game that it won, makes a play on which most racks that the rival may hold go out."""
    seat, tiles = game.player, tiles_of(rk.Analyst(game.rules).best_plays(game.observe()[None])[0])

    def lets_out(world: rk.Game) -> bool:
        world.play_tiles(tiles)
        return not world.over and bool(world.action_mask()[rk.Action.GO_OUT])

    if winners != (seat,) or not tiles or not lets_out(game.copy()):
        return False
    is_foreseeable = sum(lets_out(game.resample(seat, n)) for n in range(_WORLDS)) > _WORLDS / 2
    return is_foreseeable and lets_out(game)


def _first_planted(
    record: rk.Record, plant: Callable[[rk.Game, tuple[int, ...]], bool]
) -> Decision | None:
    winners = record.replay().winners
    for game, move in record.walk():
        if move and not game.position.picks and plant(trial := game.copy(), winners):
            return [*decisions_in(trial.record())][-1]
    return None


def _records(task: str, agent: str, opponent: str, deals: int) -> Iterator[rk.Record]:
    """One game of each deal."""
    games = agents.evaluate(agent, opponent, task=task, deals=deals, tuning=True)
    return map(games.record, range(0, games.games, games.setting.rules.players))


def _review(record: rk.Record, reviewer: agents.Agent) -> rk.Replay:
    return GameReview(record, reviewer).judged().replay()


def _share(flags: list[bool]) -> str:
    low, high = rate_interval(np.array(flags, float))
    return f"{sum(flags)} of {len(flags)}, {np.mean(flags):.1%} ({low:.1%} to {high:.1%})"


if __name__ == "__main__":
    torch.set_num_threads(1)
    app()
