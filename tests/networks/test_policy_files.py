import copy
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from training_kit import TINY_RULES, checkpoints, quick, weights

import agents
import rummikub_env as rk
from agents import ppo
from agents.networks import registry
from agents.networks.policy_file import read_checkpoint, write_checkpoint
from agents.pretrained import paths_of

RULES = rk.Rules(**TINY_RULES)
SAMPLE = Path(__file__).parents[1] / "training/run-v1"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return ppo.train(quick(critic_sees_state=True), tmp_path_factory.mktemp("run")).folder


def test_a_folder_a_policy_and_a_checkpoint_are_one_player(run):
    step = rk.BatchEnv(200, RULES).reset()
    players = [
        agents.load(path, RULES, 1) for path in (run, run / "policy.pt", checkpoints(run)[-1])
    ]
    players += [copy.deepcopy(players[0]), pickle.loads(pickle.dumps(players[0]))]
    first, *others = (player.act(step.observation, step.action_mask).tolist() for player in players)
    assert others == [first] * 4
    values = [player.explain(step.observation, step.action_mask)[1].tolist() for player in players]
    assert values[1:] == [values[0]] * 4
    assert "training" not in read_checkpoint(run / "policy.pt")


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_policy_plays_any_table_and_always_goes_out(run, players):
    agent, env = agents.load(run, RULES), rk.BatchEnv(64, RULES, players=players)
    step, chances = env.reset(), 0
    for _ in range(40):
        actions = agent.act(step.observation, step.action_mask)
        probabilities, values = agent.explain(step.observation, step.action_mask)
        can_go_out = step.action_mask[:, rk.Action.GO_OUT] == 1
        assert (actions[can_go_out] == rk.Action.GO_OUT).all()
        assert (probabilities[can_go_out, rk.Action.GO_OUT] == 1).all()
        assert not probabilities[step.action_mask == 0].any()
        assert np.allclose(probabilities.sum(1), 1) and np.isfinite(values).all()
        chances += can_go_out.sum()
        step = env.step(actions)
    assert chances


def test_spaces_that_do_not_fit_are_refused(run):
    with pytest.raises(ValueError, match=r"trained for sabra .* does not fit american"):
        agents.load(run, "american")


def test_damaged_and_newer_files_are_refused(run, tmp_path):
    path, good = tmp_path / "bad.pt", (run / "policy.pt").read_bytes()
    middle = len(good) // 2
    for data in (b"", b"text", good[:middle], good[:middle] + bytes(256) + good[middle + 256 :]):
        path.write_bytes(data)
        with pytest.raises(ValueError, match=r"bad\.pt is cut off, damaged"):
            agents.load(path, RULES)
    write_checkpoint(path, read_checkpoint(run / "policy.pt") | {"version": 2})
    with pytest.raises(ValueError, match="format version 2"):
        agents.load(path, RULES)
    torch.save({"weights": {}}, path)
    with pytest.raises(ValueError, match="not a Rummikub checkpoint"):
        agents.load(path, RULES)


def test_a_file_records_its_features_version_and_one_without_has_the_first(run, tmp_path):
    path, policy = tmp_path / "policy.pt", read_checkpoint(run / "policy.pt")
    assert policy.pop("features") == 1
    write_checkpoint(path, policy)
    assert agents.evaluate(path, "random", RULES, deals=1).games == 2
    write_checkpoint(path, policy | {"features": 99})
    with pytest.raises(ValueError, match="version 99 of its network's features"):
        agents.load(path, RULES)


@pytest.mark.parametrize("options", [{"layers": 10_000_000}, {"width": 16_000}])
def test_a_small_file_cannot_have_a_huge_network_built(run, tmp_path, options):
    policy = read_checkpoint(run / "policy.pt")
    policy["network_options"] |= options
    write_checkpoint(tmp_path / "huge.pt", policy)
    with pytest.raises(ValueError, match="weights are too few for"):
        agents.load(tmp_path / "huge.pt", RULES)


