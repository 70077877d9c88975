import csv
import shutil
from pathlib import Path

import pytest
from training_kit import QUICK, checkpoints, quick

import agents
import rummikub_env as rk
from agents import ppo
from agents.apps.cli.main import main
from agents.networks.policy_file import read_checkpoint, write_checkpoint

SMALL = {k: v for k, v in QUICK.items() if k not in ("rule_options", "eval_opponents")}
SMALL |= {"all_seats": False}


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("task", rk.TASKS.values(), ids=rk.TASKS)
def test_a_config_is_its_tasks(task):
    config = ppo.Config(task=task.name)
    assert (config.game_rules(), config.reward) == (task.rules, task.reward)
    assert (config.steps, config.minutes, config.final_deals) == (task.budget, None, task.deals)
    assert tuple(config.eval_opponents) == task.opponents
    assert not {"tactician", "counter"} & config.opponents.keys()
    assert config.racks_grow or not config.late_starts
    assert ppo.Config.of(config.model_dump()).model_dump() == config.model_dump()


def test_both_table_tasks_train_alike():
    old, new = (ppo.Config(task=task).model_dump() for task in ("table-v0", "table-v1"))
    assert {key for key in new if old[key] != new[key]} == {"task", "eval_opponents"}


@pytest.mark.parametrize(
    ("game", "task"),
    [
        ({}, "hoard-v0"),
        ({"rules": "modern", "rule_options": {"hold_limit": 60}}, "hoard-v0"),
        ({"rules": "american", "players": 4}, "american-v0"),
        ({"rule_options": {"must_play": True}, "players": 3}, "duel-v0"),
        ({"rule_options": {"numbers": 5, "rack_size": 7}}, "tiny-v0"),
        ({"players": [2, 3]}, "table-v1"),
    ],
)
def test_a_game_with_no_task_takes_the_tuning_of_the_nearest(game, task):
    own, tuned = ppo.Config(**game), ppo.Config(task=task)
    keys = "network", "opponents", "late_starts", "hurried_pool", "ent_coef", "num_games"
    assert [getattr(own, key) for key in keys] == [getattr(tuned, key) for key in keys]
    assert (own.task, own.steps) == (None, None)


def test_a_run_with_no_task_says_whose_tuning_it_took(tmp_path, capsys):
    ppo.train(quick(steps=100), tmp_path)
    ppo.resume(tmp_path, overrides=["steps=300"])
    assert capsys.readouterr().out.count("as tuned for tiny-v0") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_an_entry_lies_over_the_tuning_of_the_game_that_the_overrides_make(order):
    config = ppo.load_config(None, ["rule_options.must_play=true", "opponents.random=3"][::order])
    assert config.opponents == ppo.Config(task="duel-v0").opponents | {"random": 3}


def test_tuned_settings_lie_under_the_users(tmp_path):
    tuned = ppo.Config.task_settings({"task": "tiny-v0"})
    assert ppo.Config(task="tiny-v0").network == tuned["network"] == "grid"
    (path := tmp_path / "mine.yaml").write_text("num_games: 7\nminutes: 2")
    config = ppo.load_config(path, ["opponents.random=3", "task=tiny-v0"])
    assert (config.num_games, config.steps, config.minutes) == (7, None, 2)
    assert config.opponents == tuned["opponents"] | {"random": 3}
    assert ppo.Config(task="tiny-v0", network="tiles").network_options == {}
    overrides = ["task=tiny-v0", "network=tiles", "network_options.width=16"]
    assert ppo.load_config(None, overrides).network_options == {"width": 16}


@pytest.mark.parametrize("network", ["tiles", "predictor", "recurrent", "mlp"])
def test_another_network_keeps_the_tuned_settings_that_it_can_take(network):
    config = ppo.Config(task="duel-v0", network=network)
    assert (config.critic_sees_state, config.dropped_settings()) == (True, [])


def test_the_tuned_settings_that_a_network_cannot_take_are_named(tmp_path, monkeypatch, capsys):
    tuned = "run: {network: grid, network_options: {width: 8, blocks: 1}, critic_sees_state: true}"
    (tmp_path / "tiny-v0.yaml").write_text(tuned)
    monkeypatch.setattr(ppo.Config, "tuned", tmp_path)
    assert ppo.Config(task="tiny-v0", network="tiles").network_options == {"width": 8}
    quiet = {"steps": 1, "num_games": 8, "evaluations": 0, "final_deals": 1}
    ppo.train(ppo.Config(task="tiny-v0", network="training_kit:Plain", **quiet), tmp_path / "run")
    dropped = "does not take these tuned settings: width, blocks, critic_sees_state."
    assert dropped in capsys.readouterr().out


@pytest.mark.parametrize(("option", "network"), [("features=1", "tiles"), ("layers=1", "mlp")])
def test_a_config_with_an_earlier_defaults_options_keeps_that_network(option, network):
    assert ppo.load_config(None, ["task=tiny-v0", f"network_options.{option}"]).network == network


def test_a_stored_run_goes_on_with_the_settings_that_it_had(tmp_path):
    ppo.train(ppo.Config.of(SMALL | {"task": "tiny-v0", "steps": 1}), tmp_path)
    newer = "method", "optimiser", "all_seats", "stop_coef", "bfloat16"
    lines = (path := tmp_path / "config.yaml").read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if not line.startswith(newer)))
    ppo.resume(tmp_path, overrides=["steps=400"])
    config = ppo.load_config(path)
    assert (config.optimiser, config.all_seats, config.stop_coef) == ("adam", False, 0)


