import re
from pathlib import Path

import numpy as np
import pytest
from playing import VARIANTS, steps_of, turn_of

import agents
import rummikub_env as rk

POSITION = {"table": ["k4 k5 k6"], "rack": "k3 k7 r1 r2 o9", "opened": True}


class Most(agents.TurnBot):
    def play(self, turn):
        return turn.rack if turn.can_go_out else turn.best_play()


class Whim(agents.TurnBot):
    def play(self, turn):
        return turn.best_play() if self.rng.random() < 0.5 or not turn.is_legal([]) else None


def laying(answer, rules="sabra", **methods):
    return type("Mine", (agents.TurnBot,), {"play": lambda self, turn: answer, **methods})(rules)


@pytest.mark.parametrize("variant", ["sabra", "modern-3", "american", "american-options"])
def test_a_turn_bot_of_best_plays_is_level_with_greedy(variant):
    result = agents.evaluate(Most, "greedy", VARIANTS[variant], deals=3, tuning=True)
    assert result.mean_score == pytest.approx(0)


@pytest.mark.parametrize("variant", ["must-play", "american-options"])
def test_a_turn_bot_copes_with_skipped_steps_and_lost_plans(variant):
    bot = Whim(VARIANTS[variant])
    for time, (step, actions) in enumerate(steps_of(bot, games=4, skip_forced=True)):
        assert step.action_mask[np.arange(4), actions][~step.done].all()
        if time % 3 == 0:
            bot.seed(time)


def test_a_turn_bot_is_asked_once_a_turn():
    asked = []

    def play(self, turn):
        asked.append(turn)
        return "k7 k3"

    assert turn_of(laying(None, play=play), POSITION) == "k3 k7 END_TURN"
    (turn,) = asked
    assert list(map(str, turn.rack)) == ["k3", "k7", "r1", "r2", "o9"]
    assert list(map(str, turn.playable)) == ["k3", "k7"]
    assert (turn.opened, turn.can_go_out) == (True, False)
    assert [turn.is_legal(tiles) for tiles in ("k3", "", "r1", "k3 k3")] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(None, "DRAW"), ([], "DRAW"), ("Black 7", "k7 END_TURN"), ([2, "k7"], "k3 k7 END_TURN")],
)
def test_ways_to_name_tiles(answer, expected):
    assert turn_of(laying(answer), POSITION) == expected


def test_taking_and_discarding_can_be_overridden():
    own = {"take": lambda *_: rk.Action.TAKE_DISCARD, "discard": lambda *_: "r1"}
    bot = laying("k3", "american", **own)
    assert turn_of(bot, POSITION | {"must_take": True, "discard": "b13"}) == "TAKE_DISCARD"
    assert turn_of(bot, POSITION) == "k3 DISCARD r1"


@pytest.mark.parametrize(
    ("answer", "message"),
    [("r1 r2", "Mine chose to lay r1 r2, which is not legal"), ("purple", "Mine raised.*purple")],
)
def test_a_bad_turn_names_the_bot(answer, message):
    with pytest.raises(agents.AgentError, match=message):
        turn_of(laying(answer), POSITION)


def first_turn(position, rules="sabra"):
    turns = []
    turn_of(laying(None, rules, play=lambda self, turn: turns.append(turn)), position)
    return turns[0]


def unseen_are(tiles):
    """The mover can extend k1-3, and holds every other tile but these."""
    rules = rk.Rules(numbers=7, colours=3, copies=1, jokers=0, rack_size=3, opening_points=0)
    elsewhere = rk.parse_tiles(f"k1-3 {tiles}", rules)
    rack = [tile for tile in rules.tiles if tile not in elsewhere]
    return first_turn({"table": ["k1-3"], "rack": rack, "opened": [True, False]}, rules)


def test_whether_the_unseen_tiles_could_go_out():
    turn = unseen_are("k5 r1-3")
    assert turn.unseen_could_go_out() is False
    assert turn.unseen_could_go_out("k4") is True
    assert turn.unseen_could_go_out("b1-3") is False
    assert turn.unseen_could_go_out("r4-7 b4-7") is False  # k5 r5 b5 would strand both 4s
    assert turn.unseen_could_go_out() is False  # asking lays nothing
    assert unseen_are("k4 r1-3").unseen_could_go_out() is True
    with pytest.raises(ValueError, match="k6 is not a legal play"):
        turn.unseen_could_go_out("k6")


@pytest.mark.parametrize("page", ["agents.md", "evaluation.md", "review.md"])
def test_the_examples_in_the_docs_run(page, capsys):
    text = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {"__name__": "example"})
    assert "wins" in capsys.readouterr().out
