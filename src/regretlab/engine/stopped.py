"""The tally of runs that a stopping rule ended, whose accounts then stay as they were."""

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.batch import Batch
from regretlab.engine.record import CURVES, Record, bin_of
from regretlab.engine.tally import Tally, pooled
from regretlab.engine.tallying import tally_of
from regretlab.lanes.primitives import Reals
from regretlab.model.metrics.standard import EXPLORE_REGRET, REGRET
from regretlab.model.metrics.stopping import Stopped, StoppingTime


def tally_with_stops(batch: Batch, record: Record) -> Tally:
    metrics = batch.cell.all_metrics
    times, stopped = (record.readings[metrics.index(kind())] for kind in (StoppingTime, Stopped))
    regrets, explored = record.readings[[REGRET, EXPLORE_REGRET]]
    # The runs of a tile that still play lie at its front, so the last to stop comes first.
    places = np.lexsort((-times, np.arange(len(times)) // batch.tile_runs))
    ended = record.checkpoints[:, None] > times[places]
    last_bins = bin_of(regrets[places].view(np.uint64)).astype(np.int32)
    bins = np.ascontiguousarray(np.where(ended, last_bins, record.bins[:, : len(times)]))
    divisors = np.where([[each.scope == "mean"] for each in metrics], times, 1.0)
    tally = tally_of(record._replace(bins=bins), record.readings / divisors, batch.seconds)

    row = slice(CURVES.index("regret"), None)
    tally.curves[..., row] = _with_ended(
        tally.curves[..., row], record.steps, times, regrets[:, None]
    )
    details = np.vstack([explored, regrets - explored, np.zeros(len(times)), record.pulls]).T
    tally.details[:] = _with_ended(tally.details, record.checkpoints, times, details)
    return tally._replace(playing=record.step_runs, unstopped=np.array((stopped == 0).sum()))


def _with_ended(moments: Reals, steps: NDArray[np.int64], times: Reals, finals: Reals) -> Reals:
    """Adds to each step's moments the [run, quantity] final values of runs that ended earlier."""
    order = times.argsort(kind="stable")
    ended = times[order].searchsorted(steps)
    deviations = np.vstack([np.zeros(finals.shape[1]), finals[order] - finals[order[0]]])
    sums, squares = (each.cumsum(axis=0)[ended] for each in (deviations, deviations**2))
    shift = sums / np.maximum(ended, 1)[:, None]
    theirs = np.stack([finals[order[0]] + shift, np.maximum(squares - shift * sums, 0.0)])
    return pooled(moments, len(times) - ended[:, None], theirs, ended[:, None])
