"""Keeps per-run values on disk until they are needed, unless they are few."""

import os
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from regretlab.lanes.primitives import Reals

_MOST_BYTES_IN_MEMORY = 2**22


def spool_in(folder: Path) -> IO[bytes]:
    """Not in the temporary folder, which may itself be held in memory."""
    return SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY, dir=str(folder))


class Spooled:
    """An array appended to a spool, and read back in slices."""

    def __init__(self, spool: IO[bytes], values: Reals) -> None:
        self._spool, self._offset = spool, spool.seek(0, os.SEEK_END)
        self._count, self._size = len(values), values.itemsize
        spool.write(values.tobytes())

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, runs: slice) -> Reals:
        wanted = range(self._count)[runs]
        self._spool.seek(self._offset + wanted.start * self._size)
        return np.frombuffer(self._spool.read(len(wanted) * self._size))
