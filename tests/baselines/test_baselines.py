import copy
import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from playing import VARIANTS, steps_of, turn_of

import agents
import rummikub_env as rk

GOLDEN = Path(__file__).with_name("golden.json")
SCRIPTED = [name for name in agents.BASELINES if name != "random"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_baselines_play_legally_and_as_they_always_have(variant):
    assert fingerprints(VARIANTS[variant]) == json.loads(GOLDEN.read_text())[variant]


def fingerprints(rules):
    """A digest of each baseline's every action against itself. An illegal one raises."""
    digests = {}
    for name in agents.BASELINES:
        actions = [a[~step.done] for step, a in steps_of(agents.load(name, rules), games=4)]
        played = np.concatenate(actions).astype(np.uint8).tobytes()
        digests[name] = hashlib.sha256(played).hexdigest()[:12]
    return digests


@pytest.mark.parametrize("preset", ["sabra", "american"])
@pytest.mark.parametrize("name", SCRIPTED)
def test_a_choice_depends_on_its_own_row_alone(name, preset):
    agent = agents.load(name, preset)
    seen = [(s.observation[0], s.action_mask[0], a[0]) for s, a in steps_of(agent, games=1)]
    observations, masks, actions = (np.array(column)[::-1] for column in zip(*seen, strict=True))
    untouched = observations.copy()
    assert (agents.load(name, preset, seed=1).act(observations, masks) == actions).all()
    assert (observations == untouched).all()


@pytest.mark.parametrize("name", [*agents.BASELINES, "search"])
def test_agents_copy_pickle_reseed_and_take_an_empty_batch(name):
    step = rk.BatchEnv(64, rk.Rules.preset("sabra", opening_points=0)).reset()
    agent = agents.load(name, rk.Rules.preset("sabra", opening_points=0), seed=3)
    others = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    first = agent.act(step.observation, step.action_mask)
    agent.seed(3)
    for other in [agent, *others]:
        assert (other.act(step.observation, step.action_mask) == first).all()
    assert first.dtype == np.int64
    assert agent.act(step.observation[:0], step.action_mask[:0]).shape == (0,)


def test_random_is_even_over_the_legal_actions():
    masks = np.zeros((6000, 56), np.int8)
    masks[:, [0, 17, 55]] = 1
    observations = np.tile(rk.Game().observe(), (len(masks), 1))
    actions, counts = np.unique(agents.load("random").act(observations, masks), return_counts=True)
    assert actions.tolist() == [0, 17, 55]
    assert abs(counts - 2000).max() < 150


TABLE = {"table": ["k4 k5 k6"], "rack": "k3 k7 r1 r2 j o9 b13", "opened": True}
OPENING = {"rack": "k1 k2 k3 r10 r11 r12 r13 b13 o13 k13 o5", "opened": False}


@pytest.mark.parametrize(
    ("name", "position", "rules", "expected"),
    [
        ("greedy", TABLE, {}, "k3 k7 r1 r2 j END_TURN"),
        ("joker-saver", TABLE, {}, "k3 k7 END_TURN"),
        ("hoarder", TABLE, {}, "DRAW"),
        ("counter", TABLE, {}, "DRAW"),
        ("hoarder", TABLE, {"must_play": True}, "k7 END_TURN"),
        ("greedy", OPENING, {}, "k1 k2 k3 k13 r10 r11 r12 r13 b13 o13 END_TURN"),
        ("hoarder", OPENING, {}, "k13 r13 b13 o13 END_TURN"),
        (
            "joker-saver",
            {"rack": "k13 r13 b13 j o1", "opened": False},
            {},
            "k13 r13 b13 j END_TURN",
        ),
        (
            "joker-saver",
            {"rack": "k13 r13 b13 o13 j o1", "opened": False},
            {},
            "k13 r13 b13 o13 END_TURN",
        ),
        ("joker-saver", {"rack": "r1 r2 j o9", "opened": True}, {}, "DRAW"),
        (
            "joker-saver",
            {"rack": "r1 r2 j o9", "opened": True},
            {"must_play": True},
            "r1 r2 j END_TURN",
        ),
        *[(name, {"rack": "r1 r2 j", "opened": True}, {}, "GO_OUT") for name in SCRIPTED],
    ],
)
def test_turns(name, position, rules, expected):
    assert turn_of(agents.load(name, rk.Rules.preset("sabra", **rules)), position) == expected


def taking(rack, discard, trump="o1"):
    return {"rack": rack, "opened": True, "must_take": True, "discard": discard, "trump": trump}


@pytest.mark.parametrize("name", SCRIPTED)
@pytest.mark.parametrize(
    ("position", "expected"),
    [
        (taking("r4 r5 k9 b12", "r6"), "TAKE_DISCARD"),
        (taking("r4 r5 k9 b12", "r8"), "DRAW"),
        (taking("r4 k7 k9 b12", "j"), "TAKE_DISCARD"),
        (taking("r4 r5 k9", "r6", trump="r3"), "TAKE_TRUMP"),
        ({"rack": "r12 r13 k9 b2", "opened": True}, "DISCARD k9"),
        ({"rack": "r12 r13 r13 b2 b3", "opened": True}, "DISCARD r13"),
        ({"rack": "j k9 b2", "opened": True}, "DISCARD k9"),
        ({"rack": "k1 k2 k3 r12 r13", "opened": False}, "DISCARD r13"),
        ({"rack": "j k9 b2", "opened": True, "pool": 0}, "DISCARD j"),
    ],
)
def test_taking_and_discarding(name, position, expected):
    assert turn_of(agents.load(name, "american"), position) == expected


@pytest.mark.parametrize(
    ("stronger", "weaker", "rules"),
    [
        ("greedy", "random", "american"),
        ("hoarder", "greedy", "sabra"),
        ("counter", "hoarder", "sabra"),
        ("counter", "hoarder", "modern"),
        ("counter", "hoarder", VARIANTS["sabra-4"]),
    ],
)
def test_the_order_of_strength(stronger, weaker, rules):
    result = agents.evaluate(stronger, weaker, rules, deals=30, tuning=True)
    assert result.win_rate_ci[0] > 1 / result.setting.rules.players + 0.05


def counter_by_the_book(game):
    """The tiles of the two-player endgame as docs/agents.md words it, one position at a time."""
    position = game.position
    unseen = [*position.racks[1 - game.player], *position.pool]
    own, other = (sum(tile.value for tile in tiles) for tiles in (position.rack, unseen))
    d = 8 * (len(position.pool) // 2)
    if own + d < other - d - 15:
        return []

    def playable(game):
        tiles = map(rk.Tile, np.flatnonzero(game.action_mask()[:53]))
        return sorted(tiles, key=lambda tile: -tile.number)

    for first in (tile for tile in playable(game) if not tile.is_joker):
        trial, picks = game.copy(), [first]
        trial.act(first)
        while not trial.action_mask()[rk.Action.END_TURN]:
            picks.append(playable(trial)[0])
            trial.act(picks[-1])
        trial.act(rk.Action.END_TURN)
        if len(rk.solve(trial.position.table, unseen, game.rules).tiles) < len(unseen):
            return sorted(picks)
    return []


def test_the_two_player_endgame_follows_its_description():
    rules = rk.Rules.preset("modern", play_on_empty_pool=False)
    counter, checked = agents.load("counter", rules), []
    for seed in range(4):
        game = rk.Game(rules, seed=seed)
        while not game.over:
            position, mask = game.position, game.action_mask()
            endgame = position.opened[game.player] and len(position.pool) <= 8
            if endgame and not position.picks and not mask[rk.Action.GO_OUT]:
                checked.append(counter_by_the_book(game))
                assert turn_of(counter, position).split()[:-1] == list(map(str, checked[-1]))
            game.act(int(counter.act(game.observe(game.player)[None], mask[None])[0]))
    assert {0, 1} < set(map(len, checked))


if __name__ == "__main__":
    # Only for a deliberate change: PYTHONPATH=tests python tests/baselines/test_baselines.py
    golden = {name: fingerprints(rules) for name, rules in VARIANTS.items()}
    GOLDEN.write_text(json.dumps(golden, indent=2) + "\n")
