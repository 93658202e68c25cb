"""What the loop writes down about a batch of runs.

Sums are of deviations from the batch's first run, so that a large offset costs no precision.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.measuring import Readings
from regretlab.lanes.maths import INTEGERS
from regretlab.lanes.primitives import (
    WIDTH,
    Bits,
    as_bits,
    as_real,
    block_sum,
    fma,
    lane,
    lane_number,
    put,
    where,
)
from regretlab.lanes.tile import Tile
from regretlab.model.run import Truth

CURVES = ("reward", "optimal", "regret")
SPLIT = ("explore_regret", "exploit_regret")
DETAILS = (*SPLIT, "gap")  # at a checkpoint, each arm's pulls follow these
PIVOT, SUM, SQUARES = range(3)
# A regret is binned by its exponent and leading 8 bits, which rounds it by at most 0.2%.
DROPPED_BITS, BIN_BITS = 44, 19
_HALF_BIN = Bits(1 << DROPPED_BITS - 1)


class Record(NamedTuple):
    steps: NDArray[np.int64]
    checkpoints: NDArray[np.int64]
    curves: NDArray[np.float64]  # [step, CURVES, PIVOT | SUM | SQUARES]
    details: NDArray[np.float64]  # [checkpoint, DETAILS + arms, PIVOT | SUM | SQUARES]
    step_runs: NDArray[np.int64]  # how many the sums count: fewer than all, once some have stopped
    checkpoint_runs: NDArray[np.int64]
    playing: NDArray[np.int64]  # [1]: of the tile that last played
    bins: NDArray[np.int32]  # [checkpoint, run]: the regret's leading bits
    readings: NDArray[np.float64]  # [metric, run], at the last pause or at the end
    pulls: NDArray[np.int32]  # [arm, run]
    totals: NDArray[np.float64]  # [arm, run]
    recommended: NDArray[np.int32]  # [1, run]
    faults: NDArray[np.float64]  # [step | arm, run]

    def of_first(self, runs: int) -> "Record":
        """The bins keep their spare columns, since compiled code needs them in one piece."""
        per_run = self._fields[self._fields.index("readings") :]
        return self._replace(**{name: getattr(self, name)[:, :runs] for name in per_run})


def blank_record(
    steps: NDArray[np.int64], checkpoints: NDArray[np.int64], arms: int, metrics: int, runs: int
) -> Record:
    """With room for a whole block from any run on."""
    runs += WIDTH
    return Record(
        steps,
        checkpoints,
        curves=np.zeros((len(steps), len(CURVES), 3)),
        details=np.zeros((len(checkpoints), len(DETAILS) + arms, 3)),
        step_runs=np.zeros(len(steps), np.int64),
        checkpoint_runs=np.zeros(len(checkpoints), np.int64),
        playing=np.zeros(1, np.int64),
        bins=np.empty((len(checkpoints), runs), np.int32),
        readings=np.empty((metrics, runs)),
        pulls=np.empty((arms, runs), np.int32),
        totals=np.empty((arms, runs)),
        recommended=np.empty((1, runs), np.int32),
        faults=np.empty((2, runs)),
    )


def note_step(record: Record, row: int, runs: Tile[Truth], count: int) -> None:
    """Of the tile's first `count` runs."""
    fresh = record.step_runs[row] == 0
    record.step_runs[row] += count
    # Spelt out, so that each call is compiled for its own quantity.
    _add_moments(record.curves[row, 0], 0, runs, count, fresh)
    _add_moments(record.curves[row, 2], 1, runs, count, fresh)
    shares = record.curves[row, 1]
    if fresh:
        shares[PIVOT] = lane(_optimal(runs[0]), 0)
    optimal = 0.0
    for block in range(count // WIDTH):
        optimal += _optimal(runs[block])
    if count % WIDTH:
        optimal += where(lane_number() < count % WIDTH, _optimal(runs[count // WIDTH]), 0.0)
    # Each is 0 or 1, so all deviations have one sign, and their squares need no sum of their own.
    shares[SUM] += block_sum(optimal) - shares[PIVOT] * count
    shares[SQUARES] = abs(shares[SUM])


def note_checkpoint(record: Record, row: int, runs: Tile[Truth], first: int, count: int) -> None:
    fresh = record.checkpoint_runs[row] == 0
    record.checkpoint_runs[row] += count
    _add_moments(record.details[row, 0], 2, runs, count, fresh)
    _add_moments(record.details[row, 1], 3, runs, count, fresh)
    if runs[0].moving or row == 0:
        _add_moments(record.details[row, 2], 4, runs, count, fresh)
    for arm in range(record.pulls.shape[0]):
        _add_moments(record.details[row, len(DETAILS) + arm], 5 + arm, runs, count, fresh)
    for block in range(blocks_for(count)):
        leading = bin_of(as_bits(runs[block].regret))
        put(
            as_real(leading | as_bits(INTEGERS)) - INTEGERS, record.bins, row, first + block * WIDTH
        )


def blocks_for(count: int) -> int:
    return (count + WIDTH - 1) // WIDTH


def bin_of(regret_bits: Any) -> Any:
    return (regret_bits + _HALF_BIN) >> DROPPED_BITS


def note_halfway(runs: Tile[Truth], blocks: int) -> None:
    for block in range(blocks):
        run = runs[block]
        for arm in range(run.arms):
            run.halfway_pulls[arm] = run.pulls[arm]


def note_readings(record: Record, readings: Readings, column: int) -> None:
    """Of one block."""
    for row in range(len(record.readings)):
        put(readings.values[row], record.readings, row, column)


def note_finish(record: Record, run: Truth, column: int) -> None:
    """Of one block."""
    for arm in range(run.arms):
        put(run.pulls[arm], record.pulls, arm, column)
        put(run.total[arm], record.totals, arm, column)
    put(run.recommended, record.recommended, 0, column)
    put(run.fault_step, record.faults, 0, column)
    put(run.fault_arm, record.faults, 1, column)


def note_one_run(record: Record, block: Truth, readings: Readings, place: int, origin: int) -> None:
    """All of the run in this lane, by way of the record's spare columns."""
    spare, column = record.faults.shape[1] - WIDTH, int(lane(block.number, place)) - origin
    note_readings(record, readings, spare)
    note_finish(record, block, spare)
    for reals in (record.readings, record.totals, record.faults):
        _copy_column(reals, spare + place, column)
    for counts in (record.pulls, record.recommended):
        _copy_column(counts, spare + place, column)


def _copy_column(table: NDArray[Any], source: int, target: int) -> None:
    for row in range(len(table)):
        table[row, target] = table[row, source]


def _optimal(run: Truth) -> float:
    return where(run.arm_mean == run.best_mean, 1.0, 0.0)


def _gap(run: Truth) -> float:
    """The mean gap of the arms that are not optimal; 0 if all are."""
    total, worse = 0.0, 0.0
    for arm in range(run.arms):
        total += run.best_mean - run.true_mean[arm]
        worse += run.true_mean[arm] < run.best_mean
    return total / max(worse, 1.0)


def quantity_of(run: Truth, number: int) -> float:
    """Reward, regret, DETAILS and the arms' pulls."""
    if number == 0:
        return run.reward
    if number == 1:
        return run.regret
    if number == 2:
        return run.explore_regret
    if number == 3:
        return run.regret - run.explore_regret
    if number == 4:
        return _gap(run)
    return run.pulls[number - 5]


def _add_moments(
    into: NDArray[np.float64], quantity: int, runs: Tile[Truth], count: int, fresh: bool
) -> None:
    if fresh:
        into[PIVOT] = lane(quantity_of(runs[0], quantity), 0)
    pivot, total, squares = into[PIVOT], 0.0, 0.0
    for block in range(count // WIDTH):
        deviation = quantity_of(runs[block], quantity) - pivot
        total, squares = total + deviation, fma(deviation, deviation, squares)
    if count % WIDTH:
        deviation = quantity_of(runs[count // WIDTH], quantity) - pivot
        deviation = where(lane_number() < count % WIDTH, deviation, 0.0)
        total, squares = total + deviation, fma(deviation, deviation, squares)
    into[SUM] += block_sum(total)
    into[SQUARES] += block_sum(squares)