@pytest.fixture
def short_task(monkeypatch):
    """tiny-v0, as if its budget and its scorecard were small."""
    for key, value in {"budget": 1000, "deals": 3}.items():
        monkeypatch.setitem(vars(rk.TASKS["tiny-v0"]), key, value)
    return {k: v for k, v in SMALL.items() if k not in ("steps", "final_deals")} | {
        "task": "tiny-v0"
    }


@pytest.mark.parametrize(
    ("settings", "departure"),
    [
        ({}, ""),
        ({"opponents": {"self": 1, "pool": 1, "tactician": 0}}, ""),
        ({"opponents": {"self": 1, "tactician": 1}}, "it trains against tactician"),
        ({"opponents": {"counter": 1}}, "it trains against counter"),
        ({"opponents": {"argmax:pretrained": 1}}, "it trains against argmax:pretrained"),
        ({"init_from": "first"}, "it starts from first"),
        ({"steps": 1400}, "and the task's budget is 1,000 steps"),
        ({"minutes": 0.001}, "its budget is in minutes"),
    ],
)
def test_every_table_says_whether_a_result_is_standard(
    short_task, tmp_path, monkeypatch, capsys, settings, departure
):
    monkeypatch.chdir(tmp_path)
    ppo.train(quick(steps=1), "first")
    ppo.sweep(ppo.Config.of(short_task | settings), [0], "sweep")
    printed = capsys.readouterr().out
    assert printed.count("Not a standard" if departure else "This is a standard") == 2
    assert main(["eval", "sweep/seed-0", "--task", "tiny-v0", "--csv"]) == 0
    scorecard = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    for table in rows(Path("sweep/results.csv")), rows(Path("sweep/seed-0/results.csv")), scorecard:
        assert {row["standard"] for row in table} == {str(not departure)}
        assert all(departure in row["departures"] for row in table)
    assert agents.scorecard("argmax:sweep/seed-0", "tiny-v0").standard == (not departure)


def test_a_run_past_the_budget_cannot_be_resumed_into_a_standard_one(short_task, tmp_path):
    ppo.train(ppo.Config.of(short_task | {"steps": 1400}), tmp_path)
    with pytest.raises(ValueError, match="past this budget"):
        ppo.resume(tmp_path, overrides=["steps=1000"])

    # An earlier release allowed that, and left only the steps to tell.
    config, stored = tmp_path / "config.yaml", read_checkpoint(last := checkpoints(tmp_path)[-1])
    config.write_text(config.read_text().replace("steps: 1400", "steps: 1000"))
    del stored["training"]["history"]
    write_checkpoint(last, stored)
    assert not any(row["standard"] for row in ppo.resume(tmp_path).results)


def test_a_run_closes_with_the_scorecard(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    outcome = ppo.train(
        ppo.Config.of(SMALL | {"task": "tiny-v0", "final_deals": 6, "evaluations": 1})
    )
    folder, out = outcome.folder, capsys.readouterr().out
    assert folder.name.startswith("tiny-v0-")
    assert f"it has {outcome.steps:,} steps, and the task's budget is 200,000 steps" in out
    assert "Against itself" in out
    assert "rummikub tasks" not in out
    card, results = agents.scorecard(folder, "tiny-v0", 6).to_frame(), rows(folder / "results.csv")
    assert [row["opponent"] for row in results] == list(card["opponents"])
    for figure in "win_rate", "win_rate_low", "mean_score", "mean_score_high":
        assert [float(row[figure]) for row in results] == list(card[figure])
    curve = rows(folder / "evaluations.csv")
    assert {(row["task"], row["standard"]) for row in results + curve} == {("tiny-v0", "False")}
    assert {int(row["steps"]) for row in results} == {outcome.steps}
    steps = {(int(row["steps"]), int(row["steps_trained"])) for row in curve}
    assert steps == {(0, 0), (1500, outcome.steps)}
    with pytest.warns(UserWarning, match="this game has .*numbers=13.*its task is tiny-v0"):
        agents.load(folder)

    assert ppo.load_config(folder / "config.yaml").task == "tiny-v0"
    assert ppo.resume(folder, overrides=["steps=2000", "task=tiny-v0"]).steps >= 2000
    for other in "duel-v0", "null":
        with pytest.raises(ValueError, match="task cannot change"):
            ppo.resume(folder, overrides=[f"task={other}"])


def test_progress_is_shown_by_the_tasks_measure(tmp_path, capsys):
    settings = {"task": "table-v0", "steps": 100, "evaluations": 1, "eval_opponents": "greedy"}
    ppo.train(ppo.Config.of(SMALL | settings | {"final_deals": 1}), tmp_path)
    _, row = rows(tmp_path / "evaluations.csv")
    assert f"steps: greedy {float(row['mean_score']):+.1f}\n" in capsys.readouterr().out


def test_a_run_with_no_task_points_to_them_and_cannot_become_one(tmp_path, capsys):
    ppo.train(quick(steps=100), tmp_path)
    assert "python train.py --task duel-v0" in capsys.readouterr().out
    with pytest.raises(ValueError, match="task cannot change"):
        ppo.resume(tmp_path, overrides=["task=tiny-v0"])


def test_a_curve_from_before_the_tasks_goes_on(tmp_path):
    folder = shutil.copytree(
        Path(__file__).parents[1] / "training/run-v1-released", tmp_path / "run"
    )
    (path,) = checkpoints(folder)
    stored = read_checkpoint(path)
    stored["training"]["curve"] = [{"seconds": 0.1, "steps": 1, "players": 2, "opponent": "old"}]
    write_checkpoint(path, stored)
    ppo.resume(folder, overrides=["steps=400", "evaluations=1"])
    assert [row["opponent"] for row in rows(folder / "evaluations.csv")] == ["old", "greedy"]
