"""A report's table and its notes, as Markdown, LaTeX, CSV or JSON. Names stay text in each."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

import rummikub_env as rk
from agents.arena.figures import ENDS, Setting, with_interval
from agents.arena.scorecards import OVERALL
from agents.support.tables import to_csv
from rummikub_env.support.checks import printable

Line = dict[str, Any]
Style = Callable[[list[float], str], str]
FORMATS = ("markdown", "latex", "csv", "json")
DIFFERENCE, EXPLOITABILITY = "difference", "exploitability"
_MARK = "†"
_LATEX = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", '"': "''", _MARK: r"$^\dagger$"},
    **{letter: f"${letter}$" for letter in "<>|"},
    **{letter: f"{{{letter}}}" for letter in "[]*`"},  # A row's end would take the first three.
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "ł": r"\l{}"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def measure_of(task: rk.Task) -> str:
    return Setting(task.rules, task.deals, 0, False, task).measure


@dataclass(frozen=True, repr=False)
class Standings:
    """A line for each method. Differences are to the reference that is called `against`."""

    task: rk.Task
    lines: Sequence[Line]
    against: str | None

    def to_frame(self) -> pd.DataFrame:
        """Every line with every column. What a line lacks is NaN."""
        about = ["name", "reference", "task", "measure", "reads", "seeds", "steps"]
        figures = [name + end for name in self._figures for end in ENDS]
        last = ["against", "seeds_exploited", "standard", "departures", "command"]
        shared = {"task": self.task.name, "measure": measure_of(self.task), "against": self.against}
        lines = [shared | line | {"standard": not line["departures"]} for line in self.lines]
        return pd.DataFrame(lines, columns=[*about, *figures, *last])

    def to_csv(self) -> str:
        return to_csv(self.to_frame().to_dict("records"))

    def to_json(self) -> str:
        rows = json.loads(self.to_frame().to_json(orient="records"))  # It makes null of NaN.
        return json.dumps({"caption": self.caption, "rows": rows, "notes": self.notes}) + "\n"

    def to_markdown(self, caption: bool = True) -> str:
        heading, *rows = ([*map(_markdown, row)] for row in self._cells(with_interval))
        table = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
        table.insert(1, "|---" * len(heading) + "|")
        notes = [f"- {_markdown(note)}" for note in self.notes]
        parts = [_markdown(self.caption) * caption, "\n".join(table), "\n".join(notes)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_latex(self) -> str:
        """A floating table, which needs the packages booktabs and graphicx."""
        heading, *rows = (" & ".join(row) + r" \\" for row in self._cells(_with_margin, _latex))
        if 0 < (theirs := sum(line["reference"] for line in self.lines)) < len(rows):
            rows.insert(theirs, r"\midrule")
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
                rf"\caption{{{_latex(' '.join([self.caption, *self.notes]))}}}",
                r"\smallskip",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",  # only shrinks
                rf"\begin{{tabular}}{{@{{}}llr{'r' * len(self._shown)}@{{}}}}",
                *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
                *(r"\end{tabular}}", r"\end{table}", ""),
            ]
        )

    __repr__ = _repr_markdown_ = to_markdown

    @property
    def caption(self) -> str:
        unit = "win rate in percent" if measure_of(self.task) == "win_rate" else "points a game"
        caption = f"{self.task.name}: {unit}, on the reserved deals. Means across seeds, with 95% "
        caption += "intervals by Student's t."
        if DIFFERENCE in self._shown:
            caption += f" The difference is overall, to {self.against}, with Welch's interval."
        if EXPLOITABILITY in self._shown:
            caption += " Exploitability is the result of the best attacker that was found."
        return caption

    @property
    def notes(self) -> list[str]:
        """What the differences show, and what to beware of in a row."""
        groups: dict[str, list[str]] = {}
        for line in self.lines:
            for remark in self._remarks(line):
                groups.setdefault(remark, []).append(line["name"])
        return [f"{remark}: {', '.join(names)}." for remark, names in groups.items()]

    def _remarks(self, line: Line) -> Iterator[str]:
        low, high = (line.get(DIFFERENCE + end, math.nan) for end in ENDS[1:])
        if low > 0 or high < 0:
            yield f"{'Ahead of' if low > 0 else 'Behind'} {self.against} by more than the interval"
        elif pd.notna(low):
            yield f"Not told apart from {self.against}"
        if line.get("seeds") == 1:
            yield "One seed gives no interval, to a row or to a difference from it"
        elif line.get("seeds") and OVERALL in line and pd.isna(line[f"{OVERALL}_low"]):
            yield "Seeds that agree exactly give no interval"
        if 0 < (exploited := line.get("seeds_exploited", 0)) < line.get("seeds", 0):
            yield f"Exploitability is of {exploited} of the seeds"
        if line["departures"]:
            yield f"{_MARK} Not standard, since {line['departures']}"

    @property
    def _figures(self) -> list[str]:
        return [*self.task.opponents, OVERALL, DIFFERENCE, EXPLOITABILITY]

    @property
    def _shown(self) -> list[str]:
        return [name for name in self._figures if any(name in line for line in self.lines)]

    def _cells(self, style: Style, text: Callable[[str], str] = str) -> Iterator[list[str]]:
        headings = [n if n in self.task.opponents else n.capitalize() for n in self._shown]
        yield [*map(text, ["Agent", "Reads", "Seeds", *headings])]
        for line in self.lines:
            name = line["name"] + f" {_MARK}" * bool(line["departures"])
            about = map(text, [name, line.get("reads", ""), str(line.get("seeds", ""))])
            yield [*about, *(self._cell(line, name, style) for name in self._shown)]

    def _cell(self, line: Line, name: str, style: Style) -> str:
        is_rate = measure_of(self.task) == "win_rate"
        figures = [line.get(name + end) for end in ENDS]
        scaled = [figure * (100 if is_rate else 1) for figure in figures if pd.notna(figure)]
        return style(scaled, ".1f" if is_rate and name != DIFFERENCE else "+.1f") if scaled else ""


def _with_margin(figures: list[float], digits: str) -> str:
    """In LaTeX, with a margin in place of the two ends, so that the table fits a page."""
    mean, *ends = figures
    margin = rf"{{\scriptstyle\pm{max(abs(end - mean) for end in ends):.1f}}}" if ends else ""
    return f"${mean:{digits}}{margin}$"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    """In ASCII. A letter that LaTeX's own fonts lack is written as its code point."""
    letters = map(_latex_letter, unicodedata.normalize("NFC", printable(text)))
    return re.sub("-(?=-)", "-{}", "".join(letters))


def _latex_letter(letter: str) -> str:
    if letter in _LATEX or letter.isascii():
        return _LATEX.get(letter, letter)
    base, accents = (parts := unicodedata.normalize("NFD", letter))[0], parts[1:]
    if base.isascii() and base.isalpha() and (accent := _ACCENTS.get(accents)):
        return f"\\{accent}{{{base}}}"
    return f"(U+{ord(letter):04X})"
