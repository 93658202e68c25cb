"""The cache of simulated shards."""

from regretlab.engine.batch import Batch, Progress
from regretlab.engine.cell import Cell
from regretlab.engine.simulation import play_runs
from regretlab.engine.tally import Tally, load_tally
from regretlab.errors import InputError
from regretlab.study.plan import Shard


def simulate_shard(cell: Cell, shard: Shard, threads: int = 1, progress: Progress = int) -> Tally:
    if cell.key != shard.cell:
        raise InputError("code or data changed while the study was running; run it again")
    tally = play_runs(cell, shard.seed, range(shard.first, shard.stop), threads, progress=progress)
    tally.save(shard.path)
    return tally


def rehearse(cell: Cell) -> None:
    """Compile the cell and play its first step, so that a mistake in a plug-in shows at once."""
    Batch(cell, 0, range(1)).advance(range(1), range(1, 2))


def fetch_shard(cell: Cell, shard: Shard, threads: int = 1, progress: Progress = int) -> Tally:
    """For a job that learns only as it runs which shards it needs."""
    try:
        return load_tally(shard.path)
    except FileNotFoundError:
        return simulate_shard(cell, shard, threads, progress)
