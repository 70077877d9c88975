from dataclasses import replace

import numpy as np
import pytest
from playing import VARIANTS
from web_kit import Even

import agents
import rummikub_env as rk
from agents.arena.reviews import GameReview, summary
from agents.search.review import Reviewer, decisions_in

DUEL, TINY, AMERICAN = (rk.TASKS[f"{name}-v0"].rules for name in ("duel", "tiny", "american"))
WINNING = {"table": ["r1-4"], "racks": ["r5 k7 k8 k9", 3], "opened": True}


class Chooser(Even):
    """Samples evenly, and values every position alike."""

    def act(self, observations, masks):
        return (masks * self.rng.uniform(1, 2, masks.shape)).argmax(axis=1)


def test_a_win_passed_up_is_a_mistake_and_going_out_by_hand_is_none():
    game = rk.Game(DUEL, position=WINNING)
    won = game.copy()
    game.draw()
    (row,) = agents.review(game).itertuples()
    assert (row.kind, row.phase, row.mistake) == ("going out", "late", True)
    assert (row.played, row.better) == ("draws a tile", "lays k7 k8 k9 r5")
    assert 2 * row.error < row.cost < 1
    won.play("r1-5, k7-9")
    assert agents.review(won)[["cost", "mistake"]].values.tolist() == [[0, False]]


def test_a_win_passed_up_is_a_mistake_even_if_every_rollout_still_wins():
    class Finisher(Chooser):
        def act(self, observations, masks):
            return np.where(masks[:, rk.Action.GO_OUT], rk.Action.GO_OUT, rk.Action.DRAW)

        def state_values(self, observations, masks, states):
            return np.ones(len(masks))

    game = rk.Game(position=WINNING | {"racks": ["r5 k7 k8 k9", 14], "opened": [True, False]})
    game.play_tiles("r5")
    (verdict,) = GameReview(game.record(), Finisher(game.rules), 64).judged().verdicts
    assert (verdict.cost, verdict.is_mistake) == (0, True)


@pytest.mark.filterwarnings("ignore:pretrained was trained for")
def test_a_win_in_two_parts_of_a_turn_is_no_mistake():
    racks = ["r11-13 b11-13 k1-3", "o1 o5 k9 b2"]
    game = rk.Game(rk.Rules(play_after_opening=True), position={"racks": racks})
    game.play_tiles("r11-13 b11-13")
    game.play_tiles("k1-3")
    frame = agents.review(game, rollouts=64)
    assert frame[["cost", "mistake"]].values.tolist() == [[0, False]] * 2


def test_a_joker_discarded_is_a_mistake():
    rack = "k1 k2 k3 k4 r7 r8 r9 b5 b6 b11 o11 k11 o2 r13 j"
    game = rk.Game(AMERICAN, position={"rack": rack})
    game.act(rk.Action.DISCARD + rk.Action.JOKER)
    (row,) = agents.review(game).itertuples()
    assert (row.played, row.mistake) == ("discards j", True)
    assert "discards j" not in row.better


def test_a_play_that_lets_the_rival_out_is_a_mistake():
    racks = ["k1 k3 k4 k5 k5 r1 r4 r5 r5 b2 b2", "k1 k2 r2 r3 b1 b3 b4 b5"]
    game = rk.Game(TINY, position={"table": "k2-4, r2-4, b3-5", "racks": racks, "opened": True})
    game.play_tiles("k1 k3 k4 k5 k5 r1 r5 r5 b2")
    game.act(rk.Action.GO_OUT)
    assert agents.review(game, rollouts=128).mistake.tolist() == [True, False]


def test_the_better_turn_shows_the_melds_that_it_makes_and_no_others():
    position = {"table": "k1-4, r1-4, o7-9", "racks": ["o4", 3], "opened": True}
    game = rk.Game(DUEL, position=position)
    game.draw()
    review = GameReview(game.record(), rollouts=64).judged()
    better = review.describe(review.verdicts[0])[-1]
    assert better == "Better: lays o4, making [k1 k2 k3] [r1 r2 r3] [~k4 ~r4 +o4]"


def test_a_verdict_does_not_change_with_tiles_that_the_seat_could_not_see():
    position = {"table": ["r1-4"], "racks": ["r5 j k7 k8 b1 o9", 9], "opened": True}
    start = rk.Game(DUEL, position=position)
    verdicts, racks = [], set()
    for seed in range(3):
        game = start.resample(0, seed)
        racks.add(game.position.racks[1])
        game.play_tiles("r5 j")
        game.draw()  # The rival's verdict does depend on them.
        verdicts.append(agents.review(game, rollouts=64).iloc[0].to_dict())
    assert len(racks) == 3
    assert verdicts[0] == verdicts[1] == verdicts[2]
    assert verdicts[0]["error"] > 0


