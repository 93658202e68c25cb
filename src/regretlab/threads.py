"""Work spread over threads, which all give up when one does."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, RLock
from typing import TypeVar

# Told of each few steps that have been played, from any thread. It may raise, to stop the work.
Progress = Callable[[int], object]
IMPORTING = RLock()  # large packages do not survive being imported by two threads at once
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_threads(
    work: Callable[[_Item, Progress], _Result],
    items: Sequence[_Item],
    threads: int,
    progress: Progress,
) -> Generator[_Result, None, None]:
    """The results in order. Closing the generator stops the work."""
    if threads == 1 or len(items) <= 1:
        yield from (work(item, progress) for item in items)
        return
    stop = Event()

    def report(steps: int) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        progress(steps)

    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(lambda item: work(item, report), items)
        finally:
            stop.set()
