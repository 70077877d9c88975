import re
from pathlib import Path

import pytest

from agents import ppo
from agents.apps.cli.main import main
from agents.methods import METHODS

ROOT = Path(__file__).parents[2]
TEXT = "# a comment\nlearning_rate: 3e-4  # another\nsteps: 1e6\nnum_games: 1_000\n"


def load(tmp_path, data, *overrides):
    path = tmp_path / "config.yaml"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return ppo.load_config(path, overrides)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, line_end):
    config = load(tmp_path, TEXT.replace("\n", line_end).encode(encoding))
    assert (config.learning_rate, config.steps, config.num_games) == (0.0003, 1_000_000, 1000)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused_by_name(tmp_path, encoding):
    with pytest.raises(ValueError, match=r"config\.yaml: .*UTF-8"):
        load(tmp_path, "init_from: é.pt".encode(encoding))


@pytest.mark.parametrize("text", ["", "\ufeff", "\n  \n", "# only a comment", "---\n", "{}"])
def test_an_empty_file_means_the_defaults(tmp_path, text):
    assert load(tmp_path, text) == ppo.Config()


def test_options_take_counts_in_any_spelling(tmp_path):
    assert load(tmp_path, "rule_options: {max_turns: 2e3}").game_rules().max_turns == 2000


def test_three_decimals_are_no_thousands_where_a_fraction_is_meant(tmp_path):
    config = load(tmp_path, "vf_coef: 1.000\nsteps: 200.0\nrule_options: {turn_seconds: 60.000}")
    assert (config.vf_coef, config.steps, config.game_rules().turn_seconds) == (1, 200, 60)
    assert type(config.vf_coef) is type(config.rule_options["turn_seconds"]) is float


def test_tabs_indent(tmp_path):
    assert load(tmp_path, "opponents:\n\tgreedy:\t2\n").opponents == {"greedy": 2}


def test_a_key_replaces_its_value_and_a_dotted_key_one_entry(tmp_path):
    text = "opponents: {self: 3, random: 1}"
    assert load(tmp_path, text).opponents == {"self": 3, "random": 1}
    assert load(tmp_path, text, "opponents.random=0").opponents == {"self": 3, "random": 0}
    assert load(tmp_path, text, "opponents=[a/b.pt, pool]").opponents == {"a/b.pt": 1, "pool": 1}
    assert load(tmp_path, "", "opponents.a.pt=2").opponents == ppo.Config().opponents | {"a.pt": 2}


@pytest.mark.parametrize(
    "name",
    ["mine:Mine(path='x.pt', k=3)", "search@64:a/b.py:B(w={'a': [1, (2,)]}, s=\"'): #\")", "a=b/c"],
)
def test_an_agents_name_stays_in_one_piece(tmp_path, name):
    for text in (
        f"opponents: {{self: 1, {name}: 2}}\neval_opponents: [{name}, greedy]",
        f"opponents:\n  self: 1\n  {name}: 2\neval_opponents:\n- {name}  # mine\n- greedy",
    ):
        config = load(tmp_path, text)
        assert config.opponents == {"self": 1, name: 2}
        assert config.eval_opponents == [name, "greedy"]
    config = load(tmp_path, "opponents: {self: 1}", f"opponents.{name}=2", f"eval_opponents={name}")
    assert (config.opponents, config.eval_opponents) == ({"self": 1, name: 2}, [name])


def test_a_path_with_brackets_is_no_call(tmp_path):
    assert load(tmp_path, "init_from: a:b(old)/policy.pt").init_from == "a:b(old)/policy.pt"


def test_a_later_budget_replaces_an_earlier_one(tmp_path):
    config = load(tmp_path, "steps: 10", "minutes=2")
    assert (config.steps, config.progress(steps=99, seconds=30)) == (None, 0.25)
    assert ppo.Config().progress(steps=0, seconds=150) == 0.5


def test_aliases_and_merges_are_read_and_a_date_stays_text(tmp_path):
    text = "rule_options: &own {}\nnetwork_options: {<<: *own, width: 8}\ninit_from: 2026-01-31"
    config = load(tmp_path, text)
    assert (config.network_options, config.init_from) == ({"width": 8}, "2026-01-31")


