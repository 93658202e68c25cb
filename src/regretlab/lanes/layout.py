"""What a class keeps for each run, where that lies in memory, and who may see it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, Protocol, cast, overload

from numpy.typing import ArrayLike

from regretlab.support.errors import PluginError

FEW_ARMS = 16  # up to here the count is compiled in, and loops over the arms unroll
# A header's own slots. PRISTINE is the address of the state that a run starts with, and compiled
# code sets FAULT where Python would raise an exception.
ARMS_SLOT, ROWS_SLOT, PRISTINE_SLOT, FAULT_SLOT, FIRST_SETTING_SLOT = range(5)
# How compiled code takes a tile. vector: a block at a time, whose runs lie side by side. lane: one
# run of such a block at a time. run: one at a time, each of which has its state in one piece.
Addressing = Literal["vector", "lane", "run"]
FORWARDED = (  # see native/forwarding.py
    *("arms", "number", "exploring", "chance", "rng"),
    *("context", "dimension", "shared_context", "fresh_context"),
)

Start = float | Callable[[Any], ArrayLike]
Shape = int | tuple[int, ...] | Callable[[Any], int | tuple[int, ...]]


class Table(Protocol):
    """Numbers in a row, or in more dimensions. An index may differ from run to run."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: float | tuple[float, ...]) -> float: ...
    def __setitem__(self, index: float | tuple[float, ...], value: float) -> None: ...


@dataclass(frozen=True)
class State:
    """A declaration in a class."""

    scope: Literal["run", "arm", "shared"]
    start: Start
    shape: Shape = ()
    dtype: type = float
    inferred: bool = False
    broadcast: bool = False
    may_be_empty: bool = False

    def __post_init__(self) -> None:
        if self.dtype not in (float, int, bool):
            raise PluginError(f"dtype must be float, int or bool, not {self.dtype!r}")

    def __getitem__(self, index: object) -> Any:
        cause = "only a policy that is held as a setting, as in `inner: Policy = UCB1()`, has state"
        raise PluginError(cause)

    def __setitem__(self, index: object, value: object) -> None:
        self[index]

    def shape_for(self, owner: Any, arms: int) -> tuple[int, ...]:
        shape = self.shape(owner) if callable(self.shape) else self.shape
        sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
        return (arms, *sizes) if self.scope == "arm" else sizes


@overload
def per_run(start: Start = 0.0, *, dtype: type = float) -> float: ...
@overload
def per_run(start: Start = 0.0, shape: Shape = ..., dtype: type = float) -> Table: ...
def per_run(start: Start = 0.0, shape: Shape = (), dtype: type = float) -> Any:
    """Declare a number, or an array of this shape, that each run keeps.

    `start` and `shape` may be functions of the object that has the state.
    """
    return State("run", start, shape, dtype)


def per_arm(start: Start = 0.0, shape: Shape = (), dtype: type = float) -> Table:
    """Like `per_run`, with the arm as a further, first index."""
    return cast(Table, State("arm", start, shape, dtype))


def per_slot(start: Start = 0.0) -> Table:
    """Declare a table that each run keeps, as long as the class's property `slots` says."""
    return cast(Table, State("run", start, lambda owner: max(1, owner.slots)))


def optional(shape: Shape) -> Table:
    """Declare an array that may be empty, and then takes no memory."""
    return cast(Table, State("run", 0.0, shape, may_be_empty=True))


def broadcast(shape: Shape) -> Table:
    """Like `optional`, with a row for each arm. Of the shape (1, n), all arms have that one row."""
    return cast(Table, State("run", 0.0, shape, broadcast=True, may_be_empty=True))


def shared(values: Callable[[Any], ArrayLike]) -> Table:
    """Declare a read-only table that all runs share, as a function of the settings."""
    return cast(Table, State("shared", values))


def states_of(owner: Any) -> dict[str, State]:
    """By their names: those that its class declares, and any that were inferred for it."""
    inferred = getattr(owner, "inferred_state", None)
    return _declared(owner.__class__) | inferred if inferred else _declared(owner.__class__)


@cache
def _declared(owner: Any) -> dict[str, State]:
    members = {name: value for base in owner.__mro__[::-1] for name, value in vars(base).items()}
    return {name: value for name, value in members.items() if isinstance(value, State)}


