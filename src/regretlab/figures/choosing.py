"""Which cells a figure shows, and how it tells them apart, so that any number stay readable."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from regretlab.figures.source import Source, symbol
from regretlab.figures.styles import STYLES

LOOKS = 10  # so many lines can each have a look and a name of their own
MOST_PANELS = {"screen": 12, "paper": 6}
_MOST_LARGE_PANELS = {"screen": 6, "paper": 4}
PLURAL = {"problem": "problems", "policy": "policies"}
_MOST_BOUNDED = 12
_NAMED_IN_A_CROWD, _FEWEST_ON_A_SCALE = 6, 4
_MOST_LINES_IN_A_PANEL, _MOST_LINES = 100, 300
_UNLIKE_THE_SCALE_FIRST = 3, 6, 1, 4, 7, 9, 0, 5, 8, 2  # places in the palette

Item = TypeVar("Item")


@dataclass(frozen=True)
class Choice:
    """`lines` has a row for each line: the columns of its cell, and these.

    title: its panel's. line: its name. scaled: whether its colour gives its `value`.
    A line that is neither scaled nor among `looks` is grey.
    """

    lines: pd.DataFrame
    looks: dict[str, int]  # of each line in the legend, its place in the palette
    small: bool  # whether the panels are
    remarks: list[str]  # such as what is left out

    @property
    def titles(self) -> list[str]:
        return list(self.lines.title.unique())

    @property
    def grey(self) -> pd.Series:
        return ~self.lines.scaled & ~self.lines.line.isin(self.looks)

    @property
    def named(self) -> pd.DataFrame:
        return self.lines[self.lines.line.isin(self.looks)]


def choose(source: Source, cells: pd.DataFrame) -> Choice:
    """A panel for each problem with a line for each policy, or the reverse if that shows more."""
    if runs_across_problems(source, cells):
        kind = "problem"
        lines = cells.assign(title=cells.policy, line=cells.problem, family=cells.panel)
        lines["place"] = pd.factorize(lines.line)[0]
    else:
        kind = "policy"
        lines = cells.assign(title=cells.heading, line=cells.policy, family=cells.series)
    kin = lines.groupby("family").line.transform("nunique")
    lines["scaled"] = (lines.line.nunique() > LOOKS) & (kin >= _FEWEST_ON_A_SCALE)

    lines, subject = _a_panel_for_each_family(lines)
    lines = fitting_panels(source, lines)
    looks, remarks = name_lines(lines[~lines.scaled], kind)
    if lines.scaled.any():
        looks = dict(zip(looks, _UNLIKE_THE_SCALE_FIRST, strict=False))
    room = min(_MOST_LINES_IN_A_PANEL, _MOST_LINES // lines.title.nunique())
    crowd = lines[~lines.line.isin(looks)].sort_values("value", kind="stable")
    kept = [row for rows in crowd.groupby("title").groups.values() for row in evenly(rows, room)]
    lines = lines[lines.line.isin(looks) | lines.index.isin(kept)]
    small = lines.title.nunique() > _MOST_LARGE_PANELS[source.style]
    return Choice(lines, looks, small, [*subject, *left_out(lines, cells), *remarks])


def fitting_panels(source: Source, cells: pd.DataFrame) -> pd.DataFrame:
    """Those of every `title` or, if some must go anyway, of few enough for large panels."""
    titles = cells.title.unique()
    if len(titles) <= MOST_PANELS[source.style]:
        return cells
    return cells[cells.title.isin(evenly(titles, _MOST_LARGE_PANELS[source.style]))]


def runs_across_problems(source: Source, cells: pd.DataFrame) -> bool:
    most, policies = MOST_PANELS[source.style], cells.policy.nunique()
    return bool(cells.problem.nunique() > most >= policies) and not source.options.colours


def bounded_cells(source: Source, choice: Choice) -> pd.DataFrame:
    """Those whose bounds the regret figure draws. Each takes a panel, so by default only a few."""
    wanted = source.options.bounds
    if wanted is None:
        wanted = not STYLES[source.style].spare and len(choice.named) <= _MOST_BOUNDED
    return choice.named.drop_duplicates(list(PLURAL)) if wanted else choice.named[:0]


def name_lines(lines: pd.DataFrame, kind: str) -> tuple[dict[str, int], list[str]]:
    """Looks for all the lines, or for a few of a crowd, and then a remark on which."""
    places, remarks = dict(zip(lines.line, lines.place, strict=True)), []
    if len(places) > LOOKS:
        standing = lines.groupby("title").loss.rank().groupby(lines.line, sort=False).mean()
        order = list(standing.sort_values(kind="stable").index)
        if kind == "policy":
            named, which = order[:_NAMED_IN_A_CROWD], "with the best mean rank"
        else:
            named, which = evenly(order, _NAMED_IN_A_CROWD), "from best to worst"
        places = {name: places[name] for name in named}
        remarks = [f"Named: {len(named)} {PLURAL[kind]} {which}; the others are grey"]
    return _distinct(places), remarks


def left_out(shown: pd.DataFrame, cells: pd.DataFrame) -> list[str]:
    counts = [
        f"{shown[kind].nunique():,} of {cells[kind].nunique():,} {plural}"
        for kind, plural in PLURAL.items()
        if shown[kind].nunique() < cells[kind].nunique()
    ]
    drawn = len(shown.drop_duplicates(list(PLURAL)))
    if drawn < shown.problem.nunique() * shown.policy.nunique():
        counts = [f"{drawn:,} of {len(cells):,} cells"]
    return [f"Shown: {' and '.join(counts)}, evenly spaced"] if counts else []


def evenly(items: Iterable[Item], most: int) -> list[Item]:
    """All of them, or so many at equal distances from the first to the last."""
    listed = list(items)
    picks = np.linspace(0, len(listed) - 1, min(most, len(listed)))
    return [listed[round(pick)] for pick in picks]


def _a_panel_for_each_family(lines: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Two sweeps on one colour scale could not be told apart. Other lines are in every panel.

    A title that all panels would share is returned as a remark instead.
    """
    if not lines.scaled.any():
        return lines, []
    families = lines[lines.scaled].groupby("family", sort=False).parameter.first()
    if len(families) < 2:
        return lines, []
    several = families.nunique() > 1
    names = {
        name: f"{name}, by {symbol(key)}" if several else name for name, key in families.items()
    }
    others = lines[~lines.scaled].merge(pd.Series(families.index, name="host"), how="cross")
    lines = pd.concat([lines[lines.scaled].assign(host=lines.family), others], ignore_index=True)
    if lines.title.nunique() == 1:
        return lines.assign(title=lines.host.map(names)), [lines.title[0]]
    return lines.assign(title=lines.title + " · " + lines.host.map(names)), []


def _distinct(places: dict[str, int]) -> dict[str, int]:
    """Each keeps its place in the palette, unless another of these has come round to it."""
    owners = {place % LOOKS: name for name, place in sorted(places.items(), key=lambda p: -p[1])}
    free = (place for place in range(LOOKS) if place not in owners)
    kept = {name: place for place, name in owners.items()}
    return {name: kept[name] if name in kept else next(free) for name in places}
