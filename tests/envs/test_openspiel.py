import copy
import gc
import pickle
import random
import re
import runpy
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import generate_playthrough
from open_spiel.python.observation import make_observation

import rummikub_env as rk
from rummikub_env.openspiel import Recall

ROOT = Path(__file__).parents[2]
STARTER, DRAW, END_TURN = 53, rk.Action.DRAW, rk.Action.END_TURN
PRIVATE = pyspiel.PrivateInfoType
every_task = pytest.mark.parametrize("task", rk.TASKS)


def load(task):
    return pyspiel.load_game("python_rummikub", {"task": task})


def replayed(task, history):
    state = load(task).new_initial_state()
    for action in history:
        state.apply_action_with_legality_check(action)
    return state


@cache
def played(task, seed=0):
    """Every state of a random game."""
    rng, states = random.Random(seed), [load(task).new_initial_state()]
    while not (state := states[-1]).is_terminal():
        if state.is_chance_node():
            action = pyspiel.sample_action(state.chance_outcomes(), rng.random())[0]
        else:
            action = rng.choice(state.legal_actions())
        states.append(state.child(action))
    return states


def tiles(text):
    return [int(tile) for tile in rk.parse_tiles(text, rk.Rules())]


def tiny(first, second, *actions):
    return replayed("tiny-v0", [STARTER, *tiles(first), *tiles(second), *actions])


def observation(state, seat):
    high = rk.Layout(state.get_game().task.rules).high
    return np.rint(np.array(state.observation_tensor(seat)) * high).astype(np.int8)


