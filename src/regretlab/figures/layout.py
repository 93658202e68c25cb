"""Panels, their margins and the legend. All lengths are in inches.

Margins are reckoned from the text itself: matplotlib's layout engines double the time to draw.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from math import ceil
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator

from regretlab.config.schema import FigureOptions
from regretlab.figures.canvas import Scale, follow_options, plain_numbers
from regretlab.figures.lettering import families_for, set_lettering
from regretlab.figures.maths import as_unicode, formulas_in, rewritten
from regretlab.figures.readings import record_wording, tag
from regretlab.figures.styles import GREY, WIDTHS, Style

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


class _Row(NamedTuple):
    panels: list[Axes]
    height: float


class Page:
    """Blocks of panels, one beneath another. The user's scales and limits apply to the first."""

    def __init__(self, figure: StyledFigure, options: FigureOptions, panels: int) -> None:
        self.figure, self.style, self.options = figure, figure.style, options
        self.line = 1.25 * self.style.font_size / 72
        self.width = width_of(self.style, options, panels)
        self.blocks: list[list[_Row]] = []
        self.titles: dict[Axes, str] = {}
        self.tops: list[Axes] = []  # of the stacks, which are all that print their title

    def add(
        self, titles: Sequence[str], height: float = 2.1, rows_each: int = 1, small: bool = False
    ) -> list[list[Axes]]:
        """For each title, a stack of `rows_each` axes, in as few rows as leave them readable."""
        narrowest = self.style.narrowest * (0.75 if small and not self.style.spare else 1)
        rows = ceil(len(titles) / max(1, int(self.width / narrowest)))
        columns = ceil(len(titles) / rows)
        height = min(height, 0.6 * self.width / columns, self.style.tallest / rows / rows_each)
        return self.add_grid(titles, columns, max(height, 5 * self.line), rows_each)

    def add_grid(
        self, titles: Sequence[str], columns: int, height: float, rows_each: int = 1
    ) -> list[list[Axes]]:
        # About their final size, by which matplotlib chooses the ticks.
        self.figure.set_size_inches(0.75 * self.width / min(columns, len(titles)), height)
        stacks = [[self.figure.add_axes(_WHOLE) for _ in range(rows_each)] for _ in titles]
        self.titles |= {axes: t for t, stack in zip(titles, stacks, strict=True) for axes in stack}
        self.tops += [stack[0] for stack in stacks]
        self.blocks.append(
            [
                _Row([stack[row] for stack in stacks[first : first + columns]], height)
                for first in range(0, len(titles), columns)
                for row in range(rows_each)
            ]
        )
        return stacks

    def finish(
        self, notes: Sequence[str], keys: Sequence[Artist], scale: Scale | None = None
    ) -> None:
        """Add the notes on what is shown, the colour scale and the legend, and place everything."""
        width, line = self.width, self.line
        for axes in (axes for row in self.blocks[0] for axes in row.panels):
            follow_options(axes, self.options)
        for axes, title in self.titles.items():
            record_wording(axes, title)
        note = wrapped(note_of(notes, self.style, self.options), width - line, small=True)
        margins = line * (0.3 + _lines(note))  # all height so far that is not a panel's
        placed: list[tuple[_Row, list[float], float, float]] = []
        for block in self.blocks:
            _drop_repeated_labels([row.panels for row in block])
            lefts, across = self._place_columns(block)
            for row in block:
                for axes in row.panels:
                    title = self.titles[axes] if axes in self.tops else ""
                    axes.set_title(wrapped(title, across + line))
                    axes.set_xlabel(wrapped(axes.get_xlabel(), across + line))
                margins += line * (0.6 + max(_lines(axes.get_title("left")) for axes in row.panels))
                placed.append((row, lefts, across, margins))
                margins += line * (1.4 + max(_lines(axes.get_xlabel()) for axes in row.panels))
        bar_at, label = margins + 1.4 * line, wrapped(scale.label, 0.9 * width) if scale else ""
        margins += line * (2.8 + _lines(label)) if scale else 0
        margins += 0.3 * line + self._add_legend(keys)

        natural = panels = sum(row.height for row, *_ in placed)
        if isinstance(self.options.size, tuple):  # text keeps its size, so panels need some room
            panels = max(self.options.size[1] - margins, 2 * line * len(placed))
        total, depth = margins + panels, 0.0
        self.figure.set_size_inches(width, total)
        for row, lefts, across, above in placed:
            depth += (up := row.height * panels / natural)
            for axes, left in zip(row.panels, lefts, strict=False):
                bottom = 1 - (above + depth) / total
                axes.set_position((left / width, bottom, across / width, up / total))
                _fix_ticks(axes, across)
        if scale is not None:
            bar = self.figure.add_axes((0.2, 1 - (bar_at + depth) / total, 0.6, 0.7 * line / total))
            self.figure.colorbar(scale, bar, orientation="horizontal", label=label)
            plain_numbers(bar.xaxis)
            _fix_ticks(bar, 0.6 * width)
        corner, size = (1 - line / 2 / width, 1 - line / 3 / total), rcParams["legend.fontsize"]
        self.figure.text(*corner, note, ha="right", va="top", fontsize=size, color=GREY)
        set_lettering(self.figure)

    def _place_columns(self, block: list[_Row]) -> tuple[list[float], float]:
        """Their left edges, and their width."""
        columns = len(block[0].panels)
        gutters = [0.0] * columns
        for row in block:
            self.figure.set_size_inches(0.75 * self.width / columns, row.height)
            for column, axes in enumerate(row.panels):
                axes.set_ylabel(wrapped(axes.get_ylabel(), row.height + 1.5 * self.line))
                ticks = max(map(_text_width, _ticks(axes.yaxis).values()), default=0)
                gutter = ticks + self.line * (1.1 + _lines(axes.get_ylabel()))
                gutters[column] = max(gutters[column], gutter)
        width = max((self.width - sum(gutters) - 1.5 * self.line) / columns, self.line)
        return [sum(gutters[: i + 1]) + i * width for i in range(columns)], width

    def _add_legend(self, keys: Sequence[Artist]) -> float:
        """Return the height that it needs."""
        if not keys:
            return 0
        room, em = self.width - self.line, rcParams["legend.fontsize"] / 72
        handle = em * (rcParams["legend.handlelength"] + 0.8 + rcParams["legend.columnspacing"])
        labels = [wrapped(str(key.get_label()), room - handle, small=True) for key in keys]
        widths = [handle + _text_width(label) for label in labels]
        for count in range(len(keys), 0, -1):
            if sum(part.max() for part in np.array_split(widths, count)) <= room + em:
                break
        count = ceil(len(keys) / ceil(len(keys) / count))
        legend = self.figure.legend(
            keys, labels, loc="lower center", ncols=count, borderaxespad=0.1
        )
        for key, handle_drawn, text in zip(keys, legend.legend_handles, legend.texts, strict=True):
            tag(str(key.get_label()), *filter(None, [handle_drawn, text]), role="key")
        heights = [em * (0.5 + 1.1 * _lines(label)) for label in labels]
        return float(em / 2 + max(part.sum() for part in np.array_split(heights, count)))


