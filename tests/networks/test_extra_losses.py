import numpy as np
import pytest
import torch
from training_kit import TINY_RULES, learner_of

import agents
import rummikub_env as rk
from agents.apps.cli.main import main
from agents.networks import make_network, outputs_of
from agents.training import Collector

SMALL = {"width": 16, "channels": 8}
GAMES = [("sabra", [2] * 8), ("sabra", [2, 3, 4, 4] * 2), ("american", [2, 3] * 4)]


def batch_of(network, env):
    got = Collector(env, network, batch_size=200).collect()
    return got.tensors(got.closed)


@pytest.fixture(params=GAMES, ids=str)
def env(request):
    torch.manual_seed(0)
    return rk.BatchEnv(8, request.param[0], players=request.param[1], skip_forced=True)


def test_untrained_it_shares_the_unseen_tiles_evenly(env):
    network = make_network("predictor", env.rules, **SMALL).eval()
    batch = batch_of(network, env)
    view = env.layout.view(batch["features"][:, -env.layout.size :].numpy())
    known = view.counts("taken").sum(axis=2) if env.rules.discards else 0
    room = np.column_stack([view.pool_size, (view.rack_size - known)[:, 1 : env.rules.players]])
    shares = room / room.sum(axis=1, keepdims=True)
    predicted = network.rack_chances(batch["features"]).detach().numpy()
    assert predicted == pytest.approx(np.repeat(shares[:, :, None], 53, axis=2), abs=1e-5)
    even = -(room * np.log(shares.clip(1e-9))).sum() / room.sum()
    assert outputs_of(network, batch).losses["racks"].item() == pytest.approx(even, abs=1e-4)


def test_no_action_depends_on_the_labels(env):
    """Not in a batch with other racks, and not in games collected with other racks as labels."""
    network = make_network("predictor", env.rules, **SMALL)
    torch.nn.init.normal_(network.rack_scorer.weight)
    start, state = env.reset(seed=1), env.state
    honest = batch_of(network, env)
    env.reset(seed=1)
    env.state = lambda: state()[::-1]
    assert np.array_equal(env.current().observation, start.observation)
    misled = batch_of(network, env)
    assert not torch.equal(honest["racks"], misled["racks"])
    assert torch.equal(honest["actions"], misled["actions"])
    first, second = (outputs_of(network, batch) for batch in (honest, misled))
    assert torch.equal(first.logits, second.logits)
    assert torch.equal(first.values, second.values)
    assert first.losses["racks"] != second.losses["racks"]


@pytest.mark.parametrize(("coef", "learns"), [(1, True), (0, False)])
def test_the_loss_is_logged_and_trained_on_by_its_weight(coef, learns):
    learner = learner_of(network="predictor", network_options=SMALL | {"rack_coef": coef})
    assert 0 < learner.run_iteration(0.0)["losses/network/racks"] < np.log(2)
    assert learner.network.rack_scorer.weight.any() == learns


def test_an_export_holds_the_racks_only_if_asked(tmp_path):
    rules = rk.Rules(players=3, **TINY_RULES)
    result = agents.evaluate("greedy", "random", rules, deals=1, tuning=True)
    arrays, plain = result.arrays(racks=True), result.arrays()
    assert arrays.keys() - plain.keys() == {"racks"}
    steps = zip(arrays["racks"][arrays["game"] == 0], result.record(0).walk(), strict=False)
    for racks, (game, _) in steps:
        held = np.roll(
            [np.bincount(rack, minlength=53) for rack in game.position.racks], -game.player, 0
        )
        assert np.array_equal(racks[:3], held)
        assert not racks[3].any()

    command = ["eval", "greedy", "random", "--deals", "1", "--racks"]
    assert main(command) == 2
    assert main([*command, "--export", str(tmp_path / "games.npz")]) == 0
    assert np.load(tmp_path / "games.npz")["racks"].shape[1:] == (4, 53)
