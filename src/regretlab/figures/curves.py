"""Means over time."""

from itertools import chain, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from regretlab.figures.canvas import has_log_steps, plain_numbers, step_axis
from regretlab.figures.layout import Page, StyledFigure
from regretlab.figures.lines import Lines
from regretlab.figures.source import CELL, Source, has_log

_ADDED_UP = "regret", "explore_regret", "exploit_regret"
_MOST_COMPARED = 500  # cells whose schedules are all read at once
_OF_EPSILON_GREEDY = "epsilon", "explore_regret"


def _without_repeats(source: Source, cells: pd.DataFrame) -> pd.DataFrame:
    """Problems on which every policy has the same ε share one panel."""
    alike: dict[bytes, list[str]] = {}
    for problem, rows in source.read("curves", cells, ["t", "epsilon"]).groupby(
        "problem", sort=False
    ):
        alike.setdefault(rows[["t", "epsilon"]].to_numpy().tobytes(), []).append(str(problem))
    titles = {
        first: "Every problem" if len(alike) == 1 else f"{first}, and {len(others):,} more"
        for first, *others in alike.values()
        if others
    }
    cells = cells[cells.problem.isin([first for first, *_ in alike.values()])]
    return cells.assign(
        heading=[titles.get(row.problem, row.heading) for row in cells.itertuples()]
    )


class CurveFigure:
    """A panel for each problem and metric."""

    def __init__(self, source: Source, table: str, metrics: list[str], log: bool = False) -> None:
        """`log` puts both axes on a log scale."""
        cells = source.cells
        if metrics[0] in _OF_EPSILON_GREEDY:
            cells = cells[cells.explores]
        some_left_out = len(cells) < len(source.cells)
        if metrics == ["epsilon"] and len(cells) <= _MOST_COMPARED:
            cells = _without_repeats(source, cells)
        self.source, self.metrics, self.log = source, metrics, log
        self.lines = Lines(source, cells, table, metrics)
        self.data, self.notes = self.lines.data, self.lines.notes
        if some_left_out:
            self.notes.append("ε-greedy policies only")
        if has_log(cells) and metrics == ["reward"]:
            self.notes.append(
                "Steps are counted rows; bands leave out the log's own sampling error"
            )
        if "unstopped" in cells and metrics[0] in ("reward", "optimal"):
            self.notes.append("Each step counts only the runs that have not yet stopped")

    def paint(self, figure: StyledFigure) -> None:
        titles, rows = self.lines.choice.titles, len(self.metrics)
        panels = list(product(titles, self.metrics))
        page = Page(figure, self.source.options, len(panels))
        if len(panels) * figure.style.narrowest <= page.width:
            stacks = page.add([title for title, _ in panels])
        else:
            stacks = page.add(titles, 2.1 if rows == 1 else 1.5, rows)
        for axes, (title, metric) in zip(chain(*stacks), panels, strict=True):
            self.paint_panel(axes, title, metric)
        page.finish(self.notes, self.lines.keys, self.lines.scale)

    def paint_panel(self, axes: Axes, title: str, metric: str) -> None:
        source, horizon = self.source, self.lines.horizon_of(title)
        if metric in _ADDED_UP and not source.options.xscale:
            step_axis(source, axes, horizon, self.log)
        else:
            step_axis(source, axes, horizon, has_log_steps(source, horizon))
        self.lines.draw(axes, title, metric)
        values = self.lines.peers(title, metric)
        if self.log and values.max() > 0:
            axes.set_yscale("log", nonpositive="mask")
            axes.set_ylim(values[values > 0].min() / 1.5, 1.5 * values.max())
        elif metric == "regret":
            axes.set_ylim(0, self._highest_regret(title))
        elif metric in ("optimal", "epsilon"):
            axes.set_ylim(-0.02, 1.02)
        plain_numbers(axes.yaxis)
        if metric == "optimal":
            axes.yaxis.set_major_formatter(PercentFormatter(1))

    def _highest_regret(self, title: str) -> float:
        lines, choice = self.lines, self.lines.choice
        means = lines.peers(title, "regret")
        highest = 1.08 * np.fmax(means.max(), lines.peers(title, "regret_high").max())
        if choice.grey.any():  # the others would lie flat beneath them
            named = lines.data.loc[means.index].merge(choice.lines.loc[~choice.grey, CELL])
            highest = min(highest, 2 * named.regret.max() or highest)
        return float(highest or 1)
