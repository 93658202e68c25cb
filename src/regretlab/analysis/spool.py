"""Keeps per-run values until they are needed: the first in memory, and any more on disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from regretlab.lanes.primitives import Reals

_MOST_BYTES_IN_MEMORY = 2**26


class Spooled:
    """An array appended to a file, and read back in slices."""

    def __init__(self, file: IO[bytes], values: Reals) -> None:
        self._file, self._offset = file, file.seek(0, os.SEEK_END)
        self._count, self._size = len(values), values.itemsize
        file.write(np.ascontiguousarray(values).data)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, runs: slice) -> Reals:
        wanted = range(self._count)[runs]
        self._file.seek(self._offset + wanted.start * self._size)
        return np.frombuffer(self._file.read(len(wanted) * self._size))


Kept = Reals | Spooled


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._bytes = file, 0

    def keep(self, values: Reals) -> Kept:
        self._bytes += values.nbytes
        if self._bytes > _MOST_BYTES_IN_MEMORY:
            return Spooled(self._file, values)
        return values.copy()  # a view would keep more alive


@contextmanager
def spool_in(folder: Path) -> Iterator[Spool]:
    """Not in the temporary folder, which may itself be held in memory."""
    with SpooledTemporaryFile(1, dir=str(folder)) as file:  # made at the first write
        yield Spool(file)