def width_of(style: Style, options: FigureOptions, panels: int) -> float:
    if options.size is None:
        return style.width if panels == 1 else style.wide
    return options.size[0] if isinstance(options.size, tuple) else WIDTHS[options.size]


def note_of(notes: Sequence[str], style: Style, options: FigureOptions) -> str:
    """The first gives the runs, as a paper's caption would. The others say what is left out."""
    if isinstance(options.note, str):
        return options.note
    if options.note is None:
        return ". ".join(notes[1:] if style.spare else notes)
    return ". ".join(notes) if options.note else ""


def wrapped(text: str, width: float, small: bool = False) -> str:
    if (needed := _text_width(text, small)) <= width:
        return text
    return filled(text, max(1, int(0.94 * len(text) * width / needed)))


def filled(text: str, letters: int) -> str:
    """In lines of at most so many letters, except that a formula is never broken."""
    if not formulas_in(text):
        return fill(text, letters)
    joined = rewritten(text, str, lambda maths: rf"\({maths}\)".replace(" ", "\0"))
    return fill(joined, letters, break_long_words=False, break_on_hyphens=False).replace("\0", " ")


def _drop_repeated_labels(rows: list[list[Axes]]) -> None:
    """An axis goes without the label of the one to its left, or below it."""
    for row in rows:
        for axes, left in pairwise(reversed(row)):
            if axes.get_ylabel() == left.get_ylabel():
                axes.set_ylabel("")
    for row, next_row in pairwise(rows):
        for axes, below in zip(row, next_row, strict=False):
            if axes.get_xlabel() == below.get_xlabel():
                axes.set_xlabel("")


def _text_width(text: str, small: bool = True) -> float:
    """Ticks, the legend and the notes are small."""
    points = float(rcParams["legend.fontsize"] if small else rcParams["font.size"])
    return max(map(_width_in_ems, text.split("\n"))) * points / 72


@lru_cache(maxsize=4096)
def _width_in_ems(line: str) -> float:
    line = as_unicode(line)
    font = FontProperties(family=families_for(line), size=1)
    return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])


def _ticks(axis: Axis) -> dict[float, str]:
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (high - low)
    places = [place for place in axis.get_majorticklocs() if low - slack <= place <= high + slack]
    return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))


def _fix_ticks(axes: Axes, width: float) -> None:
    """At those in view that have room. Left alone, matplotlib also makes some that it hides."""
    ticks = _ticks(axes.xaxis)
    to_share = axes.transScale + axes.transLimits
    at = {x: width * to_share.transform((x, axes.get_ylim()[1]))[0] for x in ticks}
    half = {x: _text_width(f"{label} ") / 2 for x, label in ticks.items()}
    thinned = (list(ticks)[::stride] for stride in range(1, len(ticks)))
    fitting = (x for x in thinned if all(at[b] - at[a] > half[a] + half[b] for a, b in pairwise(x)))
    axes.xaxis.set_major_locator(FixedLocator(next(fitting, list(ticks))))
    axes.yaxis.set_major_locator(FixedLocator(list(_ticks(axes.yaxis))))


def _lines(text: str) -> int:
    return len(text.splitlines())
