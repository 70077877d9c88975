import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import agents
import rummikub_env as rk
from agents import ppo, references
from agents.curves import report
from agents.curves.reading import read_source
from agents.networks.agent import as_agent, infer
from benchmarks import hidden_tiles, tasks
from benchmarks import references as keeping


def test_the_docs_tables_are_the_data():
    page = keeping.DOCS.read_text("utf-8")
    assert page == keeping.with_tables(page), "run python -m benchmarks.references tables"


def test_each_shipped_reference_is_standard_and_has_a_whole_curve_for_each_seed():
    assert "reference:ppo" in references.of_task("tiny-v0")
    for task in rk.TASKS.values():
        for line in report(task=task).lines:
            is_shown = line["reads"] == "hidden tiles"
            assert line["departures"] == (keeping.SHOWN_HIDDEN if is_shown else "")
            curves = read_source(references.folder_of(line["name"], task))
            assert [int(curve.steps.iloc[-1]) for curve in curves] == [task.budget] * line["seeds"]


def test_each_shipped_command_trains_its_reference():
    for file in references.FOLDER.glob(f"*/*/{references.COMMAND_FILE}"):
        assert file.read_text() == keeping._command(file.parent / "seed-0") + "\n", file


def test_seeds_that_met_different_attackers_are_marked(make_sweep):
    sweep = make_sweep("mine", 0.5, 0.6)
    for names, is_marked in (["ab", "ba"], False), (["ab", "abc"], True):
        for seed, own in enumerate(names):
            attack = {
                "win_rate": 0.6,
                "mean_score": 1,
                "candidates": [{"attacker": n} for n in own],
            }
            (folder := sweep / f"seed-{seed}/exploit").mkdir(exist_ok=True)
            (folder / "exploitability.json").write_text(json.dumps(attack))
        assert (
            "different candidates" in report({"mine": sweep}).lines[0]["departures"]
        ) == is_marked


def test_random_is_last_on_table_v1():
    ladder = pd.read_csv(references.FOLDER / "table-v1" / "ladder.csv").query("opponent=='overall'")
    assert ladder.agent[ladder.mean_score.idxmin()] == "random"


def test_seeds_and_exploitability_can_be_stored_later(make_sweep, tmp_path):
    settings = {"network_options": {"inputs": "raw"}, "opponents": {"self": 1, "greedy": 2}}
    keeping.store("raw", [make_sweep("first", 0.5, 0.6, **settings)])
    later = make_sweep("later", 0.7, 0.9, first=1, **settings)
    (later / "seed-2/exploit").mkdir()
    attack = {"win_rate": 0.57, "mean_score": 2.0, "attacker": "reply", "agent": str(later)}
    (later / "seed-2/exploit/exploitability.json").write_text(json.dumps(attack))
    keeping.store("raw", [later / "seed-1", later / "seed-2"])

    (line,) = report(task="tiny-v0").lines
    assert (line["seeds"], line["overall"], line["exploitability"]) == pytest.approx((3, 0.7, 0.57))
    assert "| reference:raw | raw | 3 |" in (page := keeping.DOCS.read_text("utf-8"))
    assert line["command"] in page
    assert not any(str(tmp_path) in path.read_text() for path in references.FOLDER.rglob("*.*"))
    _, _, _, task, *overrides = shlex.split(line["command"].replace("seed=N", "seed=2"))
    repeated = ppo.load_config(None, overrides, {"task": task})
    assert repeated.model_dump() == ppo.load_config(later / "seed-2/config.yaml").model_dump()


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [
        ("../ppo", {}, "named like ppo"),
        ("ppo", {"learning_rate": 1}, "differ in learning_rate"),
        ("ppo", {"results": {"departures": "it starts from x"}}, "not a standard result"),
        ("ppo", {"results": {"departures": keeping.SHOWN_HIDDEN}}, "not a standard result"),
    ],
)
def test_a_refused_run_changes_nothing(make_sweep, make_reference, name, more, message):
    make_reference("ppo", 0.5, 0.6)
    before = report(task="tiny-v0").to_csv()
    with pytest.raises(ValueError, match=message):
        keeping.store(name, [make_sweep("new", 0.9, first=1, **more)])
    assert report(task="tiny-v0").to_csv() == before


def test_the_ladder_keeps_only_whole_scorecards(make_sweep, monkeypatch):
    monkeypatch.setitem(vars(rk.TASKS["tiny-v0"]), "deals", 3)
    tasks.ladder("tiny-v0", ["hoarder"], deals=2)
    for agent in "random", "greedy", "random":
        tasks.ladder("tiny-v0", [agent])
    ladder = pd.read_csv(references.FOLDER / "tiny-v0/ladder.csv").query("opponent=='overall'")
    assert list(ladder.agent) == ["random", "greedy"]
    rate = agents.scorecard("greedy", "tiny-v0").win_rate
    assert ladder.win_rate.iloc[1] == pytest.approx(rate, abs=1e-6)
    assert f" | {100 * rate:.1f} (" in keeping.DOCS.read_text("utf-8")


def test_only_seat_0_is_shown_the_hidden_tiles():
    method = hidden_tiles.ShownPPO(hidden_tiles.ShownConfig(task="duel-v0", num_games=32))
    env, network = method.collector.env, method.network
    step, states = env.current(), env.state()
    racks = env.layout.view(others := states.copy()).counts("racks")
    racks[:, 1] = np.roll(racks[:, 1], 1, axis=0)
    masks = np.ones_like(step.action_mask)  # so that no row has a forced move
    features = network.features(step.observation, step.action_mask)
    (chances, values), (other_chances, other_values) = (
        infer(network, features=features, masks=masks, states=hidden)
        for hidden in (network.state_features(each, step.action_mask) for each in (states, others))
    )
    assert set(step.player) == {0, 1}
    assert list((chances != other_chances).any(axis=1)) == list(step.player == 0)
    assert (values != other_values).any(axis=1).all()  # The critic always sees them.
    with pytest.raises(ValueError, match="cannot play as an agent"):
        as_agent(network).explain(step.observation, step.action_mask)


def test_the_learner_that_is_shown_them_is_marked_and_leaves_no_weights(make_sweep, monkeypatch):
    for key, value in ("deals", 10), ("budget", 64):
        monkeypatch.setitem(vars(rk.TASKS["tiny-v0"]), key, value)
    hidden_tiles.main("tiny-v0", ["num_games=8", "rollout_steps=8", "evaluations=1"])
    (run,) = Path("runs").iterdir()  # A reference's command names no folder.
    assert not list(run.rglob("*.pt"))
    keeping.store("shown", [run])
    (line,) = (table := report(task="tiny-v0")).lines
    assert line["command"].startswith("python -m benchmarks.hidden_tiles --task tiny-v0 ")
    assert "| reference:shown † | hidden tiles |" in table.to_markdown() and table.against is None
