"""What a page needs to make an SVG interactive: each line's artists, and the values to point at."""

from collections.abc import Sequence
from math import isnan
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from regretlab.figures.maths import as_unicode

_POINTS_PER_INCH = 72  # the unit of an SVG


class _Series(NamedTuple):
    name: str
    columns: Any  # x, y and, if there is an interval, its ends
    texts: Sequence[str] | None
    most: int


_lines: WeakKeyDictionary[Artist, tuple[str, str]] = WeakKeyDictionary()
_series: WeakKeyDictionary[Axes, list[_Series]] = WeakKeyDictionary()
_wording: WeakKeyDictionary[Axes, dict[str, str]] = WeakKeyDictionary()


def tag(name: str, *artists: Artist, role: str = "line") -> None:
    """They belong to the line of this name, or with the role `key` to its entry in the legend."""
    _lines.update(dict.fromkeys(artists, (role, name)))


def record(
    axes: Axes, name: str, *columns: ArrayLike, texts: Sequence[str] | None = None, most: int = 120
) -> None:
    """Up to `most` points of a line can be read, as their `texts` or else as their numbers."""
    _series.setdefault(axes, []).append(_Series(name, np.array(columns, float), texts, most))


def record_wording(axes: Axes, title: str) -> None:
    """Before the layout wraps labels, and drops those that a neighbour has."""
    words = {"title": title, "x": axes.get_xlabel(), "y": axes.get_ylabel()}
    _wording[axes] = {key: as_unicode(text) for key, text in words.items()}


def readings(figure: Figure) -> dict[str, Any]:
    """It also gives each tagged artist an id, as ROLE-LINE-COUNT."""
    numbers: dict[str, int] = {}
    tagged = [each for each in figure.findobj() if each in _lines]
    for count, artist in enumerate(tagged):
        role, name = _lines[artist]
        artist.set_gid(f"{role}-{numbers.setdefault(name, len(numbers))}-{count}")
    scale, top = _POINTS_PER_INCH / figure.dpi, figure.bbox.height
    panels = []
    for axes in (each for each in figure.axes if each in _series):
        box = np.array([axes.bbox.x0, top - axes.bbox.y1, *axes.bbox.size]) * scale
        series = [
            {"line": numbers.setdefault(each.name, len(numbers)), "points": _points(axes, each)}
            for each in _series[axes]
        ]
        panels.append(
            {
                **_wording[axes],
                "box": box.round(1).tolist(),
                "curves": not (axes.images or axes.yaxis_inverted()),  # a map, or rows of policies
                "series": [each for each in series if each["points"]],
            }
        )
    return {"names": list(map(as_unicode, numbers)), "panels": panels}


def in_figures(value: float, digits: int = 4) -> str:
    text = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.{digits}g}"
    return text.replace("-", "−")


def _points(axes: Axes, series: _Series) -> list[list[Any]]:
    """Each has its place in the SVG, and its x and its value in words."""
    figure: Any = axes.figure
    with np.errstate(all="ignore"):
        places = axes.transData.transform(series.columns[:2].T)
    across = (places[:, 0] >= axes.bbox.x0 - 1) & (places[:, 0] <= axes.bbox.x1 + 1)
    rows = np.flatnonzero(np.isfinite(places).all(axis=1) & across)
    if len(rows) > series.most:  # evenly across the panel, whatever its scale
        wanted = np.linspace(places[rows[0], 0], places[rows[-1], 0], series.most)
        rows = rows[np.unique(np.searchsorted(places[rows, 0], wanted).clip(max=len(rows) - 1))]
    places = (places * [1, -1] + [0, figure.bbox.height]) * _POINTS_PER_INCH / figure.dpi
    is_share = isinstance(axes.yaxis.get_major_formatter(), PercentFormatter)
    number = "{:.1%}".format if is_share else in_figures

    def words(values: list[float]) -> str:
        value, *ends = [number(x) for x in values if not isnan(x)]
        return f"{value} ({ends[0]} to {ends[1]})" if ends else value

    # As Python's own numbers, which are several times as fast to take one by one.
    columns = rows, places[rows].round(1), series.columns.T[rows]
    points = zip(*(each.tolist() for each in columns), strict=True)
    return [
        [*place, in_figures(x), series.texts[row] if series.texts else words(values)]
        for row, place, (x, *values) in points
    ]
