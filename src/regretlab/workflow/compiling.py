"""Compiling holds the GIL, so a worker compiles some cells' stages before their jobs need them."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from regretlab.engine.cell import Cell
from regretlab.engine.choosing import declared_ways
from regretlab.engine.ways import compiled_tile
from regretlab.support.errors import EXPECTED


def later_kinds(cells: list[Cell]) -> list[Cell]:
    """One of each kind, the rarest first. The jobs most likely start on the one left out."""
    kinds: dict[object, list[Cell]] = defaultdict(list)
    for cell in cells:
        kinds[type(cell.policy), type(cell.problem), cell.problem.arm_count].append(cell)
    return [alike[0] for alike in sorted(kinds.values(), key=len)[:-1]]


def compile_stages(cells: Iterable[Cell]) -> None:
    """Into the cache of machine code. The loop is left to the first job, which needs it at once."""
    for cell in cells:
        with suppress(*EXPECTED):  # the cell's own job reports it
            ways = declared_ways(cell)
            compiled_tile("problem", ways.problem, cell.problem.arm_count, 1)
            compiled_tile("policy", ways.policy, cell.problem.arm_count, 1)