def test_loading_runs_no_pickled_code(run, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    write_checkpoint(tmp_path / "x.pt", read_checkpoint(run / "policy.pt") | {"extra": Touch()})
    with pytest.raises(ValueError, match="not a checkpoint"):
        agents.load(tmp_path / "x.pt", RULES)
    assert not (tmp_path / "ran").exists()


def test_an_own_network_is_imported_only_on_the_users_word(tmp_path, monkeypatch):
    name = "training_kit:OwnNetwork"
    folder = ppo.train(quick(network=name, steps=1), tmp_path / "own").folder
    monkeypatch.setattr(registry, "_trusted", [])
    with monkeypatch.context() as patch:
        patch.setattr(registry, "import_class", lambda *_: pytest.fail("imported"))
        with pytest.raises(ValueError, match="RUMMIKUB_TRUST_NETWORK"):
            agents.load(folder, RULES)
        with pytest.raises(ValueError, match="RUMMIKUB_TRUST_NETWORK"):
            ppo.train(ppo.Config(init_from=str(folder)), tmp_path / "next")
    monkeypatch.setenv("RUMMIKUB_TRUST_NETWORK", name)
    assert type(agents.load(folder, RULES).network).__name__ == "OwnNetwork"


def test_a_colleague_trusts_a_network_by_where_the_runs_copy_now_lies(tmp_path, monkeypatch):
    (author := tmp_path / "author").mkdir()
    source = "from agents.networks.mlp import MLP\nprint('imported')\nclass Deep(MLP): pass\n"
    (author / "handed_over.py").write_text(source)
    ppo.train(quick(network=f"{author}/handed_over.py:Deep", steps=1), author / "run")
    given = shutil.move(author / "run", tmp_path / "given")
    (author / "handed_over.py").write_text("raise SystemExit('the stored path was imported')")

    def as_a_new_process():
        monkeypatch.setattr(registry, "_trusted", [])
        monkeypatch.delitem(sys.modules, "handed_over", raising=False)
        monkeypatch.setattr(sys, "path", [path for path in sys.path if path != str(author)])

    as_a_new_process()
    with pytest.raises(ValueError, match=r"RUN/code/handed_over\.py:Deep"):
        agents.load(given, RULES)
    assert "handed_over" not in sys.modules
    (tmp_path / "handed_over.py").write_text("raise SystemExit('another class of that name')")
    trusted = f"{tmp_path}/handed_over.py:Deep,{given}/code/handed_over.py:Deep"
    monkeypatch.setenv("RUMMIKUB_TRUST_NETWORK", trusted)
    assert type(agents.load(given, RULES).network).__name__ == "Deep"

    as_a_new_process()
    settings = quick(steps=1, init_from=str(given)).model_dump(exclude={"network"})
    assert ppo.train(ppo.Config.of(settings), tmp_path / "next").steps

    as_a_new_process()
    shutil.rmtree(author)
    assert ppo.resume(given, overrides=["steps=400"]).steps >= 400


def test_init_from_brings_the_network_and_its_weights(run, tmp_path):
    settings = quick(steps=1, seed=5, init_from=str(run)).model_dump(
        exclude={"network", "network_options", "critic_sees_state"}
    )
    folder = ppo.train(ppo.Config.of(settings), tmp_path / "next").folder
    assert torch.equal(weights(checkpoints(folder)[0]), weights(run))
    with pytest.raises(ValueError, match="init_from does not fit the network"):
        ppo.train(ppo.Config.of(settings | {"network_options": {"width": 9}}), tmp_path / "wider")


def test_a_run_stored_in_format_1_still_plays_and_resumes(tmp_path):
    assert agents.evaluate(SAMPLE, "random", RULES, deals=5).games == 10
    assert "does not say how it was trained" in agents.load(SAMPLE, RULES).departures[0]
    folder = shutil.copytree(SAMPLE, tmp_path / "run")
    assert ppo.resume(folder, overrides=["steps=600"]).steps >= 600
    assert not torch.equal(weights(folder), weights(SAMPLE))


def test_games_under_way_before_there_was_a_hold_limit_go_on(tmp_path, capsys):
    folder = shutil.copytree(SAMPLE.with_name("run-v1-released"), tmp_path / "run")
    assert ppo.resume(folder, overrides=["steps=600"]).steps >= 600
    assert "dealt anew" not in capsys.readouterr().out


@pytest.mark.parametrize("options", [{}, {"network_options": {"width": 192, "channels": 32}}])
def test_weights_on_the_first_features_are_trained_on_and_resumed_on_those(tmp_path, options):
    settings = {"init_from": "pretrained", "steps": 1, "num_games": 8, "processes": 1}
    config = ppo.Config(**settings, **options, evaluations=0, final_deals=0)
    folder = ppo.train(config, tmp_path / "run").folder
    assert ppo.resume(folder, overrides=["steps=200"]).steps >= 200
    assert read_checkpoint(folder / "policy.pt")["features"] == 1


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"network_options": {"width": 192, "channels": 32}}, "hoard-1"),
        ({"players": 4}, "table-2"),
        ({"players": 4, "network": "tiles"}, "table-1"),
        ({"players": [2, 3, 4]}, "generalist-1"),
        ({"players": [2, 3, 4], "network": "tiles"}, "sabra-1"),
        ({"rules": "modern", "players": 4, "network": "tiles"}, "modern-1"),
        ({"players": 4, "network_options": {"width": 192, "channels": 32}}, "sabra-1"),
        ({"rules": "american"}, "american-3"),
        ({"rules": "american", "players": 3}, "american-3"),
        ({"rules": "american", "network": "predictor"}, "american-2"),
        ({"rules": "american", "network": "tiles"}, "american-1"),
        ({"rules": "american", "network_options": {"width": 128, "channels": 24}}, "american-1"),
    ],
)
def test_a_run_starts_from_the_best_shipped_network_that_fits(tmp_path, settings, name):
    still = {"steps": 1, "num_games": 9, "learning_rate": 1e-12, "final_learning_rate": 0}
    quiet = {"processes": 1, "evaluations": 0, "final_deals": 0}
    config = ppo.Config(init_from="pretrained", **settings, **still, **quiet)
    policy = read_checkpoint(ppo.train(config, tmp_path / "run").folder / "policy.pt")
    shipped = read_checkpoint(*paths_of(f"pretrained:{name}", RULES))
    torch.testing.assert_close(policy["weights"], shipped["weights"])


def test_tables_of_several_sizes_meet_the_network_that_knows_them_all():
    mixed = ppo.Config(rules="modern", players=[2, 4])
    assert mixed.at_every_table("argmax:pretrained") == "argmax:pretrained:generalist-1"
    assert mixed.at_every_table("pretrained:modern-2") == "pretrained:modern-2"
    assert ppo.Config(players=4).at_every_table("pretrained") == "pretrained"


def test_new_tiles_networks_get_the_latest_features_unless_asked():
    assert registry.make_network("tiles", RULES).features_version == 2
    assert registry.make_network("tiles", RULES, features=1).features_version == 1
    with pytest.raises(ValueError, match="versions 1 and 2 of its features, and not 3"):
        registry.make_network("tiles", RULES, features=3)
