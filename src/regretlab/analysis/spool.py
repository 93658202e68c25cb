"""Keeps the regrets of a problem's policies on disk, until all are there to be compared."""

import os
from typing import IO

import numpy as np

from regretlab.lanes.primitives import Reals


class Spooled:
    """An array appended to a file, and read back in slices."""

    def __init__(self, file: IO[bytes], values: Reals, mean: float) -> None:
        self._file, self._offset = file, file.seek(0, os.SEEK_END)
        self._count, self._mean, self._size = len(values), mean, values.itemsize
        file.write(values.data)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, runs: slice) -> Reals:
        wanted = range(self._count)[runs]
        self._file.seek(self._offset + wanted.start * self._size)
        return np.frombuffer(self._file.read(len(wanted) * self._size))

    def mean(self) -> float:
        return self._mean
