from dataclasses import replace

import numpy as np
import pytest
import torch
from training_kit import LEAGUE, assert_resumes_exactly, weights

import agents
import rummikub_env as rk
from agents import ppo
from agents.networks import as_agent, make_network, outputs_of
from agents.networks.agent import infer
from agents.networks.grid.inputs import GRID_ORDER
from agents.networks.grid.trunk import MixTiles
from agents.networks.precision import COMPUTE_TYPE
from agents.training import Collector
from rummikub_env.rulebook.tiles import format_tiles

GAMES = [("sabra", [2, 3, 4]), ("modern", [2, 3, 4]), ("american", [2, 3, 4])]
SMALL = {"channels": 8, "width": 16, "blocks": 3, "critic_sees_state": True}


def untrained(rules, **options):
    torch.manual_seed(0)
    network = make_network("grid", rules, **SMALL | options).eval()
    for weights_of_a_head in *network.tile_head.parameters(), *network.head.parameters():
        weights_of_a_head.data *= 10  # so that a wrong output shows
    return network


@pytest.fixture(params=GAMES, ids=lambda game: game[0])
def env(request):
    """Games of every size, some way in."""
    env = rk.BatchEnv(24, request.param[0], players=request.param[1] * 8, skip_forced=True)
    mover, step = agents.load("random", env.rules), env.reset(seed=0)
    for _ in range(45):
        step = env.step(mover.act(step.observation, step.action_mask))
    return env


def answers(network, states, masks):
    observations = states[:, : rk.Layout(network.recipe.rules).size]
    batch = {
        "features": network.features(observations, masks),
        "states": network.state_features(states, masks),
        "masks": masks,
    }
    with torch.no_grad():
        return outputs_of(network, {name: torch.as_tensor(rows) for name, rows in batch.items()})


def test_renaming_the_colours_renames_its_outputs(env):
    network, order = untrained(env.rules, inputs="raw"), [2, 0, 3, 1]
    states, masks = env.state(), env.current().action_mask
    tiles = np.append(np.arange(52).reshape(4, 13)[order], 52)
    actions = np.r_[tiles, 53:58, 58 + tiles][: env.rules.num_actions]
    renamed = states.copy()
    for name in [*env.layout.slices, "racks"]:
        field = env.layout.view(renamed).counts(name)
        if field.ndim > 1 and field.shape[-1] in (52, 53):
            field[...] = field[..., tiles[: field.shape[-1]]]

    before, after = answers(network, states, masks), answers(network, renamed, masks[:, actions])
    assert (before.logits[:, actions] - before.logits).abs().max() > 0.1
    torch.testing.assert_close(after.logits, before.logits[:, actions], atol=1e-4, rtol=0)
    torch.testing.assert_close(after.seat_values, before.seat_values, atol=1e-4, rtol=0)


@pytest.mark.parametrize("inputs", ["facts", "raw"])
def test_no_action_depends_on_a_hidden_tile(env, inputs):
    network, step = untrained(env.rules, inputs=inputs), env.current()
    real = answers(network, env.state(), step.action_mask)
    env.set_states(env.sample_states(step.observation, seed=1))
    assert np.array_equal(env.current().observation, step.observation)
    dealt_again = answers(network, env.state(), step.action_mask)
    assert torch.equal(real.logits, dealt_again.logits)
    assert (real.values != dealt_again.values).float().mean() > 0.9


def test_it_values_every_seat_with_a_sum_of_zero(env):
    values = answers(untrained(env.rules), env.state(), env.current().action_mask).seat_values
    assert (values != 0).sum(1).tolist() == env.players.tolist()
    assert values.sum(1).abs().max() < 1e-5


def test_its_beliefs_start_as_an_even_sharing_and_its_loss_is_their_log_loss(env):
    network, step = make_network("grid", env.rules, **SMALL).eval(), env.current()
    for each in network.tile_head.weight, *network.joker_beliefs.parameters():
        torch.nn.init.zeros_(each)
    view = env.layout.view(env.state())
    known = view.counts("taken").sum(2) if env.rules.discards else 0
    room = np.column_stack([view.pool_size, (view.rack_size - known)[:, 1:]])
    shares = room / room.sum(1, keepdims=True)
    chances = as_agent(network).rack_chances(step.observation, step.action_mask)
    assert chances == pytest.approx(np.repeat(shares[:, :, None], 53, 2), abs=1e-5)

    features = torch.as_tensor(network.features(step.observation, step.action_mask))
    loss = network.losses(network(features)[2], torch.as_tensor(view.counts("racks")))["racks"]
    assert loss.item() == pytest.approx(-(room * np.log(shares.clip(1e-9))).sum() / room.sum())


