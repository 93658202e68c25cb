"""Plays a cell's runs in batches, on as many threads as allowed."""

from contextlib import closing

from regretlab.engine.batch import Batch, pieces
from regretlab.engine.cell import Cell
from regretlab.engine.tally import Tally, merge
from regretlab.engine.tallying import tally_of
from regretlab.threads import Progress, in_threads


def play_runs(
    cell: Cell,
    seed: int,
    runs: range,
    threads: int = 1,
    compiled: bool = True,
    progress: Progress = int,
) -> Tally:
    def play(numbers: range, progress: Progress) -> Tally:
        return tally_of(Batch(cell, seed, numbers, compiled).play(progress))

    batches = list(pieces(runs, cell.batch_runs))
    with closing(in_threads(play, batches, threads if compiled else 1, progress)) as tallies:
        return merge(tallies)
