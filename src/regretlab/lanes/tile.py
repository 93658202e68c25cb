"""The memory of a few blocks of runs, allocated and kept alive by Python."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from regretlab.lanes.layout import (
    ARMS_SLOT,
    FAULT_SLOT,
    PRISTINE_SLOT,
    ROWS_SLOT,
    Addressing,
    Layout,
    View,
    layout_of,
    parts_of,
    states_of,
)
from regretlab.lanes.primitives import WIDTH, Reals
from regretlab.support.errors import PluginError
from regretlab.support.origins import origin_of

Owner = TypeVar("Owner")
_VALUES_IN_A_CACHE_LINE = 8


class Tile(Generic[Owner]):
    """In lane code `tile[block]` stands for `owner`, with that block's state as attributes.

    At its address lies a pristine block to reset from, and then the blocks in use. The header runs
    backwards from there. The state of an inner part goes by a dotted name.
    """

    def __init__(
        self, owner: Owner, arms: int, blocks: int, addressing: Addressing = "vector"
    ) -> None:
        self.layout, self.arms = layout_of(owner, arms, addressing), arms
        self.rows: dict[str, slice] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.slots: dict[str, int] = {}
        self.shared: dict[str, Reals] = {}
        self.schedules: dict[int, Any] = {}  # settings that change with the step, by their slots
        self._starts: dict[str, Reals] = {}
        self._headers: list[tuple[int, int]] = []  # the first slot and row of each part's
        header = np.zeros(self.layout.header_size)
        rows = self._lay_out(owner, self.layout, "", header, 0, 0)
        memory = _aligned_zeros(len(header), (1 + blocks) * rows * WIDTH)
        self.header = memory[: len(header)][::-1]
        self.header[:] = header
        self.address = memory.ctypes.data + header.nbytes
        self._blocks = memory[len(header) :].reshape(1 + blocks, rows, WIDTH)
        for slot, row in self._headers:
            self.header[slot + PRISTINE_SLOT] = self.address + 8 * row * (
                1 if addressing == "run" else WIDTH
            )
        self._fault_slots = [slot + FAULT_SLOT for slot, _ in self._headers]
        for name, start in self._starts.items():
            if addressing == "run":  # each type is stored as itself, where vectors are all doubles
                own = self._blocks[0].reshape(WIDTH, rows)[:, self.rows[name]]
                own.view(start.dtype)[:, : own.shape[1]] = start.ravel()
            elif self.layout.in_singles:
                self._blocks[0].view(np.float32)[self.rows[name], :WIDTH] = start.reshape(-1, 1)
            else:
                self._blocks[0, self.rows[name]] = start.reshape(-1, 1)
        if hasattr(owner, "scheduled_settings"):
            self.schedules |= {
                self.slots[k]: each for k, each in owner.scheduled_settings().items()
            }

    @property
    def has_fault(self) -> bool:
        return any(self.header[slot] for slot in self._fault_slots)

    def first_run(self, name: str) -> Reals:
        """A live view of some state of the tile's first run, as one row."""
        block: Reals = self._blocks[1].view(np.float32 if self.layout.in_singles else float)
        return block[self.rows[name], 0]

    def first_runs_matrix(self, name: str) -> Reals:
        """A live view of a broadcast matrix, with a row for each arm."""
        return for_all_arms(self.first_run(name).reshape(self.shapes[name]), self.arms)

    @property
    def blocks(self) -> NDArray[np.float64]:
        """A live view of those in use, as [block, row, lane]."""
        return self._blocks[1:]

    def __getitem__(self, block: int) -> Owner:
        raise TypeError("only compiled code can open a tile")

    def _lay_out(
        self, owner: Any, layout: Layout, prefix: str, header: Reals, slot: int, first_row: int
    ) -> int:
        """Fills in the header from this slot on, and returns the row after the owner's last."""
        own, row = header[slot:], first_row
        own[ARMS_SLOT] = self.arms
        self._headers.append((slot, first_row))
        for name in layout.settings:
            self.slots[prefix + name] = slot + layout.slots[name].start
            if hasattr(value := getattr(owner, name), "evaluates_to"):
                self.schedules[self.slots[prefix + name]] = value
            else:
                header[self.slots[prefix + name]] = value
        for name, variable in layout.variables.items():
            if variable.storage == "shared":
                self.shared[prefix + name] = values = shared_values(owner, name)
                own[layout.slots[name]] = values.ctypes.data, len(values)
                continue
            self.shapes[prefix + name] = shape = shape_of(owner, name, self.arms)
            if variable.storage == "array":
                # An empty one must not begin past the end, since a faulty index reads its start.
                own[layout.slots[name]] = row - first_row if all(shape) else 0, *shape
            self.rows[prefix + name] = slice(row, row := row + math.prod(shape))
            if not _is_zero(states_of(owner)[name].start):
                self._starts[prefix + name] = start_of(owner, name, shape)
        for name, part in parts_of(owner).items():
            own[first := layout.slots[name].start] = row - first_row
            inner = layout.parts[name]
            row = self._lay_out(part, inner, f"{prefix}{name}.", header, slot + first + 1, row)
        own[ROWS_SLOT] = row - first_row
        return row


