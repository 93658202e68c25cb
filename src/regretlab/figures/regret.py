"""Regret over time, and each policy's beside its own bounds."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regretlab.figures.canvas import plain_numbers, step_axis
from regretlab.figures.choosing import bounded_cells
from regretlab.figures.curves import CurveFigure
from regretlab.figures.layout import Page, StyledFigure
from regretlab.figures.readings import record, tag
from regretlab.figures.source import CELL, Source
from regretlab.figures.styles import GREY
from regretlab.lanes.primitives import Reals

_DASHES = {"lower": ":", "upper": "--", "slope": "-."}
_KEYS = {"lower": "lower bound", "upper": "upper bound", "slope": "Lai–Robbins slope"}


class RegretFigure:
    """A bound shares its panel with no other policy, whose curve would seem to break it."""

    def __init__(self, source: Source) -> None:
        self.source, self.curves = source, CurveFigure(source, "curves", ["regret"])
        self.lines, self.notes = self.curves.lines, self.curves.notes
        choice = self.lines.choice
        cells = bounded_cells(source, choice)
        if 0 < len(cells) < len(choice.lines.drop_duplicates(CELL)):
            self.notes.append("Bounds for named lines only")
        bounds = source.read("bounds", cells, ["bound", "side", "t", "value"]).dropna()
        bounds = bounds.rename(columns={"value": "regret"})
        horizons = bounds.groupby(CELL).t.transform("max")
        bounds = bounds[(bounds.side != "slope") | (bounds.t >= horizons**0.5)]
        self.bounds: dict[tuple[str, str], list[tuple[str, Reals]]] = {}  # of a cell, with sides
        points = bounds[["t", "regret"]].to_numpy(float)
        groups: dict[Any, Any] = bounds.groupby([*CELL, "side", "bound"], sort=False).indices
        for (problem, policy, side, _), rows in sorted(groups.items(), key=lambda g: g[1][0]):
            self.bounds.setdefault((problem, policy), []).append((side, points[rows].T))
        self.bounded = cells.merge(bounds[CELL].drop_duplicates())
        if source.options.bounds and self.bounded.empty:
            self.notes.append("No bound applies")
        self.data = pd.concat([self.lines.data, bounds], ignore_index=True)

    @property
    def keys(self) -> list[Line2D]:
        drawn = {side for own in self.bounds.values() for side, _ in own}
        sides = (side for side in _KEYS if side in drawn)
        return [*self.lines.keys, *(Line2D([], [], label=_KEYS[s], **_look(s)) for s in sides)]

    def paint(self, figure: StyledFigure) -> None:
        choice, titles = self.lines.choice, self.lines.choice.titles
        alone = len(choice.lines) == len(titles)  # then a second panel would repeat the first
        page = Page(figure, self.source.options, max(len(titles), len(self.bounded)))
        for title, (axes,) in zip(titles, page.add(titles), strict=True):
            own = self.bounded[self.bounded.title == title]
            if alone and len(own):
                self._paint_bounded(axes, own)
            else:
                self.curves.paint_panel(axes, title, "regret")
        if len(self.bounded) and not alone:
            cells = self.bounded
            names = cells.policy if len(titles) == 1 else cells.problem + ": " + cells.policy
            for i, (axes,) in enumerate(page.add(list(names), 1.2, small=True)):
                self._paint_bounded(axes, cells[i : i + 1])
        page.finish(self.notes, self.keys, self.lines.scale)

    def paint_panel(self, axes: Axes, title: str) -> None:
        """All in one panel, where each bound takes its policy's colour."""
        self.curves.paint_panel(axes, title, "regret")
        curves = self.lines.curves(self.bounded, "regret")
        for cell in self.bounded.itertuples():
            bounds = self.bounds[cell.problem, cell.policy]
            _draw_bounds(axes, bounds, curves[cell.line], self.lines.look(cell.line)["color"])

    def _paint_bounded(self, axes: Axes, cell: pd.DataFrame) -> None:
        """Against ln t where there is a slope to compare with, and otherwise on log axes."""
        row, curves = cell.iloc[0], self.lines.curves(cell, "regret")
        bounds, regret = self.bounds[row.problem, row.policy], curves[row.line][1]
        step_axis(self.source, axes, int(row.horizon), log=True)
        axes.set_ylabel(self.source.label("regret"))
        self.lines.draw_named(axes, curves)
        _draw_bounds(axes, bounds, curves[row.line], GREY)
        measured, most = regret[regret > 0], np.nanmax(regret)
        highest = max([most, *(values.max() for side, (_, values) in bounds if side == "upper")])
        if any(side == "slope" for side, _ in bounds) or not len(measured):
            axes.set_ylim(0, 1.1 * min(highest, 6 * most) or 1)
        else:
            axes.set_yscale("log", nonpositive="mask")
            axes.set_ylim(measured.min() / 3, 1.5 * highest)
        plain_numbers(axes.yaxis)


def _draw_bounds(axes: Axes, bounds: list[tuple[str, Reals]], curve: Reals, colour: str) -> None:
    steps, regret, *_ = curve
    for side, (t, values) in bounds:
        if side == "slope":  # the theorem gives no height, so it goes just beneath the curve
            room = np.interp(t, steps, regret) - values
            values = values + np.nanmin(room) - 0.05 * np.nanmax(regret)
        else:
            record(axes, _KEYS[side], t, values)
        tag(_KEYS[side], *axes.plot(t, values, **_look(side, colour)))


def _look(side: str, colour: str = GREY) -> dict[str, Any]:
    return {"linestyle": _DASHES[side], "color": colour, "linewidth": 0.9, "zorder": 1.9}
