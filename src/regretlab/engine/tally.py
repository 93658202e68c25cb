"""The results of any number of runs, in a form that merges."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.levels import level_of
from regretlab.engine.record import BIN_BITS, CURVES, DETAILS, DROPPED_BITS, SPLIT
from regretlab.lanes.primitives import Reals
from regretlab.model.metrics.standard import REGRET

Histogram = tuple[NDArray[np.int32], NDArray[np.int64]]
_HISTOGRAMS_AT_ONCE = 4
_PER_RUN = ("finals", "pulls", "totals", "recommended", "family_finals", "finished", "passages")
_REGRET_CURVE = CURVES.index("regret")


class Finishers(NamedTuple):
    """The counted runs, and the scouts that were never dropped."""

    finals: Reals  # [probe, finisher]
    weights: Reals
    numbers: NDArray[np.int64]


class Tally(NamedTuple):
    """With scouts, the moments of regret are those of the counted runs' parts in the mean."""

    curves: Reals  # [mean | sum of squared deviations, step, CURVES]
    details: Reals  # [mean | sum of squared deviations, checkpoint, DETAILS + arms]
    bins: NDArray[np.int32]  # ascending: the checkpoint, then the regret's leading bits
    bin_counts: NDArray[np.int64]
    finals: Reals  # [probe, run], in the order of the cell's `all_probes`
    pulls: NDArray[np.int32]  # [arm, run]
    totals: Reals  # [arm, run]: of the rewards
    recommended: NDArray[np.int32]  # [1, run]
    seconds: Reals  # that the counted runs took; the one field that differs from time to time
    members: NDArray[np.int64] = np.array(1)  # of a family; with one, the rest are empty
    effective_members: Reals = np.array(1.0)
    scout_moments: Reals = np.empty((2, 0))  # of their parts: the regret, then each of SPLIT
    family_finals: Reals = np.empty((0, 0))
    finished: Reals = np.empty((0, 0))  # the columns of Finishers
    passages: Reals = np.empty((3, 0))  # of the levels of regret
    # Under a stopping rule: the runs that played each step, which alone count in its reward and
    # its share optimal, and how many had not stopped by the horizon.
    playing: NDArray[np.int64] = np.empty(0, np.int64)
    unstopped: NDArray[np.int64] = np.array(0)

    @property
    def runs(self) -> int:
        return int(self.finals.shape[1])

    @property
    def started(self) -> int:
        """The runs and their scouts."""
        return self.runs * int(self.members)

    @property
    def effective_runs(self) -> float:
        """So many plain runs would be as likely to meet a stuck one."""
        return self.runs * float(self.effective_members)

    @property
    def scouted(self) -> Reals:
        """[probe, run]: each family's values, whose mean is the best estimate."""
        return self.family_finals if self.members > 1 else self.finals

    @property
    def gap(self) -> float:
        return gap_of(self.details)

    def curve_runs(self, runs: int) -> Any:
        """How many of so many runs each value of `curves` is a mean of."""
        if not len(self.playing):
            return runs
        return np.where(np.arange(len(CURVES)) == _REGRET_CURVE, runs, self.playing[:, None])

    def finishers(self, first_run: int = 0) -> Finishers:
        if self.members == 1:
            return Finishers(self.finals, np.ones(self.runs), first_run + np.arange(self.runs))
        return Finishers(self.finished[:-2], self.finished[-2], self.finished[-1].astype(np.int64))

    def level_weights(self) -> Reals:
        """As `levels.passages` gives them."""
        if self.members > 1:
            return self.passages
        levels, counts = np.unique(level_of(self.finals[REGRET]), return_counts=True)
        return np.array([levels, counts, counts], float)

    def family_moments(self) -> tuple[Reals, Reals]:
        """`curves` and `details`, with the scouts' parts added to the regrets."""
        if self.members == 1:
            return self.curves, self.details
        curves, details, steps = self.curves.copy(), self.details.copy(), self.curves.shape[1]
        scouts = self.scout_moments * [[self.members - 1], [1 - 1 / self.runs]]
        curves[..., _REGRET_CURVE] += scouts[:, :steps]
        details[..., : len(SPLIT)] += scouts[:, steps:].reshape(2, len(SPLIT), -1).mT
        return curves, details

    def without_runs(self) -> "Tally":
        """It still knows their number, and so can be merged."""
        return self._replace(**{name: getattr(self, name)[:0].copy() for name in _PER_RUN})

    def regret_quantiles(self, shares: Iterable[float]) -> Reals:
        """[share, checkpoint]: the least regret that this share of the runs do not exceed."""
        ranks = np.ceil(np.round(np.array([*shares]) * self.runs, 6))[:, None]
        earlier = self.runs * np.arange(self.details.shape[1])
        bins = self.bins[self.bin_counts.cumsum().searchsorted(earlier + ranks)]
        bits: NDArray[np.int64] = bins.astype(np.int64) % 2**BIN_BITS << DROPPED_BITS
        return bits.view(np.float64)


def gap_of(details: Reals) -> float:
    """What a run stuck on a worse arm loses in a step: their mean gap, when that was largest."""
    gap = float(details[0, :, DETAILS.index("gap")].max())
    return 0.0 if math.isnan(gap) else gap  # a log has none


def merge(tallies: Iterable[Tally]) -> Tally:
    """Join runs in the order given. Only the per-run values of earlier tallies are kept."""
    remaining = iter(tallies)
    first = next(remaining)
    whole, runs, scouts = first, first.runs, max(int(first.members) - 1, 1)
    per_run = {name: [getattr(first, name)] for name in _PER_RUN}
    histograms = [(first.bins, first.bin_counts)]
    for tally in remaining:
        whole = whole._replace(
            seconds=np.array(whole.seconds + tally.seconds),
            curves=pooled(
                whole.curves, whole.curve_runs(runs), tally.curves, tally.curve_runs(tally.runs)
            ),
            playing=whole.playing + tally.playing,
            unstopped=np.array(whole.unstopped + tally.unstopped),
            details=pooled(whole.details, runs, tally.details, tally.runs),
            scout_moments=pooled(
                whole.scout_moments, scouts * runs, tally.scout_moments, scouts * tally.runs
            ),
        )
        runs += tally.runs
        for name, parts in per_run.items():
            parts.append(getattr(tally, name))
        histograms.append((tally.bins, tally.bin_counts))
        if len(histograms) == _HISTOGRAMS_AT_ONCE:
            histograms = [_add(histograms)]
    if whole is first:
        return first
    joined: dict[str, Any] = {name: np.hstack(per_run.pop(name)) for name in _PER_RUN}
    bins, bin_counts = _add(histograms)
    return whole._replace(bins=bins, bin_counts=bin_counts, **joined)


def pooled(a: Reals, a_runs: Any, b: Reals, b_runs: Any) -> Reals:
    """Chan, Golub and LeVeque's update of a mean and its sum of squared deviations."""
    change, weight = b[0] - a[0], b_runs / np.maximum(a_runs + b_runs, 1)
    return np.stack([a[0] + change * weight, a[1] + b[1] + change**2 * (a_runs * weight)])


def _add(histograms: list[Histogram]) -> Histogram:
    bins, counts = map(np.concatenate, zip(*histograms, strict=True))
    order = bins.argsort(kind="stable")
    bins, running = bins[order], counts[order].cumsum()
    last = np.append(bins[1:] != bins[:-1], True)
    return bins[last], np.diff(running[last], prepend=0)
