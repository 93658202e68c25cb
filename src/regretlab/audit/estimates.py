"""Our own estimate of a mean, and how far an honest mean of fewer runs may lie from it."""

import math

import numpy as np

from regretlab.analysis import intervals
from regretlab.lanes.primitives import Reals

ORDINARY_RISK = 1 - intervals.LEVEL
_GRID = 2**16


class Estimate:
    def __init__(self, values: Reals) -> None:
        self.values, self.runs = values, len(values)
        self.mean, squares, self._skew = intervals.moments(values)
        self._deviations = values - self.mean
        self.se = float(intervals.standard_error(squares, self.runs))
        self._sums: dict[int, tuple[Reals, Reals]] = {}

    def interval(self, risk: float = ORDINARY_RISK) -> tuple[float, float]:
        low, high = intervals.mean_interval(self.mean, self.se, self.runs, self._skew, risk=risk)
        return float(low), float(high)

    @property
    def half_width(self) -> float:
        low, high = self.interval()
        return (high - low) / 2

    def runs_for(self, half_width: float) -> int:
        """About how many would make the interval this narrow."""
        needed = self.runs * max((self.half_width / half_width) ** 2, 2)
        return int(float(f"{needed:.1e}"))

    def scatter(self, runs: int, risk: float) -> tuple[float, float]:
        """How far below and above our mean the mean of so many of our runs may fall."""
        if self.se == 0:
            return 0.0, 0.0
        if runs not in self._sums:
            self._sums[runs] = self._distribution_of_sum(runs)
        sums, shares = self._sums[runs]
        low, high = sums[np.minimum(shares.searchsorted([risk / 2, 1 - risk / 2]), _GRID - 1)]
        return max(-low / runs, 0.0), max(high / runs, 0.0)

    def _distribution_of_sum(self, runs: int) -> tuple[Reals, Reals]:
        """By convolution: resampling would need millions of draws to reach the far tails."""
        spread, farthest = self._deviations.std(), np.abs(self._deviations).max()
        step = 2 * (10 * spread * math.sqrt(runs) + min(runs, 12) * farthest) / _GRID
        cell, part = np.divmod(self._deviations / step, 1)
        cells = np.concatenate([cell, cell + 1]).astype(int) % _GRID
        single = np.bincount(cells, np.concatenate([1 - part, part]), _GRID) / self.runs
        masses = np.fft.fftshift(np.fft.irfft(np.fft.rfft(single) ** runs))
        return (np.arange(_GRID) - _GRID // 2) * step, np.cumsum(np.maximum(masses, 0))


class Share(Estimate):
    """Of runs that each count 0 or 1. Seeing none is no proof that there are none."""

    def interval(self, risk: float = ORDINARY_RISK) -> tuple[float, float]:
        (low, high), wilson = (
            super().interval(risk),
            intervals.share_interval(self.mean, self.runs, risk),
        )
        return max(0.0, min(low, float(wilson[0]))), min(1.0, max(high, float(wilson[1])))
