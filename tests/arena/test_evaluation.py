import io
import json
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from playing import SMALL
from rich.console import Console

import agents
import rummikub_env as rk
from agents.arena import export, protocol
from agents.arena.report import report
from agents.support.tables import to_csv

RULES = rk.Rules.preset("sabra", **SMALL)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("name", ["random", "greedy"])
def test_an_agent_against_itself_is_level(name, players):
    result = agents.evaluate(name, name, RULES, players, deals=20)
    assert result.games == 20 * players
    assert result.wins.sum(axis=1) == pytest.approx(np.ones(20))
    assert result.mean_score == pytest.approx(0)


def test_the_seed_alone_decides_the_result():
    used = agents.load("random", RULES, seed=7)
    before = used.rng.bit_generator.state
    first, again, other, tuning = (
        agents.evaluate(agent, "greedy", RULES, deals=20, **options).scores.tolist()
        for agent, options in [
            ("random", {}),
            (used, {}),
            (used, {"seed": 1}),
            (used, {"tuning": True}),
        ]
    )
    assert first == again
    assert other != first != tuning
    assert used.rng.bit_generator.state == before


def test_every_game_replays_to_its_reported_result(monkeypatch):
    monkeypatch.setattr(protocol, "DEALS_AT_ONCE", 2)
    result = agents.evaluate("random", ["greedy", "hoarder"], RULES, deals=5)
    rows = result.games_frame()
    assert rows.seat.tolist() == [0, 1, 2] * 5
    assert rows.seed.tolist() == np.repeat(protocol.deal_seeds(5), 3).tolist()
    for row in rows.itertuples():
        record = result.record(row.Index)
        game = record.replay()
        assert np.roll(record.names, -row.seat).tolist() == ["random", "greedy", "hoarder"]
        assert (game.scores[row.seat], game.turns) == (row.score, row.turns)
        assert game.ending.name.lower() == row.ending
        assert row.win == (row.seat in game.winners) / len(game.winners)
    assert result.mean_turns == rows.turns.mean()
    shares = {ending: share for ending, share in result.endings.items() if share}
    assert shares == pytest.approx(rows.ending.value_counts(normalize=True).to_dict())


def test_games_that_are_cut_off_count_by_their_scores():
    result = agents.evaluate("greedy", "hoarder", rk.Rules.preset("sabra", max_turns=20), deals=10)
    assert result.endings["cut_off"] == 1
    assert ((result.wins == 1) == (result.scores > 0)).all()
    assert result.win_rate > 0.5


def test_arrays_hold_what_the_agents_saw_and_did(monkeypatch):
    result = agents.evaluate("hoarder", "random", RULES, deals=5)
    arrays = result.arrays()
    own = arrays["by_agent"]
    assert np.array_equal(own, arrays["seat"] == arrays["game"] % 2)
    assert set(arrays["game"][own]) == set(range(10))
    seen = arrays["observation"][own], arrays["action_mask"][own]
    assert (agents.load("hoarder", RULES).act(*seen) == arrays["action"][own]).all()
    assert arrays["action_mask"][np.arange(len(own)), arrays["action"]].all()
    assert (arrays["score"][own] == result.scores.ravel()[arrays["game"][own]]).all()
    assert (arrays["win"][own] == result.wins.ravel()[arrays["game"][own]]).all()
    assert rk.Rules.from_dict(json.loads(arrays["rules"].item())) == RULES
    monkeypatch.setattr(export, "MAX_ARRAY_BYTES", 1000)
    with pytest.raises(ValueError, match="fewer deals"):
        result.arrays()


@pytest.mark.parametrize(
    ("game", "racks"), [({"task": "tiny-v0"}, False), ({"rules": RULES}, True)]
)
def test_training_data_from_the_reserved_deals_has_to_be_asked_for(game, racks):
    result = agents.evaluate("greedy", "random", deals=1, **game)
    with pytest.raises(ValueError, match="tuning=True"):
        result.arrays(racks)
    assert set(result.arrays(racks, reserved=True)["seed"]) == {protocol.RESERVED_DEALS}


class Even(agents.Policy):
    def act(self, observations, action_masks):
        return action_masks.argmax(axis=1)

    def explain(self, observations, action_masks):
        return action_masks / action_masks.sum(axis=1, keepdims=True), np.full(
            len(action_masks), 0.25
        )


def test_a_record_carries_a_policys_thoughts():
    values = set()
    for game, move in agents.evaluate(Even, "greedy", RULES, deals=1).record(1).walk():
        if move is not None:
            values.add((game.player, move.value))
            legal = np.flatnonzero(game.action_mask()).tolist()
            even = pytest.approx(dict.fromkeys(legal, 1 / len(legal)))
            assert move.probabilities == (even if game.player == 1 else None)
    assert values == {(0, None), (1, 0.25)}


def test_an_agent_with_memory_is_told_whose_row_it_is():
    class Remembering(agents.Agent):
        needs_context = True
        starts: ClassVar = []

        def act(self, observations, action_masks, context):
            self.starts += zip(
                context.game[context.new_game], context.seat[context.new_game], strict=True
            )
            return action_masks.argmax(axis=1)

    agents.evaluate(Remembering, "greedy", deals=3)
    assert sorted(Remembering.starts) == [(game, seat) for game in range(3) for seat in range(2)]