def test_interpolations_stay_text(tmp_path):
    assert load(tmp_path, "init_from: ${oc.env:HOME}").init_from == "${oc.env:HOME}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learnig_rate: 1", "did you mean 'learning_rate'"),
        ("must_play: true", "did you mean 'rule_options.must_play'"),
        ("rule_options: {must_ply: true}", "did you mean 'must_play'"),
        ("rule_options: {rack_size: 60}", "rule_options: .*rack_size"),
        ("rule_options: {players: 3}", "rule_options.players"),
        ("rules: sabre", "rules: .*did you mean 'sabra'"),
        ("learning_rate: -1", "^learning_rate: "),
        ("learning_rate: .nan", "^learning_rate: "),
        ("learning_rate: 0,001", "^learning_rate: "),
        ("steps: 1.5", "^steps: "),
        ("steps: 200.000", "^steps: 200.000 is ambiguous: write 200_000"),
        ("steps: '200.000'", "^steps: 200.000 is ambiguous"),
        ("steps: 200,000", "^steps: 200,000 is ambiguous"),
        ("steps: 1.000.000", "write 1_000_000"),
        ("num_games: 1.024", "^num_games: 1.024 is ambiguous"),
        ("rule_options: {max_turns: 2.000}", "max_turns must be a whole number"),
        ("norm_adv: !!bool maybe", "'maybe' is no bool"),
        ("steps: yes", "^steps: should be a number"),
        ("gae_lambda: 1.1", "^gae_lambda: "),
        ("players: [2, 5]", "^players: "),
        ("opponents: {self: -1}", "^opponents.self: "),
        ("opponents: {self: 0}", "^opponents: "),
        ("steps: 5\nminutes: 5", "one budget"),
        ("num_games: 1\nrollout_steps: 1\nnum_minibatches: 2", "^num_minibatches: "),
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("seed: 1\nminutes: 1:30", "line 2: write 1:30 as a plain number"),
        ("seed: 010", "write 010 as a plain number"),
        ("opponents:\n  self: 1\n\tpool: 1", "tabs and others with spaces"),
        ("seed: 1\nopponents: [mine:Mine(k=1, greedy]", r"line 2: mine:Mine\( is not closed"),
        ("seed=1", "key: value"),
        ("- seed", "key: value"),
        ("seed: !!python/object/apply:os.getpid []", "constructor"),
        pytest.param("seed: " + "[" * 5000, "nested", id="deep"),
        pytest.param("seed: &loop [*loop]", "nested", id="circle"),
        pytest.param("#" * 70_000, "too large", id="large"),
    ],
)
def test_a_fault_is_one_line_that_names_it(tmp_path, text, message):
    with pytest.raises(ValueError, match=message) as error:
        load(tmp_path, text)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["num_games=1e9"], "GiB of memory"),
        (["--steps", "0"], "steps: "),
        (["seed"], "key=value"),
        (["opponents.mine:Mine(k=3)"], "key=value"),
        (["opponents.mine:Mine(k=three)=1"], "opponents: three is not a literal"),
        (["seed.x=1"], "no entry"),
        (["--config", "missing.yaml"], "missing.yaml"),
        (["--resume", "nowhere"], "no run to resume"),
        (["opponents=hoader"], "opponents: .*did you mean 'hoarder'"),
        (["eval_opponents=gredy"], "eval_opponents: .*did you mean 'greedy'"),
        (["network=mlp", "network_options={widht: 3}"], "network_options.*widht"),
        (["network=mlp", "network_options={layers: 10000000}"], "layers to 256"),
        (["network_options={width: 1e6}"], "width goes from 1 to"),
        (["--steps", "200.000"], "ambiguous"),
        (["network=resnet"], "network: "),
        (["init_from=missing.pt"], "init_from: "),
    ],
)
def test_the_command_refuses_before_any_work(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "processes=1", *arguments]) == 2
    assert re.fullmatch(f"error: .*{message}.*\n", capsys.readouterr().err)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/**/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_load_and_say_what_they_are_for(path):
    assert ppo.load_config(path).model_fields_set
    assert path.read_text().startswith("# ")


def test_the_manual_names_every_key():
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("training", "methods"))
    keys = {key for method in METHODS.values() for key in method.config_class.model_fields}
    assert [key for key in keys if f"`{key}`" not in manual] == []
