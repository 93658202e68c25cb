"""Drives the loop through a batch of runs, in calls short enough to be interrupted."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.cell import Cell
from regretlab.engine.choosing import fastest_ways, interpreted_ways
from regretlab.engine.compiler import Compiled, compiled
from regretlab.engine.feedback import Queue, feedback_stage
from regretlab.engine.interpreting import (
    Interpreter,
    metrics_in_python,
    policy_in_python,
    problem_in_python,
)
from regretlab.engine.loop import Span, Stage, Stages, advance
from regretlab.engine.measuring import MetricList, Readings, Stateless, reading_stage
from regretlab.engine.motion import Motion, motion_stage
from regretlab.engine.plain import Unpaid
from regretlab.engine.pool import NO_POOL, pool_of
from regretlab.engine.record import Record, blank_record
from regretlab.engine.replay import asks_again, replay_of
from regretlab.engine.stages import problem_stage
from regretlab.engine.ways import Way, Ways, address_of, compiled_tile, engine_layout
from regretlab.lanes.arguments import kind_of, words_of
from regretlab.lanes.layout import has_single_state
from regretlab.lanes.primitives import WIDTH, Reals
from regretlab.lanes.tile import Tile, state_size
from regretlab.model.metrics.standard import REWARD, STANDARD
from regretlab.model.policies.skipping import size_for_skipping
from regretlab.model.run import Truth
from regretlab.support.errors import PluginError, SimulationError
from regretlab.support.origins import is_built_in
from regretlab.support.threads import Progress, clock, no_progress

_CALL_ARM_STEPS = 2**25  # about half a second of the slowest policies
# Schedules are tabulated for each call, and under a stopping rule few of the steps may be played.
_CALL_STEPS, _CALL_STEPS_IF_STOPPING = 2**16, 2**12
ABSENT = Stage(0, Tile(Stateless(), 1, 0))
_STANDARD = Tile(MetricList([*STANDARD.values()]), arms=2**20, blocks=0)  # for any count of arms


class Batch:
    """Consecutive runs of one cell and seed.

    Each part takes its fastest way, unless `compiled` is false or gives the ways.
    """

    pool, recorded, traced = NO_POOL, True, False

    def __init__(
        self, cell: Cell, seed: int, runs: range | NDArray[np.int64], compiled: bool | Ways = True
    ) -> None:
        self.cell, self.seed, self.numbers = cell, seed, runs
        self.ways = ways = ways_of(cell, compiled)
        problem, self.arms = cell.problem, cell.problem.arm_count
        queue = Queue(problem, cell.horizon)
        kept = state_size(ways.policy.part, self.arms) + problem.context_size(cell.horizon)
        kept -= size_for_skipping(ways.policy.part, self.arms)
        self._call_steps = _CALL_STEPS_IF_STOPPING if cell.stops else _CALL_STEPS
        fitting = _runs_that_fit_in_cache(self.arms, queue.slots + kept, cell.stops)
        wanted = len(runs) + WIDTH - 1  # rounds up to whole blocks
        self.blocks = (
            1 if ways.interpreted or problem.is_log else max(1, min(fitting, wanted) // WIDTH)
        )
        self.tile_runs = 1 if ways.interpreted else min(self.blocks * WIDTH, len(runs))
        self.seconds = 0.0  # spent in the loop

        late, run = problem.is_late, Truth(cell.horizon, problem.moves, problem.context, self.arms)
        # A narrowed policy reads its own, so those in doubles serve only whoever watches.
        narrow = has_single_state(ways.policy.part)
        run.keeps_estimates = self.traced or bool(cell.metrics) or not narrow
        truth = self._tile(run)
        seen = self._tile(run) if late else truth
        readings = self._tile(Readings(len(cell.all_metrics)))
        self.interpreter = Interpreter(truth, seed) if ways.interpreted else None
        self.stages = Stages(
            *self._problem_stages(truth),
            self._policy_stage(seen),
            self._stage(motion_stage, Motion(problem), Truth) if problem.moves else ABSENT,
            self._stage(feedback_stage, queue, Truth, Truth) if late else ABSENT,
            *self._metric_stages(truth, readings),
            Stage(_standard_reading(), _STANDARD),
            truth,
            seen,
            readings,
        )
        self.replay = replay_of(cell, self.stages.policy.tile)
        stages = self.stages.policy, self.stages.problem, self.stages.rewards, self.stages.metrics
        self._fallible = [truth, seen, *(each.tile for each in stages)]
        sizes = self.arms, len(cell.all_metrics), len(runs)
        self.record = blank_record(cell.steps, cell.checkpoints, *sizes)
        if cell.stops:
            undone = _reading_may_write(ways) and not ways.interpreted
            self.pool = pool_of(self.tiles, self.blocks * WIDTH if undone else 0)

    @property
    def tiles(self) -> list[Tile[Any]]:
        """All that hold the state of runs."""
        problem, rewards, policy, motion, feedback, metrics, _, _, runs, seen, _ = self.stages
        others = (each.tile for each in (problem, rewards, policy, motion, feedback, metrics))
        return [runs, ABSENT.tile if seen is runs else seen, *others]

    @property
    def all_stopped(self) -> bool:
        """Of the runs that last played."""
        return self.cell.stops and not self.record.playing[0]

    def _tile(self, owner: Any) -> Tile[Any]:
        return Tile(owner, self.arms, self.blocks)

    def _stage(self, function: Any, owner: Any, *others: type) -> Stage:
        tile = self._tile(owner)
        return Stage(address_of(function, tile, *others), tile)

    def _compiled_stages(self, role: str) -> list[Stage]:
        played = getattr(self.ways, role)
        spare = role == "policy" and self.cell.problem.is_log
        tile, addresses = compiled_tile(role, played, self.arms, self.blocks + spare)
        return [Stage(each, tile, WIDTH if played.way is Way.COMPILED else 1) for each in addresses]

    def _policy_stage(self, seen: Tile[Truth]) -> Stage:
        if self.interpreter and self.ways.policy.way is Way.INTERPRETED:
            policy, undoing = self.ways.policy.part, asks_again(self.cell)
            return Stage(*policy_in_python(self.interpreter, policy, seen, undoing))
        return self._compiled_stages("policy")[0]

    def _problem_stages(self, truth: Tile[Truth]) -> tuple[Stage, Stage]:
        """The one that keeps the accounts, and any other that pays the rewards."""
        problem, way, _ = self.ways.problem
        if way is Way.VECTORISED:
            return self._compiled_stages("problem")[0], ABSENT
        accounts = self._stage(problem_stage, Unpaid(), Truth)
        if self.interpreter and way is Way.INTERPRETED:
            return accounts, Stage(problem_in_python(self.interpreter, problem, truth), ABSENT.tile)
        return accounts, self._compiled_stages("problem")[0]

    def _metric_stages(self, truth: Tile[Truth], readings: Tile[Readings]) -> tuple[Stage, Stage]:
        metrics, way, _ = self.ways.metrics
        if metrics and self.interpreter and way is Way.INTERPRETED:
            updating, reading = metrics_in_python(self.interpreter, metrics, truth, readings)
            return Stage(updating, ABSENT.tile), Stage(reading, ABSENT.tile)
        first, second = self._compiled_stages("metrics") if metrics else (ABSENT, ABSENT)
        return first, second

    def play(self, progress: Progress = no_progress) -> Record:
        horizon = self.cell.horizon
        for runs in chunks(range(len(self.numbers)), self._runs_in_a_call(horizon)):
            self.advance(runs, range(1, horizon + 1), progress)
        return self.finished()

    def recorded_so_far(self) -> Record:
        return self.record.of_first(len(self.numbers))

    def finished(self) -> Record:
        """The record, once all the runs have reached the horizon."""
        record = self.recorded_so_far()
        self._report_faults(record.faults[0], record.faults[1], record.readings[REWARD])
        for i in np.flatnonzero((record.recommended < 0) | (record.recommended >= self.arms))[:1]:
            run = f"run {self.numbers[i]}, seed {self.seed}"
            raise SimulationError(
                f"{self.cell.policy.title} recommended no arm of the problem in {run}"
            )
        for row in range(len(STANDARD), len(record.readings)):
            self.require_finite(row)
        return record

    def advance(self, runs: range, steps: range, progress: Progress = no_progress) -> None:
        """Take up the runs, numbered within the batch, where the last call left them."""
        cell, record, schedules = self.cell, self.record, self.stages.policy.tile.schedules
        optional = self.replay, 1 if cell.stops else None
        kinds: Any = kind_of(optional)
        loop, playing = (
            _compiled_loop(kinds),
            self.interpreter.playing if self.interpreter else nullcontext,
        )
        slots = np.array([*schedules], np.int64)
        stages, recording = self._fixed_words
        pooling = words_of((self.pool, *optional))
        for some in chunks(
            steps, max(1, min(self._call_steps, _CALL_ARM_STEPS // self._tile_cost))
        ):
            t = np.arange(some.start, some.stop, dtype=float)
            values = [each.tabulate(t, self.arms, cell.horizon) for each in schedules.values()]
            scheduled = slots, np.reshape(values, (-1, len(t)))
            for called in chunks(runs, self._runs_in_a_call(len(some))):
                span = Span(
                    self.seed,
                    origin=int(self.numbers[0]),
                    first_run=called.start,
                    stop_run=called.stop,
                    tile_runs=self.tile_runs,
                    first_step=some.start,
                    stop_step=some.stop,
                    horizon=cell.horizon,
                    delay=cell.problem.delay,
                    batch=cell.problem.batch,
                    first_row=int(record.steps.searchsorted(some.start)),
                    first_checkpoint=int(record.checkpoints.searchsorted(some.start)),
                    copies=WIDTH if self.interpreter else 1,
                    recorded=int(self.recorded),
                )
                start = clock()
                with np.errstate(all="ignore"), playing():
                    loop(stages, span, *scheduled, recording, pooling)
                self.seconds += clock() - start
                if any(tile.has_fault for tile in self._fallible):
                    self._explain_fault(called, some.stop)
                progress(len(called) * len(some))
            self.pool.places[:] = np.arange(len(self.pool.places))  # as they were saved
            if self.all_stopped:
                progress(len(runs) * (steps.stop - some.stop))
                break

    def report_faults_so_far(self) -> None:
        """For a caller that pauses, and so may never finish the record."""
        steps, arms, totals = map(self._state, ("fault_step", "fault_arm", "total"))
        self._report_faults(steps[0], arms[0], totals.sum(axis=0))

    def require_finite(self, row: int) -> None:
        """Of a metric's latest readings, which are about to be reported."""
        for i in np.flatnonzero(~np.isfinite(self.record.readings[row, : len(self.numbers)]))[:1]:
            metric, run = self.cell.all_metrics[row], f"run {self.numbers[i]}, seed {self.seed}"
            raise SimulationError(f"the metric {metric.column} gave NaN or ∞ in {run}")

    def _explain_fault(self, runs: range, stop: int) -> None:
        """Compiled code only notes that it went wrong. Python then says where, and why."""
        numbers, steps = [int(self.numbers[i]) for i in runs], range(1, stop)
        for number in numbers if len(self.numbers) > 1 else ():
            Batch(self.cell, self.seed, range(number, number + 1), self.ways).advance(
                range(1), steps
            )
        Batch(self.cell, self.seed, range(numbers[0], numbers[0] + 1), False).advance(
            range(1), steps
        )
        raise PluginError(
            f"{self.cell.policy.title} on {self.cell.problem.title}: compiled code failed in run "
            f'{numbers[0]}, where Python does not; set fastest_way = "interpreted" in your class'
        )

    def _state(self, name: str) -> Reals:
        """[row, run], of the one tile that can pause."""
        runs = self.stages.runs
        return np.hstack([*runs.blocks[:, runs.rows[name]]])[:, : len(self.numbers)]

    def _runs_in_a_call(self, steps: int) -> int:
        tiles = _CALL_ARM_STEPS // (self._tile_cost * steps) if steps <= self._call_steps else 0
        return max(tiles, 1) * self.tile_runs

    def _report_faults(self, steps: Reals, arms: Reals, rewards: Reals) -> None:
        for i in np.flatnonzero(steps < 0)[:1]:
            raise SimulationError(
                f"{self.cell.policy.title} used up the {self.cell.problem.title} at step "
                f"{-steps[i]:,.0f} of run {self.numbers[i]}, seed {self.seed}. It agreed with the "
                "log less often than chance allows, so the logged arms are probably not random"
            )
        for i in np.flatnonzero(steps)[:1]:
            chose = "met a NaN score" if np.isnan(arms[i]) else f"chose arm {arms[i]:g}"
            when = f"at step {steps[i]:.0f} of run {self.numbers[i]}, seed {self.seed}"
            raise SimulationError(
                f"{self.cell.policy.title} {chose} {when}, on {self.cell.problem.title} "
                f"(arms 0 to {self.arms - 1})"
            )
        for i in np.flatnonzero(~np.isfinite(rewards))[:1]:
            run = f"run {self.numbers[i]}, seed {self.seed}"
            raise SimulationError(f"{self.cell.problem.title} paid NaN or ∞ in {run}")

    @cached_property
    def _fixed_words(self) -> tuple[list[int], list[int]]:
        return words_of(self.stages), words_of(self.record)

    @property
    def _tile_cost(self) -> int:
        return max(self.tile_runs, WIDTH) * self.cell.problem.step_cost


