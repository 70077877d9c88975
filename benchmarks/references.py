"""`python -m benchmarks.references`: keeps agents/references/, and the tables in docs/tasks.md."""

import json
import re
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

import rummikub_env as rk
from agents import references
from agents.arena.figures import ENDS
from agents.baselines import BASELINES
from agents.curves.reading import (
    CURVE_FILE,
    RESULTS_FILE,
    SEED_PREFIX,
    read_table,
    runs_in,
    text_column,
)
from agents.curves.reporting import ATTACK_FILE, figures_of, read_attack, report
from agents.curves.seeds import MEASURES, require_comparable, settings_of
from agents.curves.sources import HIDDEN, reads
from agents.curves.standings import measure_of
from agents.support.tables import to_csv
from rummikub_env.support.files import write_whole

DOCS = Path(__file__).parents[1] / "docs" / "tasks.md"
SHOWN_HIDDEN = f"it is shown the {HIDDEN}"  # the one departure that a reference may have
_BEGIN, _END = "<!-- Written by python -m benchmarks.references -->\n", "<!-- Up to here -->\n"
_KEPT = ("config.yaml", "versions.json", CURVE_FILE, RESULTS_FILE)
# The rest is long, or has paths.
_OF_ATTACK = (*MEASURES, "attacker", "games", "lower_bound", "exploit_protocol", "candidates")
_HEADINGS = {"win_rate": "win rate", "mean_score": "points a game"}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def store(
    name: str, folders: Annotated[list[Path], typer.Argument(metavar="RUN_OR_SWEEP...")]
) -> None:
    """Add finished runs to their task's reference of this name. A stored seed is replaced.

    A run's exploitability comes along, from `rummikub exploit RUN --task TASK --out RUN/exploit`.
    """
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError(f"a reference is named like ppo or ppo-raw, not {name!r:.60}")
    runs = [run for folder in folders for run in runs_in(folder)]
    for run in runs:
        _require_standard(run)
    task = report({"this reference": runs}).task  # Refuses runs that do not differ by seed alone.
    target = references.FOLDER / task.name / name
    places = {target / f"{SEED_PREFIX}{settings_of(run)['seed']}": run for run in runs}
    require_comparable([*sorted(set(target.glob(f"{SEED_PREFIX}*")) - places.keys()), *runs])
    command = _command(runs[0])
    with tempfile.TemporaryDirectory() as scratch:  # so that a fault leaves the stored seeds whole
        copies = {place: _copy(places[place], Path(scratch, place.name), task) for place in places}
        for place, copy in copies.items():
            shutil.rmtree(place, ignore_errors=True)
            shutil.copytree(copy, place)
    write_whole(target / references.COMMAND_FILE, command + "\n")
    tables()
    print(report(task=task))


@app.command()
def tables() -> None:
    """Rewrite the commands, which follow the tuned settings, and the tables of docs/tasks.md."""
    for file in references.FOLDER.glob(f"*/*/{references.COMMAND_FILE}"):
        write_whole(file, _command(runs_in(file.parent)[0]) + "\n")
    write_whole(DOCS, with_tables(DOCS.read_text("utf-8")))


def with_tables(page: str) -> str:
    tasks = [task for task in rk.TASKS.values() if task.newest == task]
    before, after = page[: page.index(_BEGIN)], page[page.index(_END) :]
    return before + _BEGIN + "".join(f"\n{_section(task)}" for task in tasks) + "\n" + after


def store_on_ladder(agent: str, card: pd.DataFrame, task: rk.Task) -> None:
    """Put a scorecard's frame in place of the agent's rows, and rewrite the tables."""
    figures = [measure_of(task) + end for end in ENDS]
    rows = card.rename(columns={"opponents": "opponent"}).assign(agent=agent)
    cards = _ladder(task) | {agent: rows[["agent", "opponent", "games", *figures, "departures"]]}
    table = pd.concat(cards.values()).round(6)
    (path := _ladder_file(task)).parent.mkdir(exist_ok=True)
    write_whole(path, to_csv(table.to_dict("records")))
    tables()


def _ladder_file(task: rk.Task) -> Path:
    return references.FOLDER / task.name / "ladder.csv"


def _ladder(task: rk.Task) -> dict[str, pd.DataFrame]:
    if not (path := _ladder_file(task)).exists():
        return {}
    return {str(agent): rows for agent, rows in read_table(path).groupby("agent", sort=False)}


def _section(task: rk.Task) -> str:
    standings, measure = report(task=task), measure_of(task)
    scripts: list[dict[str, Any]] = []
    shipped: list[dict[str, Any]] = []
    for agent, rows in _ladder(task).items():
        line = {"name": agent, "departures": text_column(rows, "departures").iloc[0]}
        (scripts if agent in BASELINES else shipped).append(line | figures_of(rows, measure))
    table = replace(standings, lines=[*scripts, *standings.lines, *shipped])
    commands = "".join(f"{line['command']}  # {line['name']}\n" for line in standings.lines)
    parts = [f"### `{task.name}`: {_HEADINGS[measure]}\n", table.to_markdown(caption=False)]
    return "\n".join(parts + [f"```sh\n{commands}```\n"] * bool(commands))


def _require_standard(run: Path) -> None:
    for name in _KEPT:
        if not (run / name).is_file():
            raise ValueError(f"{run} is not a finished run with a curve: it has no {name}")
    if (run / "changes.json").exists():
        raise ValueError(f"{run} was resumed with other settings, so no one command repeats it")
    (line,) = (line for line in report({"run": run}).lines if not line["reference"])
    if line["departures"] != (SHOWN_HIDDEN if reads(run) == HIDDEN else ""):
        raise ValueError(f"{run} is not a standard result: {line['departures']}")


def _copy(run: Path, copy: Path, task: rk.Task) -> Path:
    copy.mkdir()
    for name in _KEPT:
        shutil.copyfile(run / name, copy / name)
    if (run / ATTACK_FILE).exists():
        kept = {key: value for key, value in read_attack(run, task).items() if key in _OF_ATTACK}
        (copy / ATTACK_FILE).parent.mkdir()
        write_whole(copy / ATTACK_FILE, json.dumps(kept) + "\n")
    return copy


def _command(run: Path) -> str:
    """With the keys in which the run differs from today's settings for its task and method."""
    from agents import ppo  # Late, because it imports torch.
    from agents.training.folder import stored_settings

    own = ppo.load_config(base=stored_settings(run / "config.yaml")).model_dump(mode="json")
    given = {"task": own["task"], "method": own["method"]}
    for keys in ["network"], own:  # A network has defaults of its own.
        usual = ppo.load_config(base=given).model_dump(mode="json")
        given |= {key: own[key] for key in keys if key != "seed" and own[key] != usual[key]}
    words = ["python", "train.py", "--task", given.pop("task")]
    if reads(run) == HIDDEN:
        words[1:2] = "-m", given.pop("method").partition(":")[0]
    for key, value in given.items():
        words.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
    return shlex.join([*words, "seed=N"])


if __name__ == "__main__":
    app()
