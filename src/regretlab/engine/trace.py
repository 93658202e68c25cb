"""One run, watched step by step. It goes through the same compiled loop as every other run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretlab.engine.batch import Batch
from regretlab.engine.cell import Cell
from regretlab.support.errors import InputError

_WATCHED = ("exploring", "arm", "reward", "arm_mean", "best_mean", "regret", "estimate")


class _TracedBatch(Batch):
    traced = True


def trace_run(
    cell: Cell, seed: int, run: int, steps: range, compiled: bool = True
) -> dict[str, NDArray[Any]]:
    """Columns with a row for each step; estimates and regret are those after the step.

    The features are those of the pulled arm, and the line is that of a data file's row.
    """
    batch = _TracedBatch(cell, seed, range(run, run + 1), compiled)
    batch.advance(range(1), range(1, steps.start))
    if steps.start > 1 and batch.all_stopped:
        raise InputError(f"first: run {run} of seed {seed} has stopped before step {steps.start:,}")
    truth = batch.stages.runs
    live = {name: truth.first_run(name) for name in _WATCHED[:-1]}
    live["estimate"] = batch.stages.seen.first_run("estimate")
    problem, shown = cell.problem, batch.stages.problem.tile
    if "row" in shown.rows and problem.data_lines:
        live["row"] = shown.first_run("row")
    seen = {name: np.empty((len(steps), len(values))) for name, values in live.items()}
    context = truth.first_runs_matrix("context")
    features = np.empty((len(steps), context.shape[1]))
    for row, t in enumerate(steps):
        batch.advance(range(1), range(t, t + 1))
        if 0 <= (pulled := live["arm"][0]) < len(context):  # or else the fault is on record
            features[row] = context[int(pulled)]
        for name, values in live.items():
            seen[name][row] = values
        if batch.all_stopped:
            steps, features = steps[: row + 1], features[: row + 1]
            seen = {name: each[: row + 1] for name, each in seen.items()}
            break
    batch.report_faults_so_far()
    exploring, arm, reward, mean, best, regret = (seen[name][:, 0] for name in _WATCHED[:-1])
    arms, names = arm.astype(np.int64), np.array(cell.problem.arm_names, object)
    return {
        "t": np.array(steps),
        **({"line": _lines(problem.data_lines, seen["row"])} if "row" in seen else {}),
        "decision": np.where(exploring, "explore", "exploit"),
        "arm": arms,
        **({"name": names[arms]} if cell.problem.has_names() else {}),
        "reward": reward,
        **({} if problem.is_log else {"optimal": mean == best, "regret": regret}),
        **{f"estimate_{i}": column for i, column in enumerate(seen["estimate"].T)},
        **{f"feature_{j}": column for j, column in enumerate(features.T)},
    }


def _lines(lines: list[int], rows: NDArray[Any]) -> NDArray[np.int64]:
    return np.array([lines[int(row)] for row in rows[:, 0]])
