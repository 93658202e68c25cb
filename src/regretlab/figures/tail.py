"""The chance that a run's final regret exceeds each level, on log axes."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from regretlab.figures.canvas import plain_numbers
from regretlab.figures.choosing import choose
from regretlab.figures.layout import Page, StyledFigure
from regretlab.figures.readings import record, tag
from regretlab.figures.source import CELL, INTERVAL, Source, runs_and_scouts
from regretlab.figures.styles import PALE, STYLES

_MOST_DECADES = 5  # of regret; with drawn means, some runs lose next to nothing
_NEARLY_ALL = 0.99
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class TailFigure:
    def __init__(self, source: Source) -> None:
        self.source, self.style, self.choice = (
            source,
            STYLES[source.style],
            choose(source, source.cells),
        )
        lines, named = self.choice.lines, self.choice.named
        rows = source.read("tail", lines, ["regret", *(f"chance{end}" for end in INTERVAL)])
        banded = rows.set_index(CELL).index.isin(named.set_index(CELL).index)
        rows.loc[~banded, ["chance_low", "chance_high"]] = float("nan")
        # A line starts at the last level that nearly all runs pass.
        self.data = rows[~(rows.groupby(CELL, sort=False).chance.shift(-1) > _NEARLY_ALL)]
        bands = ", with 95% bands" + (" on named lines" if len(named) < len(lines) else "")
        self.notes = [f"From {runs_and_scouts(lines)}{bands if len(named) else ''}"]
        self.notes += self.choice.remarks

    @property
    def keys(self) -> list[Line2D]:
        looks = self.choice.looks.items()
        return [
            Line2D([], [], label=name, **self.source.look(name, place)) for name, place in looks
        ]

    def paint(self, figure: StyledFigure) -> None:
        titles = self.choice.titles
        page = Page(figure, self.source.options, len(titles))
        for title, (axes,) in zip(titles, page.add(titles), strict=True):
            self.paint_panel(axes, title)
        page.finish(self.notes, self.keys)

    def paint_panel(self, axes: Axes, title: str) -> None:
        lines = self.choice.lines
        rows = self.data.merge(lines.loc[lines.title == title, [*CELL, "line"]])
        right = 1.3 * rows.regret.max() or 1
        left = max(rows.regret[rows.regret > 0].min() / 1.3, right / 10**_MOST_DECADES)
        left = min(right / 10, left)  # in this order, since with no regret at all it is NaN
        bottom = min(0.1, self.data.chance[self.data.chance > 0].min() / 2)
        for name, line in rows.groupby("line", sort=False):
            self._draw_line(axes, str(name), line, left, bottom)
        axes.set(xscale="log", yscale="log", xlim=(left, right), ylim=(bottom, 1.5))
        axes.set(xlabel=self.source.final_label(), ylabel="Chance of more regret")
        plain_numbers(axes.xaxis)
        axes.yaxis.set_major_formatter(FuncFormatter(_power_of_ten))
        axes.minorticks_off()

    def _draw_line(
        self, axes: Axes, name: str, line: pd.DataFrame, left: float, bottom: float
    ) -> None:
        # A log axis has no 0, so such points go just beyond its edge.
        x = line.regret.to_numpy().clip(min=left / 2)
        y, low, high = (line[f"chance{end}"].to_numpy().clip(min=bottom / 2) for end in INTERVAL)
        record(axes, name, line.regret, *(line[f"chance{end}"] for end in INTERVAL), most=60)
        if name not in self.choice.looks:
            axes.plot(x, y, color=PALE, linewidth=0.8 * self.style.shrink, zorder=0.9)
            return
        look = self.source.look(name, self.choice.looks[name])
        offset = list(self.choice.looks).index(name) / len(self.choice.looks)
        tag(name, *axes.plot(x, y, markevery=(0.3 * offset, 0.3), **look))
        tag(name, axes.fill_between(x, low, high, color=look["color"], alpha=0.2, linewidth=0))


def _power_of_ten(chance: float, _: int | None) -> str:
    exponent = round(math.log10(chance))
    return "10" + str(exponent).translate(_SUPERSCRIPTS) if exponent < -2 else f"{chance:g}"
