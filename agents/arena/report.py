"""Results as tables for a terminal. Agents' names stay plain text."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from agents.arena.evaluation import Comparison
from agents.arena.figures import Figures, Setting, estimate, with_interval
from agents.arena.scorecards import OVERALL, Scorecard
from agents.arena.tournament import RoundRobin
from rummikub_env.support.checks import printable

Result = Figures | Comparison[Figures] | RoundRobin


def report(result: Result) -> RenderableType:
    """A result's tables, under a line that says which games were played."""
    if isinstance(result, RoundRobin):
        tables = _cross_table(result), _ratings_table(result)
        return Group(_heading(result.setting), *tables, *map(Text, filter(None, [result.caveat])))
    results = [result] if isinstance(result, Figures) else [result.first, result.second]
    setting = results[0].setting
    table = figures_table(["agent", "against"], setting)
    for against, line in (row for each in results for row in _lines(each)):
        table.add_row(Text(line.agent), Text(against), *figures_cells(line, setting))
    if isinstance(result, Comparison):
        table.add_section()
        differences = (estimate(result, f"{name}_difference") for name in setting.measures)
        table.add_row("difference", "", "", *differences)
    courses = [Text(f"{each.agent}: {course(each)}") for each in results]
    verdicts = [Text(_verdict(card)) for card in results if isinstance(card, Scorecard)]
    return Group(_heading(setting), table, *courses, *verdicts)


def figures_table(labels: Sequence[str], setting: Setting) -> Table:
    return plain_table(labels, ["games", *(f"{_words(name)} (95%)" for name in setting.measures)])


def figures_cells(result: Any, setting: Setting) -> list[str]:
    return [f"{result.games:,}", *(estimate(result, name) for name in setting.measures)]


def _verdict(overall: Scorecard) -> str:
    """A scorecard's overall metric, and whether it is comparable with others."""
    setting = overall.setting
    figure = f"{_words(setting.measure)} {estimate(overall, setting.measure)}"
    line = f"{overall.agent} on {setting.task_name}: {OVERALL} {figure}"
    reasons = printable("; ".join(overall.departures))
    return f"{line}\nNot a standard result: {reasons}." if reasons else line


def course(result: Figures) -> str:
    """How long the games were, and how they ended."""
    endings = [f"{_words(name)} {share:.1%}" for name, share in result.endings.items() if share]
    return f"{result.mean_turns:.1f} turns a game; {', '.join(endings)}"


def _lines(result: Figures) -> list[tuple[str, Figures]]:
    """A result's rows, each with the name of its opponent."""
    if isinstance(result, Scorecard):
        return [*result.results.items(), (OVERALL, result)]
    alike = len(set(result.opponents)) == 1
    return [(", ".join(result.opponents[:1] if alike else result.opponents), result)]


def _words(name: str) -> str:
    return name.replace("_", " ")


def _heading(setting: Setting) -> Text:
    kind = "tuning" if setting.tuning else "reserved"
    task = f"{setting.task_name}: " if setting.task else ""
    return Text(
        f"{task}{setting.rules.describe()}, {setting.rules.players} players, {setting.deals:,} "
        f"{kind} deal{'s' * (setting.deals > 1)} (seed {setting.seed}), each from every seat"
    )


def _cross_table(result: RoundRobin) -> Table:
    table = plain_table(["win rate against"], result.names)
    for a in result.names:
        cells = (_cell(result.results[a, b]) if a != b else "" for b in result.names)
        table.add_row(Text(a), *cells)
    return table


def _cell(result: Figures) -> str:
    low, high = result.win_rate_ci
    return f"{result.win_rate:.1%}\n{100 * low:.1f}-{100 * high:.1f}"


def _ratings_table(result: RoundRobin) -> Table:
    table = plain_table(["agent"], ["rating (95%)", "Nash"])
    for name, *rating in result.ratings().itertuples():
        figure = f"{result.bounds[name]} {with_interval(rating, '+.0f')}"
        table.add_row(Text(name), figure.strip(), f"{result.nash[name]:.0%}")
    return table


def plain_table(labels: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in labels:
        table.add_column(Text(heading), overflow="fold")
    for heading in figures:
        table.add_column(Text(heading), justify="right", overflow="fold")
    return table