def parts_of(owner: Any) -> dict[str, Any]:
    """The objects with state of their own that this one holds, if it has `inner_parts()`."""
    return dict(owner.inner_parts()) if hasattr(owner, "inner_parts") else {}


class Variable(NamedTuple):
    storage: Literal["value", "table", "array", "shared"]  # a table has one entry for each arm
    dtype: type
    dimensions: int
    inferred: bool  # and so typed only by the values that it was seen to take
    broadcast: bool
    single: bool  # or else in doubles


@dataclass(frozen=True, eq=False)
class Layout:
    """A block of runs has a row for each value, then the rows of the tables, arrays and parts."""

    owner: Any
    settings: dict[str, type]
    variables: dict[str, Variable]  # in the order of their rows
    parts: dict[str, "Layout"]
    few_arms: int | None  # the number of arms, if small enough to be worth compiling in
    addressing: Addressing

    def names(self, storage: str) -> list[str]:
        return [name for name, each in self.variables.items() if each.storage == storage]

    @cached_property
    def slots(self) -> dict[str, range]:
        """Of the header. An array has its first row and shape there, a shared table its address
        and length, and a part its first row and then a header of its own."""
        sizes = dict.fromkeys(self.settings, 1)
        sizes |= {name: 1 + self.variables[name].dimensions for name in self.names("array")}
        sizes |= dict.fromkeys(self.names("shared"), 2)
        sizes |= {name: 1 + part.header_size for name, part in self.parts.items()}
        slots, first = {}, FIRST_SETTING_SLOT
        for name, size in sizes.items():
            slots[name], first = range(first, first + size), first + size
        return slots

    @property
    def header_size(self) -> int:
        return FIRST_SETTING_SLOT + sum(map(len, self.slots.values()))

    @property
    def in_singles(self) -> bool:
        return any(each.single for each in self.variables.values())

    def owners(self) -> Iterator[type]:
        yield self.owner
        for part in self.parts.values():
            yield from part.owners()


def layout_of(
    owner: Any, arms: int | None = None, addressing: Addressing = "vector", single: bool = False
) -> Layout:
    """Of an object whose `setting_types()` gives float, int or bool for each setting.

    If it sets `single_state`, vector code keeps its state and that of its parts in singles.
    """
    single = single or (has_single_state(owner) and addressing == "vector")
    states = tuple(
        (
            *(name, s.scope, s.dtype, len(s.shape_for(owner, 1))),
            *(s.inferred, s.broadcast, single and s.scope != "shared"),
        )
        for name, s in states_of(owner).items()
    )
    inner = parts_of(owner).items()
    parts = tuple((name, layout_of(part, arms, addressing, single)) for name, part in inner)
    return _layout(
        owner.__class__, states, parts, arms if (arms or 0) <= FEW_ARMS else None, addressing
    )


def has_single_state(owner: Any) -> bool:
    return getattr(type(owner), "single_state", False) is True


@cache
def _layout(
    owner: Any,
    states: tuple[tuple[str, str, type, int, bool, bool, bool], ...],
    parts: tuple[tuple[str, Layout], ...],
    few_arms: int | None,
    addressing: Addressing,
) -> Layout:
    usual: Any = {("run", 0): "value", ("arm", 1): "table", ("shared", 0): "shared"}
    variables = {
        name: Variable(usual.get((scope, dimensions), "array"), dtype, dimensions, *flags)
        for name, scope, dtype, dimensions, *flags in states
    }
    order = "value", "table", "array", "shared"
    in_order = dict(sorted(variables.items(), key=lambda item: order.index(item[1].storage)))
    return Layout(owner, owner.setting_types(), in_order, dict(parts), few_arms, addressing)


@dataclass(frozen=True)
class View:
    """Of an object, only what its base class `shown` declares, and little of that to write to."""

    user: str  # whose view it is, as in "a policy"
    shown: Any
    writable: tuple[str, ...] = ()

    def shows(self, name: str) -> bool:
        return name in ("arms", "rng", *self.shown.setting_types()) or hasattr(self.shown, name)

    def refusal(self, name: str) -> str:
        if not self.shows(name):
            return f"{self.user} cannot see run.{name}, but only what it has observed"
        return f"{self.user} may only read run.{name}; keep a state of your own"
