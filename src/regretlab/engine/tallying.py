"""From a batch's record to its tally."""

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.compiler import compiled
from regretlab.engine.record import BIN_BITS, PIVOT, SQUARES, SUM, Record
from regretlab.engine.tally import Histogram, Tally
from regretlab.lanes.arguments import ArrayKind
from regretlab.lanes.primitives import Reals

Bins = NDArray[np.int32]
_COUNT_KINDS = (
    ArrayKind("int32", 2),
    int,
    ArrayKind("int32", 1),
    ArrayKind("int32", 1),
    ArrayKind("int64", 1),
)


def tally_of(record: Record, finals: Reals, seconds: float) -> Tally:
    moments = (
        moments_of(record.curves, record.step_runs),
        moments_of(record.details, record.checkpoint_runs),
    )
    per_run = finals, record.pulls, record.totals, record.recommended
    return Tally(*moments, *_histogram(record.bins, finals.shape[1]), *per_run, np.array(seconds))


def moments_of(sums: Reals, runs: NDArray[np.int64]) -> Reals:
    shift = sums[..., SUM] / np.maximum(runs, 1)[:, None]
    squares = np.maximum(sums[..., SQUARES] - shift * sums[..., SUM], 0.0)
    return np.stack([sums[..., PIVOT] + shift, squares])


def _histogram(bins: Bins, runs: int) -> Histogram:
    """Counting in compiled code is several times as fast as sorting."""
    found, counts = np.empty(bins.size + 1, np.int32), np.empty(bins.size + 1, np.int64)
    scratch = np.empty(2**BIN_BITS, np.int32)
    total = compiled(_count, _COUNT_KINDS)(bins, runs, scratch, found, counts)
    return found[:total].copy(), counts[:total].copy()


def _count(bins: Bins, runs: int, scratch: Bins, found: Bins, counts: NDArray[np.int64]) -> int:
    total, last = 0, len(scratch) - 1
    for row in range(len(bins)):
        # A regret of 0 lies far below all others, so it is counted in the place just before them.
        before, highest = np.uint32(last), np.uint32(0)
        for value in bins[row, :runs]:
            before, highest = min(before, np.uint32(value - 1)), max(highest, np.uint32(value))
        highest = min(max(highest, before), np.uint32(last))
        for place in range(before, highest + 1):
            scratch[place] = 0
        for value in bins[row, :runs]:
            scratch[min(max(np.uint32(value), before), highest)] += 1
        for place in range(before, highest + 1):
            found[total] = row << BIN_BITS | (place if place > before else 0)
            counts[total] = scratch[place]
            total += scratch[place] > 0
    return total
