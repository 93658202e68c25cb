"""Per-run values for an audit, through the shard cache that experiments use."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from regretlab.engine.batch import Progress, pieces
from regretlab.engine.cell import Cell
from regretlab.engine.probes import Probe, probe_runs
from regretlab.engine.record import FINALS
from regretlab.files import replacing
from regretlab.lanes.primitives import Reals
from regretlab.sources import code_digest, digest
from regretlab.study.plan import Shard
from regretlab.study.shards import fetch_shard

_RUNS_PER_SEED = 2500  # as in the shipped experiments, whose shards then serve


def sample(
    cell: Cell, probes: Sequence[Probe], runs: int, threads: int, progress: Progress = int
) -> Reals:
    """[probe, run]. The same place holds the same luck for every cell, so runs are paired."""
    key = cell.key
    shards = [
        Shard(key, seed, some.start, some.stop)
        for seed, own in enumerate(pieces(range(runs), _RUNS_PER_SEED))
        for some in pieces(range(len(own)), cell.shard_runs)
    ]
    pool = ThreadPoolExecutor(threads)
    try:
        spare = max(1, threads // len(shards))
        values = partial(_shard_values, cell, probes, spare, progress)
        return np.hstack(list(pool.map(values, shards)))
    finally:
        pool.shutdown(cancel_futures=True)


def _shard_values(
    cell: Cell, probes: Sequence[Probe], threads: int, progress: Progress, shard: Shard
) -> Reals:
    if all(p.metric in FINALS and (p.first, p.last) == (1, cell.horizon) for p in probes):
        finals = fetch_shard(cell, shard, threads, progress).finals
        return finals[[FINALS.index(probe.metric) for probe in probes]]
    name = digest(list(probes), code_digest("regretlab.engine.probes"))
    path = shard.path.replace(".npz", f"-{name}.npy")
    try:
        return np.asarray(np.load(path))
    except FileNotFoundError:
        values = probe_runs(cell, shard.seed, range(shard.first, shard.stop), probes)
    progress(values.shape[1] * max(probe.last for probe in probes))
    with replacing(path) as draft:
        np.save(draft, values)
    return values
