import warnings

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from pettingzoo.test import api_test, render_test, seed_test, state_test
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import rummikub_env as rk

EVERY_GAME = [(name, players) for name in ("sabra", "modern", "american") for players in (2, 3, 4)]
SWAP = {"table": ["r4 j=r5 r6"], "rack": "r5 k9 k11", "opened": True}
DRAW, GO_OUT, END_TURN = rk.Action.DRAW, rk.Action.GO_OUT, rk.Action.END_TURN


def started(position=None, seed=1, **arguments):
    env = rk.env(**arguments)
    env.reset(seed=seed, options={"position": position})
    return env


def play_out(env):
    """Play the highest legal action to the end; what `last` then gives each agent."""
    ends = {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        if terminated or truncated:
            ends[agent] = reward, terminated, truncated, info
            env.step(None)
        else:
            assert reward == 0
            env.step(np.flatnonzero(observation["action_mask"])[-1])
    return ends


@pytest.mark.filterwarnings("ignore::UserWarning")  # Advice about dict observations, and forfeits.
@pytest.mark.parametrize(
    "game",
    [{"rules": rules, "players": players} for rules, players in EVERY_GAME]
    + [{"task": task} for task in rk.TASKS],
    ids=lambda game: "-".join(map(str, game.values())),
)
class TestConformance:
    def test_api(self, game):
        env = rk.env(**game, illegal="raise")
        for seat, agent in enumerate(env.possible_agents):
            env.action_space(agent).seed(seat)
        api_test(env, num_cycles=1000)

    def test_seed(self, game):
        seed_test(lambda: rk.env(**game))

    @pytest.mark.parametrize("illegal", ["forfeit", "penalty"])
    def test_state(self, game, illegal):
        env = rk.env(**game, illegal=illegal)
        for seat, agent in enumerate(env.possible_agents):
            env.action_space(agent).seed(seat)
        state_test(env, turn_based_aec_to_parallel(rk.env(**game)), num_cycles=50)

    def test_render(self, game):
        render_test(lambda render_mode: rk.env(**game, render_mode=render_mode))


def test_the_registry_makes_it():
    env = pettingzoo.make("aec", "rummikub/Rummikub-v0", rules="modern", players=3)
    assert env.rules == rk.Rules.preset("modern", players=3)
    assert env.possible_agents == ["player_0", "player_1", "player_2"]


@pytest.mark.parametrize(("rules", "players"), EVERY_GAME)
def test_a_seed_gives_the_same_game_as_in_a_batch(rules, players):
    env = started(seed=7, rules=rules, players=players, reward="score")
    batch = rk.BatchEnv(1, rules, players, reward="score")
    step, rng = batch.reset(seeds=[7]), np.random.default_rng(0)
    while not (step.terminated[0] or step.truncated[0]):
        assert env.agent_selection == f"player_{step.player[0]}"
        seen = env.last()[0]
        assert np.array_equal(seen["observation"], step.observation[0])
        assert np.array_equal(seen["action_mask"], step.action_mask[0])
        action = rng.choice(np.flatnonzero(seen["action_mask"]))
        env.step(action)
        step = batch.step([action])
    assert list(env.rewards.values()) == pytest.approx(step.rewards[0].tolist())
    assert [info["score"] for info in env.infos.values()] == pytest.approx(step.scores[0].tolist())
    assert env.infos["player_0"]["turns"] == step.turns[0]


def test_unseeded_resets_follow_from_the_last_seed():
    first, second = started(seed=3), started(seed=3)
    dealt = first.position
    first.reset()
    second.reset()
    assert first.position == second.position != dealt


def test_a_position_is_played_to_a_win():
    env = started(SWAP, players=3)
    assert env.agent_selection == "player_0"
    assert str(env.position.table[0]) == "r4 j=r5 r6"
    legal = np.flatnonzero(env.observe("player_0")["action_mask"])
    assert legal.tolist() == [*sorted(rk.parse_tiles("r5 k9 k11", env.rules)), DRAW, GO_OUT]
    ends = play_out(env)
    assert [ends[agent][0] for agent in env.possible_agents] == [1, -0.5, -0.5]
    assert sum(info["score"] for *_, info in ends.values()) == 0
    for _, terminated, truncated, info in ends.values():
        assert terminated and not truncated
        assert info["ending"] == rk.Ending.WENT_OUT


def test_an_idle_seat_sees_no_mask_and_no_picks():
    env = started(SWAP)
    before = env.observe("player_1")
    env.step(rk.parse_tiles("k9", env.rules)[0])
    after = env.observe("player_1")
    assert np.array_equal(before["observation"], after["observation"])
    assert not after["action_mask"].any()


def test_writing_to_an_observation_changes_nothing():
    env = started()
    kept = {key: value.copy() for key, value in env.last()[0].items()}
    for array in env.last()[0].values():
        array[:] = 1
    assert all(np.array_equal(env.last()[0][key], kept[key]) for key in kept)


def test_a_cut_off_game_is_truncated_with_scores_and_no_reward():
    env = started({"racks": ["k1", "k5"]}, rules=rk.Rules(max_turns=1))
    ends = play_out(env)
    assert len(ends) == 2
    for reward, terminated, truncated, info in ends.values():
        assert (reward, terminated, truncated) == (0, False, True)
        assert (info["ending"], info["turns"]) == (rk.Ending.CUT_OFF, 1)
    drawn = env.position.racks[0]
    assert ends["player_0"][3]["score"] == 5 - sum(tile.value for tile in drawn)


def test_an_illegal_action_forfeits_and_warns_once():
    env = started(SWAP)
    with pytest.warns(UserWarning, match="forfeit"):
        env.step(END_TURN)
    assert env.rewards == {"player_0": -1, "player_1": 1}
    assert [info["illegal_action"] for info in env.infos.values()] == [True, False]
    assert env.infos["player_1"]["ending"] == rk.Ending.FORFEIT
    env.reset(seed=2)
    with warnings.catch_warnings(action="error"):
        env.step(END_TURN)
    assert all(env.terminations.values())


def test_a_penalty_costs_three_tiles_and_is_flagged_until_the_next_step():
    env = started(SWAP, illegal="penalty")
    env.step(END_TURN)
    assert len(env.position.racks[0]) == 6
    env.step(DRAW)
    assert env.last()[-1]["illegal_action"]
    env.step(DRAW)
    assert not env.infos["player_0"]["illegal_action"]


def test_illegal_raise_leaves_the_game_as_it_was():
    env = started(SWAP, illegal="raise")
    before = env.position
    with pytest.raises(rk.IllegalAction):
        env.step(END_TURN)
    assert env.position == before


@pytest.mark.parametrize("illegal", ["forfeit", "penalty", "raise"])
@pytest.mark.parametrize("action", [56, -1, 2**70, 54.0, "54", None, [54, 54]])
def test_an_action_outside_the_space_always_raises(illegal, action):
    env = started(SWAP, illegal=illegal)
    before = env.position
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert env.position == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"options": {"position": {"rack": "r5 r5 r5"}}}, "3 copies of r5"),
        ({"options": {"position": {"rak": "r5"}}}, "did you mean 'rack'"),
        ({"options": "r5"}, "options"),
        ({"seed": -1}, "seed"),
        ({"seed": 1.5}, "seed"),
    ],
)
def test_a_refused_reset_leaves_the_game_and_the_deals_to_come(arguments, cause):
    env, twin = started(), started()
    with pytest.raises(ValueError, match=cause):
        env.reset(**arguments)
    assert env.position == twin.position
    env.reset()
    twin.reset()
    assert env.position == twin.position


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rules": "sabre"}, "did you mean 'sabra'"),
        ({"players": 5}, "players"),
        ({"reward": "wins"}, "reward"),
        ({"illegal": "ignore"}, "illegal"),
        ({"render_mode": "rgb"}, "render_mode"),
    ],
)
def test_a_bad_argument_is_refused_at_once(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rk.env(**arguments)


def test_an_unknown_agent_is_named():
    env = started()
    for method in (env.observe, env.action_space, env.observation_space):
        with pytest.raises(ValueError, match="player_2"):
            method("player_2")


def test_a_game_has_to_be_under_way():
    env = rk.env()
    for call in (lambda: env.step(DRAW), env.last, env.state, env.agent_iter):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(seed=0)
    play_out(env)
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_human_mode_prints_each_step_and_the_result(capsys):
    env = started(SWAP, render_mode="human")
    assert "k11" in capsys.readouterr().out
    env.step(GO_OUT)
    assert "Game over (went out)" in capsys.readouterr().out


def test_the_action_space_samples_exactly_as_discrete_does():
    ours, plain = rk.env().action_space("player_0"), Discrete(56, seed=0)
    ours.seed(0)
    assert ours == plain
    masks = (np.random.default_rng(0).random((300, 56)) < 0.04).astype(np.int8)
    for mask in (*masks, None):
        assert ours.sample(mask) == plain.sample(mask)
