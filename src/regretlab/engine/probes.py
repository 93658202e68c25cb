"""Each run's value of a metric at a step or over a window, read while the loop pauses."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from regretlab.engine.batch import Batch, pieces
from regretlab.engine.cell import Cell
from regretlab.lanes.primitives import Reals

Metric = Literal[
    "regret", "realised_regret", "reward", "optimal", "pull", "estimate_error", "wrong_exploit"
]
MOMENTARY = ("estimate_error", "wrong_exploit")  # the engine keeps no running total of these


class Probe(NamedTuple):
    """Regret is summed over steps `first` to `last`, and every other metric is averaged."""

    metric: Metric
    first: int
    last: int
    arm: int = 0
    threshold: float | None = None  # turns an estimate's error into whether it reaches this

    @property
    def weights(self) -> dict[int, float]:
        """The steps at which to look, and what each reading counts for."""
        if self.metric in MOMENTARY:
            return dict.fromkeys(range(self.first, self.last + 1), 1.0)
        return {self.first - 1: -1.0, self.last: 1.0}


def probe_runs(cell: Cell, seed: int, runs: range, probes: Sequence[Probe]) -> Reals:
    """[probe, run]"""
    looks: dict[int, list[tuple[int, float]]] = {}
    for i, probe in enumerate(probes):
        for step, weight in probe.weights.items():
            looks.setdefault(step, []).append((i, weight))
    values = np.zeros((len(probes), len(runs)))
    size = max(16, min(512, 8192 // cell.problem.arm_count))
    for some in pieces(runs, size):
        batch, played = Batch(cell, seed, some, one_tile=True), 0
        for step in sorted(looks.keys() - {0}):
            batch.advance(range(len(some)), range(played + 1, step + 1))
            for i, weight in looks[played := step]:
                reading = _read(batch, probes[i], step)[: len(some)]
                values[i, some.start - runs.start :][: len(some)] += weight * reading
        batch.report_faults_so_far(played)
    steps = [1 if "regret" in probe.metric else probe.last - probe.first + 1 for probe in probes]
    return values / np.array(steps, np.float64)[:, None]


def _read(batch: Batch, probe: Probe, step: int) -> Reals:
    state, moves = batch.cast.runs.all_runs, batch.cell.problem.moves
    match probe.metric:
        case "regret":
            reading = state("regret")[0]
        case "realised_regret":
            promised = state("best_total") if moves else state("best_mean") * step
            reading = promised[0] - state("total").sum(axis=0)
        case "reward":
            reading = state("total").sum(axis=0)
        case "optimal" if moves:
            reading = state("optimal_pulls")[0]
        case "optimal":
            reading = (state("pulls") * (state("true_mean") == state("best_mean"))).sum(axis=0)
        case "pull":
            reading = state("pulls")[probe.arm]
        case "estimate_error":
            error = abs(batch.cast.seen.all_runs("estimate") - state("true_mean"))[probe.arm]
            # 0.6 − 0.5 falls just short of 0.1.
            reading = error if probe.threshold is None else error >= probe.threshold * (1 - 1e-12)
        case "wrong_exploit":
            reading = ((state("exploring") == 0) & (state("arm_mean") < state("best_mean")))[0]
    return np.asarray(reading, float)