def test_turns_that_are_equally_good_cost_nothing_on_average():
    """The value is noise, so the turn that a search prefers wins only in the search's own deals."""

    class Noisy(Chooser):
        def state_values(self, observations, masks, states):
            return self.rng.uniform(-1, 1, len(masks))

    rules, costs = rk.Rules(), []
    reviewer = Reviewer(Noisy(rules), rules, rollouts=64)
    for turns in range(12):
        racks = ["r3 r8 k1 k5 k9 b2 b13 o6 o11", 14 + turns]
        game = rk.Game(rules, position={"table": ["r4-7"], "racks": racks, "opened": [True, False]})
        game.draw()
        costs += [reviewer(decision).cost for decision in decisions_in(game.record())]
    assert min(costs) < 0 < max(costs)
    assert abs(np.mean(costs)) < 0.03


def test_a_value_that_errs_late_in_a_game_is_not_believed_there():
    """It takes an opening for a win. The search is misled, but games played out are not."""

    class Misled(Even):
        def act(self, observations, masks):
            return np.where(masks[:, rk.Action.DRAW], rk.Action.DRAW, masks.argmax(axis=1))

        def state_values(self, observations, masks, states):
            return 2.0 * self.layout.view(observations).opened[:, 0] - 1

    game = rk.Game(TINY, position={"racks": ["k5 r5 b5 k1 r2", 14]})
    assert len(game.position.pool) == 12
    game.draw()
    (verdict,) = GameReview(game.record(), Misled(TINY), 64).judged().verdicts
    assert verdict.better.deeds == "lays k5 r5 b5"
    assert verdict.cost < 0.5


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_decisions_of_any_game_repeat_it(variant):
    rules = VARIANTS[variant]
    record = agents.evaluate("random", "greedy", rules, deals=1, tuning=True).record()
    game = rk.Game(rules, seed=record.seed)
    for decision in (decisions := [*decisions_in(record)]):
        assert np.array_equal(decision.observation, game.observe())
        for action in decision.plan:
            game.act(action)
    assert game.scores == record.replay().scores
    assert np.isfinite(Reviewer(Chooser(rules), rules, rollouts=64)(decisions[-2]).cost)


def test_a_persons_tables_are_reviewed_and_penalties_are_not():
    game = rk.Game(AMERICAN, position={"rack": "r7 r8 r9 k1 k5", "must_take": True})
    game.draw()
    game.play("r7-9", discard="k1")
    game.take_discard()
    game.penalise()
    take, play, rivals_take = decisions_in(game.record())
    assert (take.played.deeds, rivals_take.played.deeds) == ("draws a tile", "takes k1")
    assert play.plan == (*rk.parse_tiles("r7 r8 r9", AMERICAN), rk.Action.DISCARD)
    assert (play.move, play.turn, play.played.deeds) == (1, 1, "lays r7 r8 r9 and discards k1")


@pytest.mark.parametrize(("reward", "even", "results"), [("win", 0.5, [0, 1]), ("score", 0, None)])
def test_a_result_is_the_sum_of_luck_and_play(reward, even, results):
    game = rk.Game(DUEL, position=WINNING | {"racks": ["r5 k7 k8 k9", "b1 b2 b3"]})
    game.draw()
    game.act(rk.Action.GO_OUT)
    reviewer = Chooser(DUEL)
    reviewer.values_in = reward
    review = GameReview(game.record(), reviewer, 64).judged()
    mine, theirs = splits = review.splits()
    assert [split["result"] for split in splits] == (results or [*game.scores])
    assert mine["own_play"] == -theirs["rivals_play"] == -review.verdicts[0].cost != 0
    for split in splits:
        parts = split["own_play"] + split["rivals_play"] + split["luck"]
        assert even + parts == pytest.approx(split["result"])
    unfinished = GameReview(replace(review.record, moves=[rk.Action.DRAW]), reviewer, 64)
    assert "luck" not in unfinished.judged().describe_seats()[0]


def test_a_penalty_is_not_called_luck():
    game = rk.Game(DUEL, position=WINNING | {"racks": ["r5 k7 k8 k9", "b1 b2 b3"]})
    game.penalise()
    game.act(rk.Action.GO_OUT)
    mine, _ = GameReview(game.record(), Chooser(DUEL), 64).judged().describe_seats()
    assert mine.endswith("luck and penalties -50.0%.")


def test_an_evaluation_is_reviewed_from_the_agents_seats():
    games = agents.evaluate("greedy", "hoarder", TINY, deals=2, tuning=True)
    frame = agents.review(games, rollouts=64)
    assert frame.groupby("game").seat.unique().map(list).tolist() == [[0], [1], [0], [1]]
    found = summary(games, frame)
    assert found["cost_per_game"] == pytest.approx(frame.cost.sum() / 4)
    for groups in found["by_kind"], found["by_phase"]:
        costs = [group["cost_per_game"] for group in groups.values()]
        assert sum(costs) == pytest.approx(found["cost_per_game"])


def test_what_cannot_be_reviewed_or_review_is_refused():
    with pytest.raises(ValueError, match="needs a Record, a Game or an evaluation, not a str"):
        agents.review("game.json")
    with pytest.raises(ValueError, match="greedy cannot review"):
        agents.review(rk.Game(), "greedy")
    assert agents.review(rk.Game(), Chooser()).empty
