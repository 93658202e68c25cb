"""Per-run values for an audit, through the shard cache that experiments use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regretlab.engine.batch import pieces
from regretlab.engine.cell import Cell
from regretlab.engine.probes import Probe, probe_runs
from regretlab.engine.record import FINALS
from regretlab.lanes.primitives import Reals
from regretlab.sources import code_digest, digest
from regretlab.study.cache import Arrays, Cache, Entry
from regretlab.study.plan import Shard
from regretlab.study.shards import fetch_shards
from regretlab.threads import Progress, in_threads

_RUNS_PER_SEED = 2500  # as in the shipped experiments, whose shards then serve


@dataclass(frozen=True)
class _ProbedShard(Entry):
    cell: Cell
    shard: Shard
    probes: Sequence[Probe]
    name: str

    @property
    def path(self) -> str:
        return self.shard.path.replace(".npz", f"-{self.name}.npz")

    def simulate(self, threads: int, progress: Progress, afresh: bool = False) -> Arrays:
        def probe(runs: range, progress: Progress) -> Reals:
            values = probe_runs(self.cell, self.shard.seed, runs, self.probes)
            progress(len(runs) * max(each.last for each in self.probes))
            return values

        batches = list(pieces(range(self.shard.first, self.shard.stop), self.cell.batch_runs))
        return {"values": np.hstack([*in_threads(probe, batches, threads, progress)])}


def sample(cell: Cell, probes: Sequence[Probe], runs: int, cache: Cache) -> Reals:
    """[probe, run]. The same place holds the same luck for every cell, so runs are paired."""
    shards = sampled_shards(cell, runs)
    if all(p.metric in FINALS and (p.first, p.last) == (1, cell.horizon) for p in probes):
        rows = [FINALS.index(probe.metric) for probe in probes]
        return np.hstack([tally.finals[rows] for tally in fetch_shards(cell, shards, cache)])
    name = digest(list(probes), code_digest("regretlab.engine.probes"))
    entries = [_ProbedShard(cell, shard, probes, name) for shard in shards]
    return np.hstack([arrays["values"] for arrays in cache.fetch(entries)])


def sampled_shards(cell: Cell, runs: int) -> list[Shard]:
    key = cell.key
    return [
        Shard(key, seed, some.start, some.stop)
        for seed, own in enumerate(pieces(range(runs), _RUNS_PER_SEED))
        for some in pieces(range(len(own)), cell.shard_runs)
    ]
