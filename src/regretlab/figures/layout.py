"""Panels, their margins and the legend. All lengths are in inches.

Margins are reckoned from the text itself: matplotlib's layout engines double the time to draw.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator

from regretlab.figures.canvas import Scale, plain_numbers
from regretlab.figures.styles import GREY, Style

_WHOLE = 0, 0, 1, 1


class StyledFigure(Figure):
    """It keeps its style whenever it is drawn or saved, with no change to anyone's rcParams."""

    def __init__(self, style: Style, **options: Any) -> None:
        super().__init__(**options)
        self.set_layout_engine("none")  # whatever the user's rcParams say
        self.style = style

    def draw(self, renderer: Any) -> None:
        with rc_context(self.style.theme):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context(self.style.theme):
            super().savefig(*arguments, **options)


class Page:
    """For each title, a stack of `rows_each` axes. Unless `abreast` is given, they are fitted."""

    def __init__(
        self,
        figure: StyledFigure,
        titles: Iterable[str],
        height: float = 2.6,
        rows_each: int = 1,
        abreast: int | None = None,
    ) -> None:
        self.figure, self.style, self.titles = figure, figure.style, list(titles)
        self.line = 1.25 * self.style.font_size / 72
        count, most = len(self.titles), self.style.most_abreast
        if abreast is None:
            roomy, tight = (ceil(count / each) * rows_each for each in (most - 1, most))
            abreast = most if roomy > max(self.style.most_rows, tight) else most - 1
            height *= self.style.shrink * (0.7 if abreast == most else 1)
            rows = ceil(count / abreast) * rows_each
            height = min(max(height, 6.5 * self.line), self.style.tallest / rows)
        self.columns, self.height = min(count, abreast), height
        # About their final size, by which matplotlib chooses the ticks.
        figure.set_size_inches(0.75 * self.style.width / self.columns, self.height)
        self.stacks = [[figure.add_axes(_WHOLE) for _ in range(rows_each)] for _ in self.titles]
        self.rows = [
            [stack[row] for stack in self.stacks[first : first + self.columns]]
            for first in range(0, count, self.columns)
            for row in range(rows_each)
        ]

    def finish(
        self, notes: Sequence[str], keys: Sequence[Artist], scale: Scale | None = None
    ) -> None:
        """Add the notes on what is shown, the colour scale and the legend, and place everything."""
        width, line = self.style.width, self.line
        self._drop_repeated_labels()
        lefts, panel_width = self._place_columns()
        note = wrapped(". ".join(notes), width - line, small=True)
        depth = line * (0.6 + _lines(note))  # from the top
        boxes: list[tuple[Axes, float, float, float, float]] = []

        titles = {stack[0]: title for stack, title in zip(self.stacks, self.titles, strict=True)}
        for row in self.rows:
            for axes in row:
                axes.set_title(wrapped(titles.get(axes, ""), panel_width + line))
                axes.set_xlabel(wrapped(axes.get_xlabel(), panel_width + line))
            depth += line * (0.6 + max(_lines(axes.get_title("left")) for axes in row))
            depth += self.height
            boxes += [
                (axes, left, depth, panel_width, self.height)
                for axes, left in zip(row, lefts, strict=False)
            ]
            depth += line * (1.4 + max(_lines(axes.get_xlabel()) for axes in row))
        if scale is not None:
            bar = self.figure.add_axes(_WHOLE)
            label = wrapped(scale.label, 0.9 * width)
            self.figure.colorbar(scale, bar, orientation="horizontal", label=label)
            plain_numbers(bar.xaxis)
            boxes.append((bar, 0.2 * width, depth + 1.4 * line, 0.6 * width, 0.7 * line))
            depth += line * (2.8 + _lines(label))

        total = depth + 0.3 * line + self._add_legend(keys)
        self.figure.set_size_inches(width, total)
        for axes, left, bottom, across, up in boxes:
            axes.set_position((left / width, 1 - bottom / total, across / width, up / total))
            _thin_crowded_ticks(axes, across)
        corner, size = (1 - line / 2 / width, 1 - line / 3 / total), rcParams["legend.fontsize"]
        self.figure.text(*corner, note, ha="right", va="top", fontsize=size, color=GREY)

    def _drop_repeated_labels(self) -> None:
        """An axis goes without the label of the one to its left, or below it."""
        for row in self.rows:
            for axes, left in pairwise(reversed(row)):
                if axes.get_ylabel() == left.get_ylabel():
                    axes.set_ylabel("")
        for row, next_row in pairwise(self.rows):
            for axes, below in zip(row, next_row, strict=False):
                if axes.get_xlabel() == below.get_xlabel():
                    axes.set_xlabel("")

    def _place_columns(self) -> tuple[list[float], float]:
        """Their left edges, and their width."""
        gutters = [0.0] * self.columns
        for row in self.rows:
            for column, axes in enumerate(row):
                axes.set_ylabel(wrapped(axes.get_ylabel(), self.height + 1.5 * self.line))
                ticks = max(map(_text_width, _ticks(axes.yaxis).values()), default=0)
                gutter = ticks + self.line * (1.1 + _lines(axes.get_ylabel()))
                gutters[column] = max(gutters[column], gutter)
        width = (self.style.width - sum(gutters) - 1.5 * self.line) / self.columns
        return [sum(gutters[: i + 1]) + i * width for i in range(self.columns)], width

    def _add_legend(self, keys: Sequence[Artist]) -> float:
        """Return the height that it needs."""
        if not keys:
            return 0
        room, em = self.style.width - self.line, rcParams["legend.fontsize"] / 72
        handle = em * (rcParams["legend.handlelength"] + 0.8 + rcParams["legend.columnspacing"])
        labels = [wrapped(str(key.get_label()), room - handle, small=True) for key in keys]
        widths = [handle + _text_width(label) for label in labels]
        for count in range(len(keys), 0, -1):
            if sum(part.max() for part in np.array_split(widths, count)) <= room + em:
                break
        count = ceil(len(keys) / ceil(len(keys) / count))
        self.figure.legend(keys, labels, loc="lower center", ncols=count, borderaxespad=0.1)
        heights = [em * (0.5 + 1.1 * _lines(label)) for label in labels]
        return float(em / 2 + max(part.sum() for part in np.array_split(heights, count)))


