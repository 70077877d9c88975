import json

import numpy as np
import pytest
from web_kit import BROKEN, DRAWER, EVEN

import agents
import rummikub_env as rk
from agents.apps.cli.main import main
from agents.apps.person.advice import advise
from agents.base import act_explained

POSITION = ["--table", "r4-6", "--rack", "r7 k1 k9 o2"]


@pytest.fixture
def solve(capsys):
    def run(*arguments):
        assert main(["solve", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_a_policys_turn_is_printed_with_its_thoughts_and_what_was_assumed(capsys):
    assert main(["solve", *POSITION, "--agent", EVEN]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Even lays r7",
        "",
        "Table (* new or changed)",
        "* r4 r5 r6 r7",
        "",
        "Step          Value  Probabilities",
        "pick r7       +0.25  pick r7 50.0%, draw 50.0%",
        "end turn      +0.25  end turn 100.0%",
        "",
        "Assumed: the rival has opened; seat 1 holds 14 tiles; the pool holds 85; "
        "no earlier turn was seen.",
    ]


def test_a_networks_figures_are_its_own(solve):
    step = solve(*POSITION, "--agent", "pretrained")["steps"][0]
    game = rk.Game(position={"table": "r4-6", "rack": "r7 k1 k9 o2", "opened": True})
    chances, values = agents.load("pretrained").explain(
        game.observe()[None], game.action_mask()[None]
    )
    assert step["probabilities"]["draw"] == pytest.approx(chances[0, rk.Action.DRAW], abs=1e-4)
    assert step["value"] == pytest.approx(values[0])


def test_an_agent_may_draw_though_it_has_a_play(solve):
    answer = solve(*POSITION, "--agent", DRAWER)
    assert (answer["draws"], answer["tiles"], answer["rack"]) == (
        True,
        [],
        ["k1", "k9", "r7", "o2"],
    )
    assert answer["steps"] == [{"move": "draw", "probabilities": {}, "value": None}]


def test_what_a_file_says_is_not_assumed(solve, tmp_path):
    position = {"racks": ["r5 r6 k9 o1", 3], "pool": 20, "opened": [True, False], "trump": "b1"}
    position |= {"rules": "american", "discard": "r7"}
    (file := tmp_path / "position.json").write_text(json.dumps(position))
    answer = solve(file, "--agent", "greedy")
    assert (answer["takes"], answer["tiles"]) == ("r7", ["r5", "r6", "r7"])
    assert sorted([answer["discard"], *answer["rack"]]) == ["k9", "o1"]
    assert answer["assumed"] == ["77 random tiles are out of the game", "no earlier turn was seen"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([*POSITION, "--agent", "gredy"], "did you mean 'greedy'"),
        ([*POSITION, "--agent", BROKEN], "out of ideas"),
        ([*POSITION, "--agent", "greedy", "--objective", "points"], "choose one of"),
        (["--agent", "greedy"], "there is no rack"),
        (["--agent", "greedy", "--rack", "r5 r5 r5"], "3 copies of r5"),
    ],
)
def test_bad_input_gets_one_line(arguments, words, capsys):
    assert main(["solve", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_an_adviser_with_a_memory_is_shown_the_seats_earlier_turns():
    class Remembering(agents.Agent):
        needs_context = needs_every_turn = True

        def act(self, observations, masks, context):
            self.seen = [*([] if context.new_game[0] else self.seen), observations.tobytes()]
            return np.full(1, rk.Action.DRAW)

    game, seen, agent = rk.Game(), [], Remembering()
    for _ in range(3):
        seen.append(game.observe().tobytes())
        assert advise(game, agent).turn.drawn == 1
        assert agent.seen == seen
        game.draw()
        game.draw()


@pytest.mark.parametrize(("task", "value"), [("hoard-v0", 1), ("table-v0", None)])
def test_a_winning_step_has_its_true_value_or_none_if_hidden_racks_decide_it(task, value):
    rules = rk.TASKS[task].rules
    game = rk.Game(rules, position={"table": "k1-3", "rack": "r4-6", "opened": True})
    agent = agents.load("pretrained", rules)
    assert [step["value"] for step in advise(game, agent).steps] == [value]
    act_explained(game, agent, rk.Action.GO_OUT)
    assert json.loads(game.record().to_json())["moves"][-1].get("value") == value


def test_advice_samples_as_the_agent_does_and_a_question_keeps_its_answer():
    class Coin(agents.Agent):
        def act(self, observations, masks):
            tosses.append(self.rng.random())
            return np.full(1, rk.Action.DRAW)

    tosses, agent = [], Coin()
    for seed in [*range(100), 0]:
        advise(rk.Game(seed=seed), agent)
    assert 4 <= sum(toss < 0.1 for toss in tosses) <= 18
    assert tosses[0] == tosses[-1]