def in_trouble(view):
    return view.rack_size[..., 0] + view.rack[..., 0, 0] > 19


class Crashes(agents.Bot):
    def choose(self, view, legal):
        return 1 // int(not in_trouble(view)) * legal[-1]


class Cheats(agents.Bot):
    def choose(self, view, legal):
        return rk.Action.GO_OUT if in_trouble(view) else legal[-1]


class Mumbles(agents.Bot):
    def choose(self, view, legal):
        return None if in_trouble(view) else legal[-1]


class Strays(agents.Bot):
    def choose(self, view, legal):
        return -2 if in_trouble(view) else legal[-1]


class Fumbles(agents.TurnBot):
    def play(self, turn):
        return turn.rack[:1] if in_trouble(turn.view) else None


class CrashesInBatches(agents.Agent):
    def act(self, observations, action_masks):
        assert not in_trouble(self.layout.view(observations)).any()
        return np.full(len(observations), rk.Action.DRAW)


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        (Crashes, r"Crashes raised ZeroDivisionError at test_evaluation.py:\d+"),
        (Cheats, "Cheats chose the illegal action 55"),
        (Mumbles, "Mumbles chose None"),
        (Strays, "Strays chose the illegal action -2"),
        (Fumbles, "Fumbles chose to lay"),
        (CrashesInBatches, "CrashesInBatches raised AssertionError"),
    ],
)
def test_a_fault_stops_the_run_with_a_record_of_it(bot, message):
    with pytest.raises(agents.AgentError, match=message) as caught:
        agents.evaluate("hoarder", bot, deals=12)
    record = rk.Record.from_json(caught.value.record.to_json())
    game = record.replay()
    assert record.names[game.player] == bot.__name__
    assert in_trouble(rk.Layout(game.rules).view(game.observe(game.player)))


def test_an_answer_of_the_wrong_shape_is_a_fault():
    class Single(agents.Agent):
        def act(self, observations, action_masks):
            return 54

    with pytest.raises(agents.AgentError, match="Single must return one whole number for each"):
        agents.evaluate(Single, "greedy", deals=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deals": 0}, "deals must be"),
        ({"deals": 2.5}, "deals must be"),
        ({"deals": 10**9}, "deals must be"),
        ({"seed": -1}, "seed must be"),
        ({"players": 5}, "players"),
        ({"opponent": []}, "0 opponents do not fit"),
        ({"opponent": ["greedy"] * 2, "players": 4}, "2 opponents do not fit"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(ValueError, match=message):
        agents.evaluate(**{"agent": "greedy", "opponent": "greedy"} | options)


def test_a_comparison_is_paired():
    same = agents.compare("random", "random", "greedy", RULES, deals=50)
    assert (same.win_rate_difference, same.mean_score_difference_ci) == (0, (0, 0))
    result = agents.compare("greedy", "random", "hoarder", RULES, deals=50)
    alone = agents.evaluate("random", "hoarder", RULES, deals=50)
    assert result.second.to_dict() == alone.to_dict()
    assert result.win_rate_difference == pytest.approx(result.first.win_rate - alone.win_rate)
    assert result.to_frame().win_rate.iloc[2] == result.win_rate_difference


@pytest.mark.parametrize("players", [2, 3])
def test_each_cell_of_a_round_robin_is_that_evaluation(players):
    names = ["random", "greedy", "hoarder"]
    result = agents.round_robin(names, RULES, players, deals=10)
    for a, b in ("random", "hoarder"), ("hoarder", "random"):
        alone = agents.evaluate(a, b, RULES, players, deals=10)
        assert result.results[a, b].games_frame().equals(alone.games_frame())
        assert result.cross_table().loc[a, b] == alone.win_rate
    ratings = result.ratings()
    assert ratings.rating.is_monotonic_decreasing
    assert ratings.rating.between(ratings.rating_low, ratings.rating_high).all()
    assert len(result.to_frame()) == 6
    table = result.cross_table().fillna(0)
    assert ((table - table.T) @ [*result.nash.values()] <= 1e-9).all()
    assert sum(result.to_dict()["nash"].values()) == pytest.approx(1)


@pytest.mark.parametrize("names", [["greedy"], ["greedy", "greedy"]])
def test_a_round_robin_needs_two_names(names):
    with pytest.raises(ValueError, match="a round robin needs"):
        agents.round_robin(names)


def test_names_stay_text():
    agent = agents.load("greedy", RULES)
    agent.name = "=1+[/b]"
    result = agents.round_robin([agent, "random"], deals=2)
    assert (
        pd.read_csv(io.StringIO(to_csv(result.to_frame().to_dict("records")))).agent[0]
        == "'=1+[/b]"
    )
    for shown in result, result.results[agent.name, "random"]:
        console = Console(file=io.StringIO())
        console.print(report(shown))
        assert agent.name in console.file.getvalue()
