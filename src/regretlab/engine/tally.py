"""The results of any number of runs, in a form that merges."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.record import BIN_BITS, DROPPED_BITS
from regretlab.lanes.primitives import Reals

Histogram = tuple[NDArray[np.int32], NDArray[np.int64]]
_HISTOGRAMS_AT_ONCE = 4


class Tally(NamedTuple):
    curves: Reals  # [mean | sum of squared deviations, step, CURVES]
    details: Reals  # [mean | sum of squared deviations, checkpoint, SPLIT + arms]
    bins: NDArray[np.int32]  # ascending: the checkpoint, then the regret's leading bits
    bin_counts: NDArray[np.int64]
    finals: Reals  # [FINALS, run]
    pulls: NDArray[np.int32]  # [arm, run]

    @property
    def runs(self) -> int:
        return int(self.finals.shape[1])

    def regret_quantiles(self, shares: Iterable[float]) -> Reals:
        """[share, checkpoint]: the least regret that this share of the runs do not exceed."""
        ranks = np.ceil(np.round(np.array([*shares]) * self.runs, 6))[:, None]
        earlier = self.runs * np.arange(self.details.shape[1])
        bins = self.bins[self.bin_counts.cumsum().searchsorted(earlier + ranks)]
        bits: NDArray[np.int64] = bins.astype(np.int64) % 2**BIN_BITS << DROPPED_BITS
        return bits.view(np.float64)


def merge(tallies: Iterable[Tally]) -> Tally:
    """Join runs in the order given. Only the per-run values of earlier tallies are kept."""
    remaining = iter(tallies)
    first = next(remaining)
    curves, details, runs = first.curves, first.details, first.runs
    finals, pulls, histograms = [first.finals], [first.pulls], [(first.bins, first.bin_counts)]
    for tally in remaining:
        curves = _pool(curves, runs, tally.curves, tally.runs)
        details = _pool(details, runs, tally.details, tally.runs)
        runs += tally.runs
        finals.append(tally.finals)
        pulls.append(tally.pulls)
        histograms.append((tally.bins, tally.bin_counts))
        if len(histograms) == _HISTOGRAMS_AT_ONCE:
            histograms = [_add(histograms)]
    if len(finals) == 1:
        return first
    return Tally(curves, details, *_add(histograms), np.hstack(finals), np.hstack(pulls))


def _pool(a: Reals, a_runs: int, b: Reals, b_runs: int) -> Reals:
    """Chan, Golub and LeVeque's update of a mean and its sum of squared deviations."""
    change, weight = b[0] - a[0], b_runs / (a_runs + b_runs)
    return np.stack([a[0] + change * weight, a[1] + b[1] + change**2 * (a_runs * weight)])


def _add(histograms: list[Histogram]) -> Histogram:
    bins, counts = map(np.concatenate, zip(*histograms, strict=True))
    order = bins.argsort(kind="stable")
    bins, running = bins[order], counts[order].cumsum()
    last = np.append(bins[1:] != bins[:-1], True)
    return bins[last], np.diff(running[last], prepend=0)
