"""What a report shows: the scorecards of runs and sweeps, among those of the references."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import rummikub_env as rk
from agents import references
from agents.arena.figures import ENDS
from agents.arena.scorecards import OVERALL
from agents.curves.reading import (
    EXPLOITABILITY_FILE,
    RESULTS_FILE,
    Source,
    read_table,
    runs_in,
    text_column,
)
from agents.curves.seeds import MEASURES, difference, mean_table, require_comparable, settings_of
from agents.curves.sources import HIDDEN, Runs, labelled, reads
from agents.curves.standings import DIFFERENCE, EXPLOITABILITY, Line, Standings, measure_of

ATTACK_FILE = Path("exploit", EXPLOITABILITY_FILE)  # in a run's folder
_EARLIER = "an earlier release scored it: resume the run to renew its results"


class Seeds(NamedTuple):
    """The runs behind one row, and the scorecard of each. `unfinished` counts those left out."""

    runs: list[Path]
    cards: list[pd.DataFrame]
    unfinished: int

    def overall(self, measure: str) -> list[float]:
        """Each seed's figure, or none at all unless each has a whole scorecard."""
        found = [card[measure][card["opponent"] == OVERALL] for card in self.cards]
        return [float(own.iloc[0]) for own in found] if all(map(len, found)) else []


def report(runs: Runs = (), task: str | rk.Task | None = None) -> Standings:
    """A row for each run or sweep, below the references of their task.

    `runs` is as for `plot`, but only folders. If it names any `reference:NAME`, the other
    references are left out. docs/plots.md has the columns.
    """
    named = labelled(runs)
    theirs = {label: own for label, own in named.items() if any(map(references.is_reference, own))}
    mine = {label: _seeds(label, own) for label, own in named.items() if label not in theirs}
    found = _one_task(mine, rk.Task.of(task))
    theirs = theirs or {name: [name] for name in references.of_task(found.name)}
    folders = {
        label: [references.folder_of(str(name), found) for name in theirs[label]]
        for label in theirs
    }
    seeds = {label: _seeds(label, own) for label, own in folders.items()}
    if twice := seeds.keys() & mine.keys():
        raise ValueError(f"{min(twice)} is a reference's name: give your row another")

    measure = measure_of(found)
    ranked = sorted(seeds, key=lambda label: -pd.Series(seeds[label].overall(measure)).mean())
    best = next((label for label in ranked if reads(seeds[label].runs[0]) != HIDDEN), None)
    lines = []
    for label, own in ({label: seeds[label] for label in ranked} | mine).items():
        line = {"name": label, "reference": label in folders} | _line(own, found)
        if best not in (None, label) and own.overall(measure):
            figures = difference(own.overall(measure), seeds[str(best)].overall(measure))
            line |= {DIFFERENCE + end: figure for end, figure in zip(ENDS, figures, strict=True)}
        if label in folders:
            line["command"] = (folders[label][0] / references.COMMAND_FILE).read_text().strip()
        lines.append(line)
    return Standings(found, lines, best)


def figures_of(table: pd.DataFrame, measure: str) -> Line:
    """The rows of a results.csv as the columns of one line."""
    rows = table.to_dict("records")
    return {row["opponent"] + end: row[measure + end] for row in rows for end in ENDS}


def _seeds(label: str, sources: Sequence[Source]) -> Seeds:
    runs = []
    for source in sources:
        if not (isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir()):
            raise ValueError(f"there is no run or sweep at {source!s:.200}: name its folder")
        runs += runs_in(Path(source).expanduser())
    if not (finished := [run for run in runs if (run / RESULTS_FILE).is_file()]):
        raise ValueError(
            f"{label} has no {RESULTS_FILE}: it is not a run, has not ended, or had final_deals=0"
        )
    require_comparable(finished)
    for seed, count in Counter(str(settings_of(run).get("seed", run)) for run in finished).items():
        if count > 1:
            raise ValueError(f"{label} has seed {seed} twice, which would narrow its intervals")
    return Seeds(finished, [*map(_card, finished)], len(runs) - len(finished))


def _card(run: Path) -> pd.DataFrame:
    card = read_table(path := run / RESULTS_FILE)
    if not any(text_column(card, "task")):
        raise ValueError(f"{run} was not trained on a task, so it has no scorecard to compare")
    for column in "steps", *MEASURES:
        if "opponent" not in card or column not in card or card[column].dtype.kind not in "if":
            raise ValueError(f"{path} is damaged: it should give {column} for each opponent")
    return card if "departures" in card else card.assign(departures=_EARLIER)


def _one_task(mine: dict[str, Seeds], task: rk.Task | None) -> rk.Task:
    users = {card["task"].iloc[0]: label for label, own in mine.items() for card in own.cards}
    users |= {task.name: "--task"} if task else {}
    if len(users) > 1:
        which = ", ".join(f"{label} has {name}" for name, label in users.items())
        raise ValueError(f"a report is of one task, but {which}")
    if not (found := rk.Task.of(next(iter(users), None))):
        raise ValueError("name a run or a sweep, or give --task NAME for its references")
    return found


def _line(seeds: Seeds, task: rk.Task) -> Line:
    every, measure = pd.concat(seeds.cards), measure_of(task)
    means = mean_table(seeds.cards, [measure])
    means = means[means["opponent"].isin([*task.opponents, OVERALL])]
    # The seeds' reasons differ only in their counts of steps.
    departures = [max(text_column(every, "departures"), key=len)]
    if seeds.unfinished:
        departures.append(f"{seeds.unfinished} of its seeds did not get to the scorecard")
    attacks = [read_attack(run, task) for run in seeds.runs if (run / ATTACK_FILE).exists()]
    if not all(attack.get("standard", True) for attack in attacks):
        departures.append("its exploitability was not measured by the task's protocol")
    if len({attack["terms"] for attack in attacks}) > 1:
        departures.append("its seeds were attacked by different candidates or protocols")
    line = {
        "reads": reads(seeds.runs[0]),
        "seeds": len(seeds.runs),
        "steps": int(every["steps"].mean()),
        "departures": "; ".join(filter(None, departures)),
    } | figures_of(means[means["seeds"] == len(seeds.runs)], measure)
    if attacks:
        table = pd.DataFrame(attacks).assign(opponent=EXPLOITABILITY)
        line |= figures_of(mean_table([table], [measure], ["opponent"]), measure)
    return line | {"seeds_exploited": len(attacks)}


def read_attack(run: Path, task: rk.Task) -> dict[str, Any]:
    """What `rummikub exploit` found against a run."""
    try:
        found = json.loads((path := run / ATTACK_FILE).read_bytes())
        attack: dict[str, Any] = found | {name: float(found[name]) for name in MEASURES}
        candidates = sorted(each["attacker"] for each in found.get("candidates", ()))
        attack["terms"] = f"{found.get('exploit_protocol')} {candidates}"
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{path} is not a result of rummikub exploit") from None
    if attack.get("task", task.name) != task.name:
        raise ValueError(f"{path} was not measured on {task.name}")
    return attack
