import copy
import dataclasses

import numpy as np
import pytest

import agents
import rummikub_env as rk
from agents.arena.intervals import rate_interval

TINY = rk.TASKS["tiny-v0"]


def test_a_task_plays_its_rules_and_names_every_result():
    plain = agents.evaluate("greedy", "random", TINY.rules, deals=5)
    named = agents.evaluate("greedy", "random", task="tiny-v0", deals=5)
    assert plain.to_dict()["task"] is None
    assert named.to_dict() == plain.to_dict() | {"task": "tiny-v0"}
    for result in (
        named,
        agents.compare("greedy", "hoarder", "random", task=TINY, deals=2),
        agents.round_robin(["greedy", "random"], task=TINY, deals=2),
    ):
        assert result.to_dict()["task"] == "tiny-v0"
        assert set(result.to_frame()["task"]) == {"tiny-v0"}


def test_a_task_fixes_the_table():
    with pytest.raises(ValueError, match="fixes rules, players"):
        agents.evaluate("greedy", "random", "sabra", 2, task="hoard-v0")
    with pytest.raises(ValueError, match="2 opponents do not fit a game of 2"):
        agents.evaluate("greedy", ["random", "random"], task="duel-v0")
    with pytest.raises(ValueError, match="hold_limit"):
        agents.evaluate(agents.load("greedy"), "random", task="duel-v0")
    assert agents.evaluate("greedy", ["random"] * 3, task="table-v0", deals=1).games == 4
    with pytest.raises(ValueError, match="needs a task"):
        agents.scorecard("greedy", None)


def test_the_overall_figure_is_the_mean_over_the_opponents_deal_by_deal():
    card = agents.scorecard("random", TINY, deals=20, seed=3)
    alone = [
        agents.evaluate("random", name, task=TINY, deals=20, seed=3) for name in TINY.opponents
    ]
    assert card.to_dict()["results"] == [result.to_dict() for result in alone]
    by_deal = np.mean([result.wins.mean(axis=1) for result in alone], axis=0)
    assert card.win_rate == pytest.approx(by_deal.mean())
    assert card.win_rate_ci == pytest.approx(rate_interval(by_deal))
    assert card.mean_score == pytest.approx(np.mean([result.mean_score for result in alone]))
    assert list(card.to_frame()["opponents"]) == [*TINY.opponents, "overall"]


def test_only_the_tasks_own_deals_are_standard():
    card = agents.scorecard("greedy", TINY)
    assert (card.standard, card.games) == (True, 2 * TINY.deals * len(TINY.opponents))
    for change in {"deals": 5}, {"seed": 1}, {"tuning": True}:
        results = [copy.copy(result) for result in card.results.values()]
        results[0].setting = dataclasses.replace(card.setting, **change)
        assert not type(card)(results).standard


@pytest.mark.parametrize("agent", ["pretrained", "argmax:pretrained", "search@64:pretrained"])
def test_a_shipped_network_is_no_standard_result(agent):
    assert agents.load(agent, TINY.rules).departures == [
        "it is a shipped network, held to no budget"
    ]
