"""What a class keeps for each run, and where that lies in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Protocol, cast

from numpy.typing import ArrayLike

FEW_ARMS = 16  # up to here the count is compiled in, and loops over the arms unroll

Start = float | Callable[[Any], ArrayLike]


class Table(Protocol):
    """A row of numbers. The index may differ from run to run."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: float) -> float: ...
    def __setitem__(self, index: float, value: float) -> None: ...


@dataclass(frozen=True)
class State:
    kind: Literal["value", "table", "history", "data"]
    start: Start


def per_run(start: Start = 0.0) -> float:
    """Declare a number that each run keeps. `start` may be a function of the settings."""
    return cast(float, State("value", start))


def per_arm(start: Start = 0.0) -> Table:
    """Declare a number that each run keeps for each arm."""
    return cast(Table, State("table", start))


def per_slot(start: Start = 0.0) -> Table:
    """Declare a table that each run keeps, as long as the class's property `slots` says."""
    return cast(Table, State("history", start))


def shared(values: Callable[[Any], ArrayLike]) -> Table:
    """Declare a read-only table that all runs share, as a function of the settings."""
    return cast(Table, State("data", values))


@dataclass(frozen=True)
class Layout:
    """A block of runs has a row for each value, then the rows of each table and each history."""

    owner: Any
    settings: tuple[tuple[str, type], ...]
    values: tuple[str, ...]
    tables: tuple[str, ...]
    histories: tuple[str, ...]
    data: tuple[str, ...]
    few_arms: int | None  # the number of arms, if small enough to be worth compiling in

    def place(self, name: str) -> tuple[int, int, int]:
        """How many values, tables and histories come before this one."""
        position = (*self.values, *self.tables, *self.histories).index(name)
        values = min(position, len(self.values))
        tables = min(position - values, len(self.tables))
        return values, tables, position - values - tables


def layout_of(owner: Any, arms: int | None = None) -> Layout:
    """The layout of a class whose `setting_types()` gives float, int or bool for each setting."""
    return _layout(owner, arms if arms and arms <= FEW_ARMS else None)


@cache
def _layout(owner: Any, few_arms: int | None) -> Layout:
    members = {name: value for base in owner.__mro__[::-1] for name, value in vars(base).items()}
    kinds = {name: value.kind for name, value in members.items() if isinstance(value, State)}
    values, tables, histories, data = (
        tuple(name for name in kinds if kinds[name] == kind)
        for kind in ("value", "table", "history", "data")
    )
    settings = tuple(owner.setting_types().items())
    return Layout(owner, settings, values, tables, histories, data, few_arms)
