"""How arguments reach compiled code: each is spelt out as one or more whole numbers."""

from dataclasses import dataclass
from types import NoneType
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


# A layout stands for a tile, and None for one whose contents are not read. For an argument of
# NoneType, the branches that need it are not compiled.
Kind = type[int] | type[None] | Layout | None | ArrayKind | tuple[Any, ...]


def kind_of(argument: Any) -> Kind:
    """Of anything but a tile."""
    if isinstance(argument, np.ndarray):
        return ArrayKind(argument.dtype.name, argument.ndim)
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(kind_of, argument))
    return NoneType if argument is None else int


def word_count(kind: Kind) -> int:
    if isinstance(kind, tuple):
        return sum(map(word_count, kind))
    if kind is NoneType:
        return 0
    return 1 + kind.dimensions if isinstance(kind, ArrayKind) else 1


def words_of(arguments: tuple[Any, ...]) -> list[int]:
    """A list stands for arguments that were spelt out before, and which the caller keeps alive."""
    words: list[int] = []
    for argument in arguments:
        if isinstance(argument, list):
            words += argument
        elif isinstance(argument, tuple):
            words += words_of(argument)
        elif isinstance(argument, np.ndarray):
            assert argument.flags.c_contiguous
            words += argument.ctypes.data, *argument.shape
        elif argument is not None:
            words.append(argument.address if isinstance(argument, Tile) else argument)
    return words
