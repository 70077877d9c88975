"""Results as tables for a terminal, and as CSV. Agents' names stay plain text in both."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from agents.arena.evaluation import Comparison, Evaluation, Setting
from agents.arena.export import describe
from agents.arena.tournament import RoundRobin

Result = Evaluation | Comparison | RoundRobin


def results_table(results: Iterable[Evaluation]) -> Table:
    """A row for each evaluation, to print with rich."""
    table = _table(["agent", "against"], ["games", "win rate (95%)", "mean score (95%)"])
    for result in results:
        table.add_row(
            Text(result.agent),
            Text(
                ", ".join(
                    result.opponents if len(set(result.opponents)) > 1 else result.opponents[:1]
                )
            ),
            f"{result.games:,}",
            _estimate(result.win_rate, result.win_rate_ci, ".1%"),
            _estimate(result.mean_score, result.mean_score_ci, "+.1f"),
        )
    return table


def report(result: Result) -> RenderableType:
    """All there is to say about a result, under a line that says which games were played."""
    if isinstance(result, RoundRobin):
        return Group(_heading(result.setting), _cross_table(result), _ratings_table(result))
    results = [result] if isinstance(result, Evaluation) else [result.first, result.second]
    table = results_table(results)
    if isinstance(result, Comparison):
        table.add_section()
        table.add_row(
            "difference",
            "",
            "",
            _estimate(result.win_rate_difference, result.win_rate_difference_ci, "+.1%"),
            _estimate(result.mean_score_difference, result.mean_score_difference_ci, "+.1f"),
        )
    return Group(_heading(results[0].setting), table, *map(_course, results))


def to_csv(result: Result) -> str:
    frame = result.to_frame()
    for column in "agent", "opponents":
        # A spreadsheet would run a name that begins like a formula.
        frame[column] = frame[column].str.replace(r"^(?=\s*[=+\-@])", "'", regex=True)
    return frame.to_csv(index=False, lineterminator="\n")


def _heading(setting: Setting) -> Text:
    kind = "tuning" if setting.tuning else "reserved"
    return Text(
        f"{describe(setting.rules)}, {setting.rules.players} players, {setting.deals:,} {kind} "
        f"deal{'s' * (setting.deals > 1)} (seed {setting.seed}), each from every seat"
    )


def _course(result: Evaluation) -> Text:
    endings = [f"{n.replace('_', ' ')} {share:.1%}" for n, share in result.endings.items() if share]
    return Text(f"{result.agent}: {result.mean_turns:.1f} turns a game; {', '.join(endings)}")


def _cross_table(result: RoundRobin) -> Table:
    table = _table(["win rate against"], result.names)
    for a in result.names:
        cells = (result.results.get((a, b)) for b in result.names)
        rates = (
            f"{cell.win_rate:.1%}\n{100 * cell.win_rate_ci[0]:.1f}-{100 * cell.win_rate_ci[1]:.1f}"
            if cell
            else ""
            for cell in cells
        )
        table.add_row(Text(a), *rates)
    return table


def _ratings_table(result: RoundRobin) -> Table:
    table = _table(["agent"], ["rating (95%)"])
    for name, rating, *interval in result.ratings().itertuples():
        table.add_row(Text(name), _estimate(rating, interval, "+.0f"))
    return table


def _table(labels: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in labels:
        table.add_column(Text(heading), overflow="fold")
    for heading in figures:
        table.add_column(Text(heading), justify="right", overflow="fold")
    return table


def _estimate(value: float, interval: Sequence[float], style: str) -> str:
    return f"{value:{style}} ({interval[0]:{style}}, {interval[1]:{style}})"