def for_all_arms(matrix: Reals, arms: int) -> Reals:
    """A view in which a single row stands for every arm's. Unlike numpy's, it can be written."""
    if len(matrix) == arms:
        return matrix
    return as_strided(matrix, (arms, matrix.shape[1]), (0, matrix.strides[1]))


def reset(tile: Tile[Any], blocks: int) -> None:
    tile._blocks[1 : 1 + blocks] = tile._blocks[0]


def adjust(tile: Tile[Any], slot: int, value: float) -> None:
    """Change a setting."""
    tile.header[slot] = value


def perform(stage: Any, phase: int, blocks: int, *tiles: Tile[Any]) -> None:
    """Call a function that was compiled apart from its caller."""
    stage(phase, blocks, *tiles)


def seen_through(block: Any, view: View) -> Any:
    """The same memory, for code that may use only some of it."""
    return block


def restart(part: Any) -> None:
    """Put an inner part's state back as it was before `start`, in every run of the block."""
    held = parts_of(part)
    part.restore_state()
    for name in parts_of(part):  # the same objects, which hold this step's scheduled settings
        restart(held[name])
        setattr(part, name, held[name])


def state_size(owner: Any, arms: int) -> int:
    """The numbers that one run keeps."""
    own = (name for name, state in states_of(owner).items() if state.scope != "shared")
    size = sum(math.prod(shape_of(owner, name, arms)) for name in own)
    return size + sum(state_size(part, arms) for part in parts_of(owner).values())


def inputs_of(owner: Any, arms: int) -> Iterator[Any]:
    """All that a tile takes from its owner: the settings, and each state's shape and start."""
    for name in owner.setting_types():
        with suppress(AttributeError, TypeError):  # in plain Python, it may read what a run sets
            yield getattr(owner, name)
    for state in states_of(owner).values():
        yield state.shape_for(owner, arms)
        yield state.start(owner) if callable(state.start) else state.start
    for part in parts_of(owner).values():
        yield from inputs_of(part, arms)


def shape_of(owner: Any, name: str, arms: int) -> tuple[int, ...]:
    state = states_of(owner)[name]
    shape, least = state.shape_for(owner, arms), 0 if state.may_be_empty else 1
    if not all(isinstance(size, int | np.integer) and size >= least for size in shape):
        raise _mistake(owner, name, f"a shape needs whole numbers from 1, not {shape}")
    return shape


def start_of(owner: Any, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    """In its own type; a single value, or else of the whole shape."""
    state = states_of(owner)[name]
    start = np.asarray(state.start(owner) if callable(state.start) else state.start, float)
    try:
        return (start if start.size == 1 else np.broadcast_to(start, shape)).astype(state.dtype)
    except ValueError:
        cause = f"its start has the shape {start.shape}, which does not fit {shape}"
        raise _mistake(owner, name, cause) from None


def shared_values(owner: Any, name: str) -> Reals:
    function: Any = states_of(owner)[name].start
    values = np.ascontiguousarray(
        function(owner) if callable(function) else function, float
    ).ravel()
    return values if len(values) else np.zeros(1)


def _is_zero(start: Any) -> bool:
    return isinstance(start, float) and start == 0


def _mistake(owner: Any, name: str, cause: str) -> PluginError:
    return PluginError(f"{origin_of(type(owner))}: {name}: {cause}")


def _aligned_zeros(before: int, after: int) -> Reals:
    """So many on either side of the start of a cache line."""
    spare = np.zeros(before + after + _VALUES_IN_A_CACHE_LINE)
    skipped = -(spare.ctypes.data // 8 + before) % _VALUES_IN_A_CACHE_LINE
    return spare[skipped:][: before + after]