def ways_of(cell: Cell, compiled: bool | Ways = True) -> Ways:
    def rehearse(ways: Ways, run: int, steps: int) -> Batch:
        batch = Batch(cell, 0, range(run, run + 1), ways)
        batch.advance(range(1), range(1, min(steps, cell.horizon) + 1))
        return batch

    if isinstance(compiled, Ways):
        return compiled
    return fastest_ways(cell, rehearse) if compiled else interpreted_ways(cell)


@cache
def _standard_reading() -> int:
    return address_of(reading_stage, _STANDARD, Truth, Readings)


@cache
def _compiled_loop(optional: Any) -> Compiled:
    """One loop serves every cell, since it knows the stages only by their addresses.

    Replay and stopping are compiled into it only for the cells that have them.
    """
    runs, readings = (engine_layout(owner, None) for owner in (Truth, Readings))
    stages = Stages._make([Stage._make((int, None, int))] * 8 + [runs, runs, readings])
    span, steps = Span._make([0] * len(Span._fields)), np.zeros(1, np.int64)
    examples = span, steps, np.zeros((1, 1)), blank_record(steps, steps, 1, 1, 1), NO_POOL
    return compiled(advance, (stages, *map(kind_of, examples), *optional))


def chunks(whole: range, size: int) -> Iterator[range]:
    return (whole[first : first + size] for first in range(0, len(whole), size))


def _reading_may_write(ways: Ways) -> bool:
    """A user's `final` or `recommend` might change its state, or draw from `run.rng`."""
    policies = (each for each in ways.policy.part.all_parts() if hasattr(each, "recommend"))
    methods = *(type(p).recommend for p in policies), *(type(m).final for m in ways.metrics.part)
    return not all(map(is_built_in, methods))


def _runs_that_fit_in_cache(arms: int, other_values: int, stops: bool) -> int:
    """Runs that stop leave a tile emptier and emptier, so it starts with more."""
    return min(256 if arms <= 4 or stops else 128, 8192 // arms, 2**16 // other_values)