def test_it_can_learn_that_a_rival_holds_no_joker():
    env = rk.BatchEnv(64, seed=0)
    network, step = make_network("grid", env.rules, **SMALL).eval(), env.reset()
    features = torch.as_tensor(network.features(step.observation, step.action_mask))
    racks = torch.as_tensor(env.layout.view(env.state()).counts("racks"))
    racks[:, :, rk.Action.JOKER] = 0
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(20):
        optimiser.zero_grad()
        network.losses(network(features)[2], racks)["racks"].backward()
        optimiser.step()
    assert network.rack_chances(features)[:, 1, rk.Action.JOKER].mean() < 0.02  # evenly, 0.15


def test_the_critic_sees_at_once_that_a_pick_lets_the_rival_go_out():
    env, analyst = rk.BatchEnv(1), rk.Analyst()
    env.reset(positions=[{"table": "k4-6", "racks": ["k7 b1", "k8"], "opened": True}])
    loose, goes_out = analyst.loose_tiles(env.observe(1))
    assert (loose.nonzero()[1].tolist(), goes_out[0]) == ([*rk.parse_tiles("k8", env.rules)], False)

    network, masks = untrained(env.rules), env.current().action_mask
    plane = network.inputs.hidden_planes.index("loose 0")
    before = network.state_features(env.state(), masks)
    step = env.step(rk.parse_tiles("k7", env.rules))
    after = network.state_features(env.state(), step.action_mask)
    loose_tiles = [np.count_nonzero(row[0, plane : 53 * 8 : 8]) for row in (before, after)]
    assert loose_tiles == [1, 0]


def test_with_discards_it_is_told_what_a_discard_costs_and_starts_out_with_a_cheap_one():
    env = rk.BatchEnv(1, "american")
    rack = "k1-3 k11-13 r5 b5 o5 k5 r8 r9 o1 o10 o11"
    step = env.reset(positions=[{"rack": rack, "trump": "r10"}], seed=0)
    env.layout.view(step.observation).must_take[:] = 0
    masks = rk.Analyst("american").action_masks(step.observation)
    torch.manual_seed(0)
    chances, _ = as_agent(make_network("grid", "american")).explain(step.observation, masks)
    discards = chances[0, rk.Action.DISCARD :]
    assert format_tiles(np.flatnonzero(discards > 0.2 * discards.max())) == "o1 o10 o11"


def test_a_large_rack_goes_out_only_if_it_really_can():
    racks = ["k1-13, r1-13", "k1-13, r1-13, k1", "k1-13, r1-13, o1"]
    step = rk.BatchEnv(3).reset(positions=[{"rack": rack.replace(",", "")} for rack in racks])
    loose, goes_out = rk.Analyst().loose_tiles(step.observation)
    assert goes_out.tolist() == [True, False, True]
    assert not loose.any()


def test_a_new_network_soon_gets_the_choice_to_end_a_play_from_a_large_rack():
    def share_that_could_end(network):
        env, agent = rk.BatchEnv(96), as_agent(network)
        position = {"table": "k4-6, r9 b9 o9", "racks": [40, 40], "opened": True}
        step, could_end = env.reset(positions=[position] * 96, seed=0), False
        for _ in range(3):
            only_picks = step.action_mask * (np.arange(env.rules.num_actions) < 53)
            step = env.step(agent.act(step.observation, only_picks))
            could_end |= step.action_mask[:, rk.Action.END_TURN] > 0
        return could_end.mean()

    torch.manual_seed(0)
    network = make_network("grid", "sabra")
    with_preference = share_that_could_end(network)
    torch.nn.init.zeros_(network.shortcut)
    assert with_preference > 0.5 > share_that_could_end(network)


