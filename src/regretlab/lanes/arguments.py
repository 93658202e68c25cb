"""How arguments reach compiled code: each is spelt out as one or more whole numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from regretlab.lanes.layout import Layout
from regretlab.lanes.tile import Tile

ENTRY = "regretlab_entry"  # the name of the one function in each piece of machine code


@dataclass(frozen=True)
class ArrayKind:
    """A contiguous array."""

    dtype: str
    dimensions: int


# A layout stands for a tile, and None for one whose contents are not read. Tuples are named.
Kind = type[int] | Layout | None | ArrayKind | tuple[Any, ...]


def kind_of(argument: Any) -> Kind:
    """Of anything but a tile."""
    if isinstance(argument, np.ndarray):
        return ArrayKind(argument.dtype.name, argument.ndim)
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(kind_of, argument))
    return int


def word_count(kind: Kind) -> int:
    if isinstance(kind, tuple):
        return sum(map(word_count, kind))
    return 1 + kind.dimensions if isinstance(kind, ArrayKind) else 1


def words_of(argument: Any) -> list[int]:
    if isinstance(argument, tuple):
        return [word for part in argument for word in words_of(part)]
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous
        return [argument.ctypes.data, *argument.shape]
    return [argument.address if isinstance(argument, Tile) else argument]