def knowledge(state, seat):
    return (
        state.information_state_string(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
    )


def rack(state, seat):
    return rk.Layout(state.get_game().task.rules).view(observation(state, seat)).counts("rack")


@every_task
def test_openspiels_own_test_passes(task):
    pyspiel.random_sim_test(load(task), num_sims=1, serialize=True, verbose=False)


def test_openspiel_writes_a_playthrough():
    text = generate_playthrough.playthrough("python_rummikub(task=tiny-v0)", None, seed=0)
    assert "PublicObservationString" in text and "IsTerminal() = True" in text


@every_task
def test_it_is_the_environments_game(task):
    env, rng = rk.env(task=task), random.Random(0)
    env.reset(seed=3)
    start = env.position
    trump = [] if start.trump is None else [start.trump]
    state = replayed(task, [STARTER + start.player, *sum(start.racks, ()), *trump])
    pool = iter(start.pool)
    while not state.is_terminal():
        seen = env.last()[0]
        assert env.agent_selection == f"player_{state.current_player()}"
        assert state.legal_actions_mask() == seen["action_mask"].tolist()
        assert (observation(state, state.current_player()) == seen["observation"]).all()
        action = rng.choice(state.legal_actions())
        env.step(action)
        state.apply_action(action)
        if action == DRAW:
            state.apply_action(next(pool))
    assert any(state.returns())
    assert state.returns() == pytest.approx([env.rewards[name] for name in env.possible_agents])


def test_chance_is_fair_to_seats_and_tiles():
    assert played("table-v0")[0].chance_outcomes() == [(STARTER + seat, 0.25) for seat in range(4)]
    chances = dict(tiny("k1 k1 k2 r1 r2", "b1 b2 b3 b4 b5", DRAW).chance_outcomes())
    k1, k2, k3, joker = tiles("k1 k2 k3 j")
    assert k1 not in chances and sum(chances.values()) == pytest.approx(1)
    assert [chances[k2], chances[k3], chances[joker]] == pytest.approx([1 / 21, 2 / 21, 1 / 21])


@pytest.mark.parametrize("task", ["tiny-v0", "table-v0"])
def test_at_a_chance_node_only_chance_has_actions(task):
    nodes = [state for state in played(task) if state.is_chance_node()]
    for state in nodes[0], nodes[1], nodes[-1]:  # who starts, the deal and a draw
        outcomes = [outcome for outcome, _ in state.chance_outcomes()]
        assert state.legal_actions() == state.legal_actions(state.current_player()) == outcomes
        assert np.flatnonzero(state.legal_actions_mask()).tolist() == outcomes
        for seat in range(state.num_players()):
            assert state.legal_actions(seat) == []
            assert state.legal_actions_mask(seat) == [0] * 56


MINE, THEIRS = "k2 k3 k4 k5 r1", "b1 b2 b4 r4 r5"
K2, K3, K4, K5, R2, R3, B5 = tiles("k2 k3 k4 k5 r2 r3 b5")
#: Two histories, which seat 0 can tell apart and seat 1 cannot.
SECRETS = {
    "a rack": ((MINE, THEIRS), ("k2 k3 k4 k5 j", THEIRS)),
    "a draw": ((MINE, THEIRS, DRAW, R2), (MINE, THEIRS, DRAW, R3)),
    "picks": ((MINE, THEIRS), (MINE, THEIRS, K3, K4)),
    "the order of picks": (
        (MINE, THEIRS, K2, K3, K4, END_TURN),
        (MINE, THEIRS, K4, K3, K2, END_TURN),
    ),
    "the order of draws": (
        (MINE, THEIRS, DRAW, R2, DRAW, B5, DRAW, R3),
        (MINE, THEIRS, DRAW, R3, DRAW, B5, DRAW, R2),
    ),
}


@pytest.mark.parametrize("secret", SECRETS)
def test_a_seat_recalls_its_own_secrets_and_learns_no_others(secret):
    one, other = (tiny(*history) for history in SECRETS[secret])
    assert one.information_state_string(0) != other.information_state_string(0)
    assert knowledge(one, 1) == knowledge(other, 1)


def test_a_seat_recalls_when_a_rival_laid_what():
    one = tiny(MINE, THEIRS, K2, K3, K4, END_TURN, DRAW, B5, K5, END_TURN)
    other = tiny(MINE, THEIRS, K3, K4, K5, END_TURN, DRAW, B5, K2, END_TURN)
    assert one.observation_tensor(1) == other.observation_tensor(1)
    assert one.information_state_string(1) != other.information_state_string(1)


@every_task
def test_an_information_state_only_grows_and_misses_no_change(task):
    for before, after in zip(played(task), played(task)[1:], strict=False):
        old, new = (state.information_state_string(1) for state in (before, after))
        assert new.startswith(old)
        if before.current_player() == 1 or (observation(before, 1) != observation(after, 1)).any():
            assert new != old


def test_public_and_private_observations_split_the_secrets():
    def seen(state, seat, public, private):
        kind = pyspiel.IIGObservationType(public, False, private)
        observer = make_observation(load("tiny-v0"), kind)
        observer.set_from(state, seat)
        return observer.string_from(state, seat), observer.tensor.tolist()

    one, other = tiny(MINE, THEIRS, K3), tiny("k2 k3 k4 k5 j", THEIRS)
    assert seen(one, 0, True, PRIVATE.NONE) == seen(other, 1, True, PRIVATE.NONE)
    own, _ = seen(one, 0, False, PRIVATE.SINGLE_PLAYER)
    assert own == f"seen by p0\nrack: {MINE}\npicks: k3"


@every_task
def test_a_resampled_state_is_legal_and_looks_the_same(task):
    rng, states, moved = random.Random(0), played(task), 0
    for state in [states[0], states[3], *rng.sample(states, 12), *states[-2:]]:
        seat = rng.randrange(state.num_players())
        other = replayed(task, state.resample_from_infostate(seat, rng.random).history())
        assert knowledge(other, seat) == knowledge(state, seat)
        assert other.current_player() == state.current_player()
        if state.current_player() == seat:
            assert other.legal_actions() == state.legal_actions()
        rival = (seat + 1) % state.num_players()
        moved += (rack(state, rival) != rack(other, rival)).any()
    assert moved >= 5


@pytest.mark.parametrize("task", ["duel-v0", "american-v0"])
def test_resampling_owes_nothing_to_the_true_tiles(task):
    state = played(task)[-30]
    twin = state.resample_from_infostate(0, lambda: 0.25)
    assert twin.history() != state.history()
    one, other = (it.resample_from_infostate(0, lambda: 0.5) for it in (state, twin))
    assert one.history() == other.history() != twin.history()


#: A game of duel-v0 in which seat 0 drew eleven times at the hold limit, with up to 24 tiles.
OFTEN_STUCK = """
54 36 1 16 36 8 48 7 46 12 44 44 18 47 8 43 20 23 5 31 14 34 41 30 0 51 49 32 19 54 28 54 45 54 23
54 39 54 29 54 21 54 50 54 19 51 50 49 32 31 30 53 54 30 54 2 54 24 54 2 54 37 29 53 54 0 54 3 54 7
2 28 41 53 54 9 54 26 9 8 8 21 47 7 46 45 44 53 54 18 48 53 54 14 54 52 34 53 19 18 1 0 39 52 53 54
47 54 34 47 53 54 41 54 42 54 12 20 53 34 30 53 54 40 54 13 19 18 43 3 42 40 53 44 16 13 53 54 28 54
17 54 9 37 36 17 53 54 39 54 49 54 16 49 53 54 45 54 17 54 33 17 53 33 53 7 53 54 52 54 37 23 9 45 5
16 28 14 0 26 39 52 53 24 37 36 53 54 4 54 22 54 20 54 13 54 40 13 53 54 24 54 35 54 31 22 35 53 54
26 54 3 54 33 54 46 54 6 46 53 54 29 54 25 54 15 12 25 53 54 38 54 51 38 53 12 51 53 54 1 54 43 55
"""


def test_resampling_soon_finds_a_rack_that_was_often_stuck(monkeypatch):
    ask, asked = rk.Analyst.action_masks, []
    monkeypatch.setattr(rk.Analyst, "action_masks", lambda *it: asked.append(None) or ask(*it))
    state, rng = replayed("duel-v0", map(int, OFTEN_STUCK.split())), random.Random(0)
    for _ in range(4):
        other = replayed("duel-v0", state.resample_from_infostate(1, rng.random).history())
        assert knowledge(other, 1) == knowledge(state, 1)
    assert 0 < len(asked) < 2000


def test_resampling_shares_the_unseen_tiles_evenly():
    state, rng = tiny(MINE, THEIRS), random.Random(0)
    held = np.mean([rack(state.resample_from_infostate(0, rng.random), 1) for _ in range(400)], 0)
    unseen = Counter(rk.TASKS["tiny-v0"].rules.tiles) - Counter(tiles(MINE))
    assert held == pytest.approx([unseen[tile] * 5 / 26 for tile in range(53)], abs=0.09)


@pytest.mark.parametrize("win", [rk.Action.GO_OUT, rk.Action.TAKE_TRUMP])
def test_a_win_in_one_step_shows_the_rack(win):
    own = "k1 k2 k3 k4 k5 k6 k7 k8 k9 k10 k11 k12 k13 r1"
    deal = [STARTER, *tiles(own), *tiles(own.replace("k", "b")), *tiles("k7")]
    steps = [win] if win == rk.Action.TAKE_TRUMP else [DRAW, *tiles("k6"), win]
    state = replayed("american-v0", deal + steps)
    other = state.resample_from_infostate(1, random.Random(0).random)
    assert knowledge(other, 1) == knowledge(state, 1)
    assert other.returns() == state.returns() == [1, -1]


@every_task
def test_recall_rebuilds_the_information_state_from_observations(task):
    rng, states = random.Random(0), played(task)
    recalls = [Recall(load(task), seat) for seat in range(states[0].num_players())]
    decisions = [at for at, state in enumerate(states) if state.current_player() >= 0]
    checked = {*decisions[:5], *decisions[-5:]}
    for at in decisions:
        state, seat = states[at], states[at].current_player()
        recalls[seat].see(observation(state, seat))
        if at in checked:
            assert knowledge(recalls[seat].sample_state(rng.random), seat) == knowledge(state, seat)
        recalls[seat].note(states[at + 1].history()[-1])


def test_recall_refuses_to_be_misused():
    late = next(state for state in played("tiny-v0")[-12:] if state.current_player() == 0)
    recall = Recall(load("tiny-v0"), 0)
    with pytest.raises(RuntimeError, match="see"):
        recall.note(DRAW)
    recall.see(observation(late, 0))
    with pytest.raises(RuntimeError, match="note"):
        recall.see(observation(late, 0))
    with pytest.raises(ValueError, match="from the deal on"):
        recall.sample_state(lambda: 0.5)
    with pytest.raises(ValueError, match="python_rummikub"):
        Recall("tiny-v0", 0)


def test_the_examples_searcher_is_shown_the_steps_that_others_skip():
    pytest.importorskip("tree")  # which OpenSpiel's NFSP imports
    searcher = runpy.run_path(str(ROOT / "examples" / "openspiel_agents.py"))["ISMCTSAgent"]
    rival = searcher(load("tiny-v0"), simulations=2)
    env = gymnasium.make(
        "rummikub_env:Rummikub-v0", task="tiny-v0", opponent=rival, skip_forced=True
    )
    for seed in range(3):
        (seen, _), over = env.reset(seed=seed), False
        while not over:
            seen, reward, over, _, _ = env.step(seen["action_mask"].argmax())
        assert abs(reward) == 1


def serialized(state):
    text = pyspiel.serialize_game_and_state(state.get_game(), state)
    return pyspiel.deserialize_game_and_state(text)[1]


@pytest.mark.parametrize(
    "duplicate",
    [pyspiel.State.clone, copy.deepcopy, serialized, lambda it: pickle.loads(pickle.dumps(it))],
    ids=["clone", "deepcopy", "serialize", "pickle"],
)
def test_a_copy_plays_on_alone(duplicate):
    end = played("tiny-v0")[-1]
    for cut in (0, 4, end.history().index(DRAW, 1) + 1, len(end.history()) - 5):
        state = replayed("tiny-v0", end.history()[:cut])
        other = duplicate(state)
        for one in (other, state):
            for action in end.history()[cut:]:
                one.apply_action(action)
            assert (one.history(), one.returns()) == (end.history(), end.returns())
            assert knowledge(one, 0) == knowledge(end, 0)


def test_a_state_outlives_its_game_and_a_game_pickles():
    state = pickle.loads(pickle.dumps(load("table-v0"))).new_initial_state()
    gc.collect()
    assert state.clone().get_game().task == rk.TASKS["table-v0"]


@pytest.mark.parametrize(
    ("history", "action"),
    [
        ([], K2),
        ([], STARTER + 2),
        ([STARTER], STARTER),
        ([STARTER, K2, K2], K2),
        ([STARTER, *tiles(MINE), *tiles(THEIRS)], END_TURN),
        ([STARTER, *tiles(MINE), *tiles(THEIRS)], 500),
        ([STARTER, *tiles(MINE), *tiles(THEIRS), K2], DRAW),
        ([STARTER, *tiles(MINE), *tiles(THEIRS), DRAW], 13 * 3),
    ],
)
def test_an_illegal_action_raises_and_changes_nothing(history, action):
    state = replayed("tiny-v0", history)
    before = state.serialize(), knowledge(state, 0)
    with pytest.raises(rk.IllegalAction):
        state.apply_action(action)
    assert (state.serialize(), knowledge(state, 0)) == before


@pytest.mark.parametrize("recall", [False, True])
def test_an_observer_shows_chance_no_seats_tiles(recall):
    state = tiny(MINE, THEIRS, DRAW)
    observer = make_observation(state.get_game(), pyspiel.IIGObservationType(perfect_recall=recall))
    with pytest.raises(ValueError, match="from 0 to 1"):
        observer.string_from(state, state.current_player())


def test_what_is_not_offered_says_so():
    state = tiny(MINE, THEIRS)
    with pytest.raises(ValueError, match="did you mean 'duel-v0'"):
        load("duel")
    with pytest.raises(ValueError, match="use observation_tensor"):
        state.information_state_tensor(0)
    with pytest.raises(ValueError, match="player_id"):
        state.resample_from_infostate(2, random.random)
    with pytest.raises(ValueError, match="every rack"):
        state.get_game().make_observer(
            pyspiel.IIGObservationType(True, False, PRIVATE.ALL_PLAYERS), {}
        )
    # The manual says that C++ cannot reach a Python game's resampling.
    with pytest.raises(pyspiel.SpielError, match="not implemented"):
        pyspiel.State.resample_from_infostate(state, 0, random.random)


def test_the_game_works_without_the_extra_and_the_door_names_it():
    code = (
        "import sys; sys.modules['pyspiel'] = None; import rummikub_env; print('fine'); "
        "import rummikub_env.openspiel"
    )
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, text=True, capture_output=True)
    assert run.stdout == "fine\n" and 'pip install ".[openspiel]"' in run.stderr


def test_the_manuals_examples_run_in_order():
    page = (ROOT / "docs" / "openspiel.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
