"""Where runs wait between calls of the loop, when more of them pause than fit in a tile."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.record import PIVOT, SQUARES, SUM, quantity_of
from regretlab.lanes.layout import Layout
from regretlab.lanes.primitives import WIDTH, Reals, block_sum, fma, get, lane_number, where
from regretlab.lanes.tile import Tile
from regretlab.model.run import Truth

NUMBER, WEIGHT, FIRST_OFFSET = range(3)
DOUBLES, SINGLES, IN_ONE_PIECE = range(3)  # the runs lie side by side, or each one's rows together
_TILES = 8
Singles = NDArray[np.float32]


class Pool(NamedTuple):
    """A run adds offset + weight × (value − pivot) to the sums of the regret and its split."""

    tiles: tuple[Reals, ...]  # the memory of each, as [block, row and lane]
    forms: NDArray[np.int64]  # for each of those
    state: Reals  # [row of any tile, place]
    singles: tuple[Singles, Singles]  # views of the one tile that is in singles, and of the state
    places: NDArray[np.int64]  # of each run that still plays, ascending; none without a pool
    runs: Reals  # [NUMBER | WEIGHT | an offset for the regret and for each of SPLIT, run]
    curve: Reals  # [step, PIVOT | SUM | SQUARES] of the regret
    split: Reals  # [checkpoint, SPLIT, PIVOT | SUM | SQUARES]


NO_POOL = Pool(
    (np.empty((0, 0)),) * _TILES,
    np.zeros(_TILES, np.int64),
    np.empty((0, 0)),
    (np.empty((0, 0), np.float32),) * 2,
    np.empty(0, np.int64),
    np.empty((0, 0)),
    np.empty((0, 0)),
    np.empty((0, 0, 0)),
)


def pool_of(tiles: list[Tile[Any]], places: int) -> Pool:
    """With room for the state of so many runs, but no sums."""
    rows = [each.blocks.shape[1] for each in tiles]
    memory = [t.blocks.reshape(len(t.blocks), n * WIDTH) for t, n in zip(tiles, rows, strict=True)]
    forms = [_form(each.layout) for each in tiles]
    # Rows that lie a power of two apart would evict each other from the cache.
    state = np.empty((sum(rows), places | 8))
    narrow = memory[forms.index(SINGLES) if SINGLES in forms else 0]
    return NO_POOL._replace(
        tiles=tuple(memory),
        forms=np.array(forms, np.int64),
        state=state,
        singles=(narrow.view(np.float32), state.view(np.float32)),
        places=np.arange(places),
    )


def _form(layout: Layout) -> int:
    return IN_ONE_PIECE if layout.addressing == "run" else SINGLES if layout.in_singles else DOUBLES


def restore(pool: Pool, first: int, blocks: int, copies: int) -> None:
    earlier_rows = 0
    for i, tile in enumerate(pool.tiles):
        rows = tile.shape[1] // WIDTH
        for block in range(blocks):
            places = pool.places[first + block * WIDTH :]
            if pool.forms[i] == DOUBLES:
                _restore_rows(tile, pool.state, block, earlier_rows, rows, places, copies)
            elif pool.forms[i] == SINGLES:
                narrow, state = pool.singles
                _restore_rows(narrow, state, block, earlier_rows, rows, places, copies)
            else:
                for lane in range(WIDTH):
                    piece = _piece(pool, earlier_rows, rows, places[lane // copies])
                    _copy(pool.state.flat, piece, tile[block], lane * rows, rows)
        earlier_rows += rows


def save(pool: Pool, first: int, blocks: int, copies: int) -> None:
    """Side by side, which closes the gaps that dropped runs left."""
    earlier_rows = 0
    for i, tile in enumerate(pool.tiles):
        rows = tile.shape[1] // WIDTH
        if pool.forms[i] == DOUBLES:
            _save_rows(tile, pool.state, blocks, earlier_rows, rows, first, copies)
        elif pool.forms[i] == SINGLES:
            narrow, state = pool.singles
            _save_rows(narrow, state, blocks, earlier_rows, rows, first, copies)
        else:
            for block in range(blocks):
                for lane in range(WIDTH // copies):
                    piece = _piece(pool, earlier_rows, rows, first + block * WIDTH + lane)
                    _copy(tile[block], lane * rows, pool.state.flat, piece, rows)
        earlier_rows += rows


def _restore_rows(
    tile: Any, state: Any, block: int, earlier_rows: int, rows: int, places: Any, copies: int
) -> None:
    for row in range(rows):
        saved, start = state[earlier_rows + row], row * (8 * WIDTH // tile.itemsize)
        if copies > 1:
            for lane in range(WIDTH):
                tile[block, start + lane] = saved[places[0]]
        else:
            for lane in range(WIDTH):
                tile[block, start + lane] = saved[np.uint64(places[lane])]


def _save_rows(
    tile: Any, state: Any, blocks: int, earlier_rows: int, rows: int, first: int, copies: int
) -> None:
    for row in range(rows):
        start = row * (8 * WIDTH // tile.itemsize)
        for block in range(blocks):
            saved = state[earlier_rows + row, first + block * WIDTH :]
            if copies > 1:
                saved[0] = tile[block, start]
            else:
                for lane in range(WIDTH):
                    saved[lane] = tile[block, start + lane]


def move_run(pool: Pool, source: int, target: int) -> None:
    """From one place of the tiles to another. Runs that may stop are never in singles."""
    for i, tile in enumerate(pool.tiles):
        rows = tile.shape[1] // WIDTH
        across, down = (rows, 1) if pool.forms[i] == IN_ONE_PIECE else (1, WIDTH)
        start, to = source % WIDTH * across, target % WIDTH * across
        for row in range(rows):
            tile[target // WIDTH, to + row * down] = tile[source // WIDTH, start + row * down]


def _piece(pool: Pool, earlier_rows: int, rows: int, place: int) -> int:
    """A tile whose runs lie in one piece uses its rows of the state as [place, row]."""
    return earlier_rows * len(pool.state[0]) + place * rows


def _copy(source: Any, start: int, target: Any, to: int, count: int) -> None:
    for i in range(count):
        target[np.uint64(to + i)] = source[np.uint64(start + i)]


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
