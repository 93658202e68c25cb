"""How figures look on a screen and in a paper."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import seaborn as sns

GREY, PALE = "#555555", "#cdcdcd"
# Its lightness rises steadily, so it survives greyscale. The palest yellows would fail on white.
SCALE = sns.blend_palette(sns.color_palette("viridis", 20)[:-1], as_cmap=True)
_MARKERS = "osD^vPX<>p"


@dataclass(frozen=True)
class Style:
    width: float  # in inches
    tallest: float  # of all panels together, so that a paper's figure fits a page
    dpi: int
    font_size: float
    shrink: float  # of panels' heights, lines and markers
    most_abreast: int  # panels stand one fewer abreast, unless that takes over `most_rows`
    most_rows: int
    colours: tuple[str, ...]
    dashes: tuple[tuple[float, ...], ...]
    hollow_bounds: bool  # whether a bound takes its policy's marker as well as its colour

    def look(self, place: int) -> dict[str, Any]:
        """Each has a marker, so that no reader has to rely on colour."""
        dashes = self.dashes[place % len(self.dashes)]
        return {"color": self.colours[place], "marker": _MARKERS[place], "dashes": dashes}

    @cached_property
    def theme(self) -> dict[Any, Any]:
        size = self.font_size
        return {
            **sns.axes_style("whitegrid"),
            **sns.plotting_context("paper"),
            **dict.fromkeys(("font.size", "axes.labelsize", "axes.titlesize"), size),
            **dict.fromkeys(("xtick.labelsize", "ytick.labelsize", "legend.fontsize"), size - 0.7),
            "font.family": "DejaVu Sans",  # it ships with matplotlib, so figures match everywhere
            "text.parse_math": False,  # a $ in a label is a dollar sign
            "text.usetex": False,
            "grid.color": "#e6e6e6",
            "grid.linewidth": 0.8 * self.shrink,
            "axes.linewidth": self.shrink,
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titley": 1,
            "axes.titlepad": size / 2,
            "legend.frameon": False,
            "legend.handlelength": 3.2 if len(self.dashes) > 1 else 2,
            "legend.columnspacing": 1.2,
            "lines.linewidth": 1,
            "lines.markersize": 4,
            "lines.markeredgewidth": 0,
            **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 0),
            **dict.fromkeys(("xtick.major.pad", "ytick.major.pad"), size / 2.5),
            **dict.fromkeys(("pdf.fonttype", "ps.fonttype"), 42),  # journals refuse Type 3
            "savefig.bbox": "standard",
            "savefig.dpi": self.dpi,
            "svg.hashsalt": "regretlab",
        }


STYLES = {
    "screen": Style(
        width=7.0,
        tallest=30.0,
        dpi=170,
        font_size=9.5,
        shrink=1.0,
        most_abreast=3,
        most_rows=4,
        # Okabe and Ito's, less the yellow that fails on white, then three of Paul Tol's.
        colours=(
            *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"),
            *("#56B4E9", "#000000", "#882255", "#999933", "#332288"),
        ),
        dashes=((),),
        hollow_bounds=False,
    ),
    "paper": Style(
        width=3.3,
        tallest=4.5,
        dpi=300,
        font_size=7.7,
        shrink=0.65,
        most_abreast=2,
        most_rows=3,
        # From the same sources, in an order that sets light beside dark.
        colours=(
            *("#000000", "#DDAA33", "#0072B2", "#CC6677", "#332288"),
            *("#44AA99", "#882255", "#88CCEE", "#117733", "#AA4499"),
        ),
        dashes=((), (6, 1.5), (5, 1.2, 1.2, 1.2), (2.8, 1.2), (7, 1.2, 1.2, 1.2, 1.2, 1.2)),
        hollow_bounds=True,
    ),
}
