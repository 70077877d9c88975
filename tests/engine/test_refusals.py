"""What `Analyst`, `sample_states` and `set_states` refuse, and the edits that they take."""

import numpy as np
import pytest

import rummikub_env as rk

POSITION = {"table": ["r4 j=r5 r6", "k7 b7 o7"], "rack": "k1 k2 k3 r7 o9 o9", "opened": True}
K1, K2, K3, K7, R7, O9, O13, JOKER = rk.parse_tiles("k1 k2 k3 k7 r7 o9 o13 j", rk.Rules())


def posed(rules="sabra", position=POSITION):
    batch = rk.BatchEnv(3, rules)
    return batch, batch.reset(positions=[position] * 3).observation


def edited(layout, observations, *edits):
    """A copy with entries set in the last row."""
    observations = observations.copy()
    for name, place, value in edits:
        layout.view(observations).counts(name)[(-1, *place)] = value
    return observations


def questions(rules):
    analyst = rk.Analyst(rules)

    def small_plays(seen):
        return analyst.small_plays(seen, np.zeros((len(seen), analyst.rules.num_actions), np.int8))

    return [
        *(analyst.action_masks, analyst.best_plays, analyst.unseen_could_go_out, small_plays),
        *(analyst.winning_hands, rk.BatchEnv(1, rules).sample_states),
    ]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("rack", [K1], 3), "only 0, 1 and 2"),
        (("unseen", [K1], -1), "only 0, 1 and 2"),
        (("rack", [K7], 2), "more copies"),
        (("rack", [JOKER], 2), "two jokers"),
        (("picks", [O13], 1), "not all in the rack"),
        (("locked", [0, K1], 1), "melds with a joker"),
    ],
)
def test_every_question_refuses_tiles_that_cannot_be(edit, cause):
    batch, seen = posed()
    for ask in questions("sabra"):
        with pytest.raises(ValueError, match=f"row 2 .*{cause}"):
            ask(edited(batch.layout, seen, edit))


@pytest.mark.parametrize("preset", ["sabra", "american"])
@pytest.mark.parametrize("smaller", [{"numbers": 12}, {"colours": 3}, {"copies": 1}])
def test_another_set_of_tiles_is_refused(preset, smaller):
    small = rk.Rules.preset(preset, **smaller)
    for played, asked, cause in [(small, preset, "fewer"), (preset, small, "not in the set")]:
        seen = rk.BatchEnv(1, played).reset().observation
        for ask in questions(asked):
            with pytest.raises(ValueError, match=f"row 0 .*{cause}"):
                ask(seen)


def test_a_locked_meld_is_refused_where_jokers_are_free():
    for ask in questions("modern"):
        with pytest.raises(ValueError, match="only where jokers are locked"):
            ask(posed()[1])


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([("rack", [O13], 1)], "`unseen` does not fit"),
        ([("rack_size", [0], 5)], "`rack_size` does not fit"),
        ([("pool_size", [], 3)], "`pool_size` does not fit"),
        ([("seated", [3], 1)], "`seated` does not fit"),
        ([("mover", [], 2)], "`mover` does not fit"),
        ([("mover", [], 1), ("picks", [K1], 1)], "`picks` does not fit"),
        ([("picks", [O9], 1)], "no legal play holds"),
        ([("table", [K7], 0), ("unseen", [K7], 2), ("pool_size", [], 81)], "into melds"),
        ([("laid", [1, O13], 1)], "`laid`"),
        ([("passes", [], 1)], "`passes`"),
        ([("just_opened", [], 1)], "`just_opened`"),
        ([("turns_left", [], 0)], "would be over"),
        ([("rack_size", [1], 0), ("pool_size", [], 94)], "would be over"),
    ],
)
def test_the_analyst_answers_what_ifs_that_have_no_world(edits, cause):
    batch, seen = posed()
    seen = edited(batch.layout, seen, *edits)
    *analysts, sample_states = questions("sabra")
    for ask in analysts:
        ask(seen)
    with pytest.raises(ValueError, match=f"row 2 .*{cause}"):
        sample_states(seen)


def test_a_consistent_edit_has_a_world():
    batch, seen = posed()
    swap = [("rack", [O9], 1), ("unseen", [O9], 1), ("rack", [O13], 1), ("unseen", [O13], 1)]
    seen = edited(batch.layout, seen, *swap, ("picks", [K1], 1))
    assert (batch.set_states(batch.sample_states(seen)).observation == seen).all()


def test_a_dealt_game_with_all_of_a_number_edited_away_is_no_smaller_set():
    seen, analyst = rk.BatchEnv(1).reset().observation, rk.Analyst()
    view = analyst.layout.view(seen)
    view.rack[..., -1] = view.unseen[..., -1] = 0
    assert analyst.action_masks(seen).any()


def test_a_world_may_have_more_turns_left_than_its_rules_allow():
    batch, seen = rk.BatchEnv(3, rk.Rules(max_turns=20)), posed()[1]
    assert (batch.set_states(batch.sample_states(seen)).observation == seen).all()


def test_with_discards_the_picks_must_leave_a_tile():
    batch, seen = posed("american", {"rack": "k1 k2 k3", "opened": True})
    with pytest.raises(ValueError, match="no legal play holds"):
        batch.sample_states(edited(batch.layout, seen, ("picks", [[K1, K2, K3]], 1)))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("player", 10**9, "`player`"),
        ("pool_size", -(10**9), "`pool_size`"),
        ("pool", 99, "`pool`"),
        ("pool", K1, "each tile of the set"),
        ("table", (-1, -1), "each tile of the set"),
        ("locked", (1 << 60, 1), "melds with a joker"),
        ("picks", (1 << O13, 0), "not all in the rack"),
        ("picks", (1 << O9, 0), "no legal play holds"),
        ("trump", 1, "`trump`"),
        ("turns", 1000, "would be over"),
        ("ending", 99, "`ending`"),
    ],
)
def test_an_edited_state_is_refused_and_no_game_changes(field, value, cause):
    states, batch = posed()[0].get_states(), rk.BatchEnv(3)
    batch.reset()
    before = batch.get_states()
    states[field][-1] = value
    with pytest.raises(ValueError, match=f"row 2 .*{cause}"):
        batch.set_states(states)
    assert (batch.get_states() == before).all()


def test_what_a_state_remembers_of_its_plays_is_not_trusted():
    batch, _ = posed()
    mask, states = batch.current().action_mask, batch.get_states()
    seat = states["seats"][:, 0]
    seat["known_rack"], seat["known_playable"] = seat["rack"], -1
    seat["known_rack"]["ones"] ^= 1 << R7
    assert (batch.set_states(states).action_mask == mask).all()
