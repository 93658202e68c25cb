"""Where runs wait between calls of the loop, when more of them pause than fit in a tile."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.record import PIVOT, SQUARES, SUM, quantity_of
from regretlab.lanes.primitives import (
    WIDTH,
    Reals,
    block_sum,
    copy_bytes,
    fma,
    get,
    lane_number,
    where,
)
from regretlab.lanes.tile import Tile
from regretlab.model.run import Truth

NUMBER, WEIGHT, FIRST_OFFSET = range(3)
_TILES = 8
Bytes = NDArray[np.uint8]


class Pool(NamedTuple):
    """A run adds offset + weight × (value − pivot) to the sums of the regret and its split."""

    tiles: tuple[Bytes, ...]  # the memory of each
    # For each tile: the rows of a block, the bytes that a run has in a row, those from one row to
    # the next, and the byte at which its rows begin in the state.
    forms: NDArray[np.int64]
    state: Reals  # [row of any tile, place]
    state_bytes: Bytes  # the same memory
    places: NDArray[np.int64]  # of each run that still plays, ascending; none without a pool
    runs: Reals  # [NUMBER | WEIGHT | an offset for the regret and for each of SPLIT, run]
    curve: Reals  # [step, PIVOT | SUM | SQUARES] of the regret
    split: Reals  # [checkpoint, SPLIT, PIVOT | SUM | SQUARES]


NO_POOL = Pool(
    (np.empty(0, np.uint8),) * _TILES,
    np.zeros((_TILES, 4), np.int64),
    np.empty((0, 0)),
    np.empty(0, np.uint8),
    np.empty(0, np.int64),
    np.empty((0, 0)),
    np.empty((0, 0)),
    np.empty((0, 0, 0)),
)


def pool_of(tiles: list[Tile[Any]], places: int) -> Pool:
    """With room for the state of so many runs, but no sums."""
    rows = np.array([each.blocks.shape[1] for each in tiles])
    # Rows that lie a power of two apart would evict each other from the cache.
    state = np.empty((rows.sum(), places | 8))
    starts = (rows.cumsum() - rows) * 8 * state.shape[1]
    return NO_POOL._replace(
        tiles=tuple(each.blocks.reshape(-1).view(np.uint8) for each in tiles),
        forms=np.column_stack([[*map(_form, tiles)], starts]).astype(np.int64),
        state=state,
        state_bytes=state.reshape(-1).view(np.uint8),
        places=np.arange(places),
    )


def _form(tile: Tile[Any]) -> tuple[int, int, int]:
    """If each run's state lies in one piece, it counts as a single row."""
    rows = tile.blocks.shape[1]
    if tile.layout.addressing == "run":
        return min(rows, 1), 8 * rows, 8 * rows * WIDTH
    return rows, 4 if tile.layout.in_singles else 8, 8 * WIDTH


def restore(pool: Pool, first: int, blocks: int, copies: int) -> None:
    state, state_pitch = pool.state_bytes, 8 * pool.state.shape[1]
    for i, tile in enumerate(pool.tiles):
        rows, size, pitch, start = _form_of(pool, i)
        for block in range(blocks):
            places = pool.places[first + block * WIDTH :]
            for row in range(rows):
                saved, to = start + row * state_pitch, (block * rows + row) * pitch
                if copies > 1 or size > 8:
                    for lane in range(WIDTH):
                        place = places[lane // copies]
                        copy_bytes(state, saved + place * size, tile, to + lane * size, size)
                    continue
                # A fixed count takes no call. After a single, the next one's place takes the rest.
                for lane in range(WIDTH):
                    copy_bytes(state, saved + places[lane] * size, tile, to + lane * size, 8)


def save(pool: Pool, first: int, blocks: int, copies: int) -> None:
    """Side by side, which closes the gaps that dropped runs left."""
    state, state_pitch = pool.state_bytes, 8 * pool.state.shape[1]
    for i, tile in enumerate(pool.tiles):
        rows, size, pitch, start = _form_of(pool, i)
        for row in range(rows):
            for block in range(blocks):
                to = start + row * state_pitch + (first + block * WIDTH) * size
                copy_bytes(tile, (block * rows + row) * pitch, state, to, size * WIDTH // copies)


def move_run(pool: Pool, source: int, target: int) -> None:
    """From one place of the tiles to another."""
    for i, tile in enumerate(pool.tiles):
        rows, size, pitch, _ = _form_of(pool, i)
        start = source // WIDTH * rows * pitch + source % WIDTH * size
        to = target // WIDTH * rows * pitch + target % WIDTH * size
        for row in range(rows):
            copy_bytes(tile, start + row * pitch, tile, to + row * pitch, size)


def _form_of(pool: Pool, tile: int) -> tuple[int, int, int, int]:
    return pool.forms[tile, 0], pool.forms[tile, 1], pool.forms[tile, 2], pool.forms[tile, 3]


def add_weighted(
    into: Reals, quantity: int, pool: Pool, runs: Tile[Truth], first: int, blocks: int, copies: int
) -> None:
    pivot, total, squares = into[PIVOT], 0.0, 0.0
    for block in range(blocks):
        column, deviation = first + block * WIDTH, quantity_of(runs[block], 1 + quantity) - pivot
        offset = get(pool.runs, FIRST_OFFSET + quantity, column)
        part = fma(get(pool.runs, WEIGHT, column), deviation, offset)
        part = where(lane_number() * copies < WIDTH, part, 0.0)
        total, squares = total + part, fma(part, part, squares)
    into[SUM] += block_sum(total)
    into[SQUARES] += block_sum(squares)