def wrapped(text: str, width: float, small: bool = False) -> str:
    needed = _text_width(text, small)
    return text if needed <= width else fill(text, max(1, int(0.94 * len(text) * width / needed)))


def _text_width(text: str, small: bool = True) -> float:
    """Ticks, the legend and the notes are small."""
    points = float(rcParams["legend.fontsize"] if small else rcParams["font.size"])
    return max(map(_width_in_ems, text.split("\n"))) * points / 72


@lru_cache(maxsize=4096)
def _width_in_ems(line: str) -> float:
    font = FontProperties(family=["DejaVu Sans"], size=1)
    return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])


def _ticks(axis: Axis) -> dict[float, str]:
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (high - low)
    places = [place for place in axis.get_majorticklocs() if low - slack <= place <= high + slack]
    return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))


def _thin_crowded_ticks(axes: Axes, width: float) -> None:
    ticks = _ticks(axes.xaxis)
    to_share = axes.transScale + axes.transLimits
    at = {x: width * to_share.transform((x, axes.get_ylim()[1]))[0] for x in ticks}
    half = {x: _text_width(f"{label} ") / 2 for x, label in ticks.items()}
    for stride in range(1, len(ticks)):
        kept = list(ticks)[::stride]
        if all(at[b] - at[a] > half[a] + half[b] for a, b in pairwise(kept)):
            if stride > 1:
                axes.xaxis.set_major_locator(FixedLocator(kept))
            return


def _lines(text: str) -> int:
    return len(text.splitlines())
