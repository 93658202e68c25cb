"""Worker processes for figures, since matplotlib is not thread-safe and never frees the GIL.

A pool of the standard library's would outlive a killed parent, and warn of its leaked locks.
"""

import multiprocessing
import os
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from regretlab.engine.cell import Cell
from regretlab.plan.experiments import Experiment
from regretlab.support.interrupts import ending_at_ctrl_c
from regretlab.workflow.compiling import compile_stages
from regretlab.workflow.garbage import collect_seldom

_MOST = 4  # each takes up to 250 MB
_PICTURES_FOR_EACH = 4  # or else it would take longer to start than it saves


class FigureWorkers:
    def __init__(self) -> None:
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._started, self._lock = False, Lock()

    def start(self, pictures: int, cores: int, ahead: Sequence[Cell] = ()) -> None:
        """Early, so that they load their libraries meanwhile. The last first compiles `ahead`."""
        context = multiprocessing.get_context("spawn")  # the one way that is safe on every system
        with self._lock:
            if self._started or not pictures:
                return
            self._started = True
            count = min(_MOST, cores, max(1, pictures // _PICTURES_FOR_EACH))
            for cells in [*[()] * (count - 1), ahead]:
                ours, theirs = context.Pipe()
                context.Process(target=_serve, args=[theirs, cells], daemon=True).start()
                theirs.close()
                self._idle.put(ours)

    def draw(self, experiment: Experiment, tables: Mapping[str, str], *files: str) -> None:
        self.start(1, 1)
        paths = {name: Path(table).absolute() for name, table in tables.items()}
        pipe = self._idle.get()
        try:
            pipe.send((experiment, paths, *(Path(file).absolute() for file in files)))
            error = pipe.recv()
        except (EOFError, ConnectionError):
            error = OSError(f"{files[0]}: the process that drew it was killed; is memory short?")
        finally:
            self._idle.put(pipe)
        if error:
            raise error


@ending_at_ctrl_c()
def _serve(pipe: Any, cells: Sequence[Cell]) -> None:
    Thread(target=_end_with_parent, daemon=True).start()
    collect_seldom()
    compile_stages(cells)
    from regretlab.figures.drawing import draw  # only workers load matplotlib

    while True:
        try:
            task = pipe.recv()
        except (EOFError, ConnectionError):
            return
        try:
            draw(*task)
        except Exception as error:
            error.add_note(traceback.format_exc())
            pipe.send(error)
        else:
            pipe.send(None)


def _end_with_parent() -> None:
    parent: Any = multiprocessing.parent_process()
    parent.join()
    os._exit(0)
