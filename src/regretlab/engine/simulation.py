"""Plays a cell's runs in batches, on as many threads as allowed."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from regretlab.engine.batch import Batch, Progress, pieces
from regretlab.engine.cell import Cell
from regretlab.engine.tally import Tally, merge
from regretlab.engine.tallying import tally_of


def play_runs(
    cell: Cell,
    seed: int,
    runs: range,
    threads: int = 1,
    compiled: bool = True,
    progress: Progress = int,
) -> Tally:
    stop = Event()

    def report(steps: int) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        progress(steps)

    def play(numbers: range) -> Tally:
        return tally_of(Batch(cell, seed, numbers, compiled).play(report))

    batches = pieces(runs, cell.batch_runs)
    if threads == 1 or not compiled or len(runs) <= cell.batch_runs:
        return merge(map(play, batches))
    with ThreadPoolExecutor(threads) as pool:
        try:
            return merge(pool.map(play, batches))
        finally:
            stop.set()  # after Ctrl-C or an error, the other threads give up too