def test_at_the_end_of_a_duel_it_reads_which_whole_melds_are_safe():
    env = rk.BatchEnv(1, replace(rk.TASKS["tiny-v0"].rules, jokers=0))
    position = {"table": "k1-3", "racks": ["k4 r1 r2 r3 b5", 16], "opened": True}
    step, inputs = env.reset(positions=[position], seed=0), untrained(env.rules).inputs
    planes = inputs.seen(step.observation, step.action_mask)[0, : 52 * len(inputs.planes)]
    planes = dict(zip(inputs.planes, planes.reshape(52, -1)[GRID_ORDER.argsort()].T, strict=True))
    assert format_tiles(planes["needs_two"].nonzero()[0]) == "r1 r2 r3"
    assert format_tiles((planes["safe"] + planes["unsafe"]).nonzero()[0]) == "k4 r1 r2 r3"


def test_the_written_out_gradient_is_right():
    torch.manual_seed(0)
    shapes = (13, 4, 2, 3), (13, 2, 2), (4, 3, 2)
    inputs = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    assert torch.autograd.gradcheck(
        MixTiles.apply, inputs, fast_mode=True, check_undefined_grad=False
    )


def test_bfloat16_gives_nearly_the_same_answers(env):
    network, seen = untrained(env.rules), (env.state(), env.current().action_mask)
    exact, token = answers(network, *seen), COMPUTE_TYPE.set(torch.bfloat16)
    rounded = answers(network, *seen)
    COMPUTE_TYPE.reset(token)
    assert 0 < (rounded.logits - exact.logits).abs().max() < 0.05 * exact.logits.abs().max()


def test_without_instructions_for_bfloat16_it_trains_in_float32(tmp_path, monkeypatch):
    config = ppo.Config.of(LEAGUE | {"network": "grid", "network_options": {}, "steps": 200})
    ppo.train(config.model_copy(update={"bfloat16": False}), tmp_path / "asked")
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    ppo.train(config, tmp_path / "found")
    assert torch.equal(weights(tmp_path / "asked"), weights(tmp_path / "found"))


def test_search_takes_its_critic_and_its_beliefs():
    rules = rk.TASKS["tiny-v0"].rules
    search = agents.Search(rules, base=as_agent(untrained(rules)), rollouts=64)
    assert search.depth == 2
    assert agents.evaluate(search, "greedy", deals=1).games == 2


def test_it_trains_in_a_loop_of_ones_own():
    network = make_network("grid", rk.TASKS["tiny-v0"].rules)
    decisions = Collector("tiny-v0", network, batch_size=100, num_games=16).collect()
    assert outputs_of(network, decisions.tensors(decisions.closed)).losses.keys() == {"racks"}


def test_a_run_with_all_that_is_new_to_it_resumes_exactly(tmp_path):
    new = {"optimiser": "muon", "all_seats": True, "stop_coef": 0.1}
    grid = {"network": "grid", "network_options": {"width": 16}, "steps": 800, "evaluations": 0}
    ppo.train(ppo.Config.of(LEAGUE | new | grid | {"keep_checkpoints": 3}), tmp_path)
    assert_resumes_exactly(tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        {"opening_points": 30},
        {"locked_jokers": False},
        {"play_on_empty_pool": True},
        {"play_after_opening": True},
        {"hold_limit": 20},
        {"must_play": True},
    ],
)
def test_it_is_told_a_rule_only_if_it_reads_the_rules(change):
    step = rk.BatchEnv(2).reset(seed=0)
    for reads in False, True:
        networks = (untrained(rk.Rules(**c), inputs="raw", reads_rules=reads) for c in ({}, change))
        usual, changed = (each.features(step.observation, step.action_mask) for each in networks)
        assert np.array_equal(usual, changed) != reads


def test_a_batch_that_is_inferred_in_parts_keeps_its_rows_in_order():
    network = untrained(rk.Rules.of("sabra"))
    env = rk.BatchEnv(1300, seed=0)
    step = env.reset()
    columns = {
        "features": network.features(step.observation, step.action_mask),
        "masks": step.action_mask,
        "states": network.state_features(env.state(), step.action_mask),
    }
    whole = outputs_of(network, {name: torch.as_tensor(each) for name, each in columns.items()})
    probabilities, values = infer(network, **columns)
    np.testing.assert_allclose(probabilities, whole.log_probs.exp().detach(), atol=1e-5)
    np.testing.assert_allclose(values, whole.seat_values.detach(), atol=1e-5)
