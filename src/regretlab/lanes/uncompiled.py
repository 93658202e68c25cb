"""State, settings and draws as ordinary Python objects, for code that is interpreted."""

import inspect
import sys
from functools import wraps
from types import FrameType
from typing import Any, ClassVar

import numpy as np

from regretlab.lanes.draws import Draw
from regretlab.lanes.layout import View
from regretlab.lanes.tile import Tile
from regretlab.support.errors import Forbidden


class Entries(np.ndarray):
    """An array that also takes whole floats as indices, as code written for vectors does."""

    refusal: str | None = None  # why it cannot be written

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        plain = array.view(np.ndarray)
        return plain[()] if scalar else plain

    def __repr__(self) -> str:
        return repr(self.tolist())

    __str__ = __repr__

    def __getitem__(self, index: Any) -> Any:
        try:
            return np.ndarray.__getitem__(self, index)
        except IndexError:
            return np.ndarray.__getitem__(self, self._whole(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.refusal:
            raise at_caller(self.refusal)
        try:
            np.ndarray.__setitem__(self, index, value)
        except IndexError:
            np.ndarray.__setitem__(self, self._whole(index), value)

    def _whole(self, index: Any) -> Any:
        indices = index if isinstance(index, tuple) else (index,)
        if _is_ours(sys._getframe(2)):  # which works out both sides of a `where`
            return tuple(
                int(i) if 0 <= i < n else 0 for i, n in zip(indices, self.shape, strict=True)
            )
        reals = float, np.float32
        return tuple(int(i) if isinstance(i, reals) and i.is_integer() else i for i in indices)


def entries(values: Any, refusal: str | None = None) -> Entries:
    """A live view."""
    view: Entries = values.view(Entries)
    view.refusal, view.flags.writeable = refusal, not refusal
    return view


class FirstLane:
    """What a tile's first run is to interpreted code. It holds only tables and matrices."""

    _tile: Tile[Any]
    _view: View | None

    def __init__(self, tile: Tile[Any], view: View | None = None) -> None:
        tables = {
            name: tile.first_runs_matrix(name) if each.broadcast else tile.first_run(name)
            for name, each in tile.layout.variables.items()
            if each.broadcast or each.storage == "table"
        }
        for name, values in tables.items():
            vars(self)[name] = entries(values, view.refusal(name) if view else None)
        vars(self).update(_tile=tile, _view=view, arms=tile.arms)

    def __getattr__(self, name: str) -> Any:
        tile, layout = self._tile, self._tile.layout
        if name in layout.settings:
            return layout.settings[name](tile.header[tile.slots[name]])
        if name in layout.variables:
            return tile.first_run(name)[0]
        return getattr(layout.owner, name).__get__(self)

    def __setattr__(self, name: str, value: float) -> None:
        if self._view:
            raise at_caller(self._view.refusal(name))
        self._tile.first_run(name)[0] = value


def _once_for_each_turn(method: Any) -> Any:
    @wraps(method)
    def checked(draw: Draw, *arguments: Any) -> Any:
        if not _is_ours(frame := sys._getframe(1)):
            use = frame, frame.f_lasti, int(draw.bits)
            if use in CheckedDraw.used:
                cause = "this gives the same value on every turn of the loop; use rng, or an index"
                raise at_caller(cause)
            CheckedDraw.used.add(use)
        return method(Draw(draw.bits), *arguments)

    return checked


class CheckedDraw(Draw):
    """It notices a loop that uses one draw again and again."""

    used: ClassVar[set[tuple[FrameType, int, int]]] = set()  # in this call of the user's code

    def branch(self, label: int) -> Draw:
        return CheckedDraw(*super().branch(label))

    uniform, below, normal, normals, categorical, exponential, gamma, beta, heads = map(
        _once_for_each_turn,
        (
            *(Draw.uniform, Draw.below, Draw.normal, Draw.normals),
            *(Draw.categorical, Draw.exponential, Draw.gamma, Draw.beta, Draw.heads),
        ),
    )


def at_caller(cause: str) -> Forbidden:
    callers = inspect.stack(0)
    caller = next((each for each in callers if not _is_ours(each.frame)), callers[-1])
    return Forbidden(f"{caller.filename}, line {caller.lineno}, in {caller.function}: {cause}")


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("regretlab.")
