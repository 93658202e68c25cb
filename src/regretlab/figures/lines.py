"""A line over time for each chosen cell: its data, and its drawing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike, NDArray

from regretlab.figures.canvas import Scale, has_log_steps
from regretlab.figures.choosing import choose, evenly
from regretlab.figures.readings import record, tag
from regretlab.figures.smoothing import is_rough, smoothed
from regretlab.figures.source import CELL, INTERVAL, Source, run_counts
from regretlab.figures.styles import PALE, STYLES
from regretlab.lanes.primitives import Reals

_STEPS_IN_A_CROWD, _READINGS_IN_A_CROWD = 250, 25
_ABOVE_ALL_LINES: dict[str, Any] = {"zorder": 3, "ms": 4.6, "mec": "white", "mew": 0.4}


class Lines:
    """The `metrics` of a table, for as many of the cells as a figure can show."""

    def __init__(
        self, source: Source, cells: pd.DataFrame, table: str, metrics: Sequence[str]
    ) -> None:
        self.source, self.style, self.choice = source, STYLES[source.style], choose(source, cells)
        self.exact, self.of_regret = metrics == ["epsilon"], "regret" in metrics[0]
        bands = [] if self.exact else [each + end for each in metrics for end in INTERVAL[1:]]
        rows = source.read(table, self.choice.lines, ["t", *metrics, *bands])
        smooth = source.options.smooth
        if smooth is None:
            smooth = metrics[0] in ("reward", "optimal") and is_rough(rows, metrics[0])
        if smooth:
            rows = smoothed(rows, metrics[0], source.batch, has_log_steps(source, source.horizon))

        # Only a named line has a band and, in a large panel, every step.
        named = rows.set_index(CELL).index.isin(self.choice.named.set_index(CELL).index)
        rows.loc[~named, bands] = np.nan
        self.fewer_steps = _fewer(rows.t.unique())
        self.data = rows[(named & (not self.choice.small)) | rows.t.isin(self.fewer_steps)]
        self.thinned = len(self.data) < len(rows)

        scaled = self.choice.lines[self.choice.lines.scaled]
        self.scale = Scale(scaled.value, source.sweep_label(scaled)) if len(scaled) else None
        if self.scale is not None:
            self.data = self.data.merge(scaled[[*CELL, "parameter", "value"]], how="left")
        self._rows: dict[Any, Any] = self.data.groupby(CELL, sort=False).indices

    @property
    def notes(self) -> list[str]:
        lines, named = self.choice.lines, self.choice.named
        what = "Exact values" if self.exact else f"Means of {run_counts(lines)}"
        if self.of_regret:
            what = self.source.scouted_means(lines)
        if len(named) and not self.exact:
            what += ", with 95% bands" + (" on named lines" if len(named) < len(lines) else "")
        if self.thinned:
            which = "; others" if len(named) and not self.choice.small else ","
            what += f"{which} at {len(self.fewer_steps)} of the steps"
        if "last_t" not in self.data:
            return [what, *self.choice.remarks]
        longest = (self.data.last_t - self.data.first_t).max() + 1
        return [what, f"Averaged over windows of up to {longest:,} steps", *self.choice.remarks]

    @property
    def keys(self) -> list[Line2D]:
        return [Line2D([], [], label=name, **self.look(name)) for name in self.choice.looks]

    def look(self, name: str) -> dict[str, Any]:
        return self.source.look(name, self.choice.looks[name])

    def horizon_of(self, title: str) -> int:
        return int(self.choice.lines.horizon[self.choice.lines.title == title].max())

    def peers(self, title: str, column: str) -> pd.Series:
        """What the panel's axis is to fit: all panels of its problems, so that they compare."""
        lines = self.choice.lines
        problems = set(lines.problem[lines.title == title])
        rows = [each for (problem, _), each in self._rows.items() if problem in problems]
        return self.data[column].take(np.concatenate(rows))

    def curves(self, cells: pd.DataFrame, metric: str) -> dict[str, Reals]:
        """For each of these cells' lines: its steps, its means, and the edges of any band."""
        columns = ["t", *(metric + end for end in INTERVAL)]
        values = np.array([self.data[each] for each in columns if each in self.data], float)
        names = dict(zip(zip(cells.problem, cells.policy, strict=True), cells.line, strict=True))
        return {names[cell]: values[:, rows] for cell, rows in self._rows.items() if cell in names}

    def draw(self, axes: Axes, title: str, metric: str) -> None:
        axes.set_ylabel(self.source.label(metric))
        cells = self.choice.lines[self.choice.lines.title == title]
        curves = self.curves(cells, metric)
        if crowd := {name: curves[name] for name in curves if name not in self.choice.looks}:
            self._draw_crowd(axes, crowd, cells)
        self.draw_named(axes, curves)
        values = self.peers(title, metric)
        axes.update_datalim([(1, values.min()), (1, values.max())])
        axes.autoscale_view(scalex=False)

    def marked(self, axes: Axes, steps: ArrayLike, offset: float) -> list[int]:
        """Four rows evenly along the axis, staggered so that coinciding lines show every marker."""
        horizon, shares = np.max(steps), (np.arange(4) + offset) / 4
        places = horizon**shares if axes.get_xscale() == "log" else horizon * shares
        return list(np.searchsorted(steps, places))

    def draw_named(self, axes: Axes, curves: dict[str, Reals]) -> None:
        lines = {name: curves[name] for name in self.choice.looks if name in curves}
        for name, (t, mean, *band) in lines.items():
            look = self.look(name)
            tag(name, *axes.plot(t, mean, color=look["color"], dashes=look["dashes"]))
            record(axes, name, t, mean, *band)
        for i, (name, (t, mean, *band)) in enumerate(lines.items()):
            look, marked = self.look(name), self.marked(axes, t, (i + 0.5) / len(lines))
            points = t[marked], mean[marked]
            tag(name, *axes.plot(*points, look["marker"], color=look["color"], **_ABOVE_ALL_LINES))
            if band:
                kept = _fewer(np.arange(len(t)))  # matplotlib simplifies lines, not areas
                edges = (each[kept] for each in (t, *band))
                tag(name, axes.fill_between(*edges, color=look["color"], alpha=0.2, linewidth=0))

    def _draw_crowd(self, axes: Axes, curves: dict[str, Reals], cells: pd.DataFrame) -> None:
        paths = [curve[:2].T for curve in curves.values()]
        for name, path in zip(curves, paths, strict=True):
            record(axes, name, *path.T, most=_READINGS_IN_A_CROWD)
        lines = cells.set_index("line").loc[list(curves)]
        colours = np.tile(to_rgba(PALE), (len(lines), 1))
        if self.scale is not None:
            colours[lines.scaled] = self.scale.to_rgba(lines.value[lines.scaled].to_numpy())
        width = 0.8 * self.style.shrink
        axes.add_collection(LineCollection(paths, colors=colours, linewidths=width, zorder=0.9))


def _fewer(steps: NDArray[np.int64]) -> NDArray[np.int64]:
    """Dense enough for both a linear and a log axis."""
    if len(steps) <= _STEPS_IN_A_CROWD:
        return steps
    early = np.geomspace(1, len(steps), _STEPS_IN_A_CROWD // 5).astype(int) - 1
    return np.union1d(steps[early], evenly(steps, _STEPS_IN_A_CROWD - len(early)))
