"""What Python users call. numba and pandas load only once the input has been found sound."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from regretlab import limits
from regretlab.engine.cell import Cell
from regretlab.policies.base import Policy
from regretlab.problems.base import Problem
from regretlab.progress import progress_bar
from regretlab.settings import refuse

if TYPE_CHECKING:
    import pandas as pd

    from regretlab.analysis.result import Result


class _Simulation(Cell):
    runs: int = Field(ge=1, le=limits.MOST_RUNS)
    seed: int = Field(ge=0, le=limits.LARGEST_SEED)
    threads: int | None = Field(ge=1)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.runs > (most := limits.most_runs(self.problem.arm_count)):
            raise refuse("runs", f"{self.problem.arm_count:,} arms allow at most {most:,} runs")
        return self


class _Trace(Cell):
    run: int = Field(ge=0, lt=limits.MOST_RUNS)
    seed: int = Field(ge=0, le=limits.LARGEST_SEED)
    first: int = Field(ge=1)
    last: int | None = Field(ge=1)

    @property
    def watched(self) -> range:
        return range(self.first, (self.last or self.horizon) + 1)

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if not self.watched or self.watched[-1] > self.horizon:
            raise refuse("last", "the steps must satisfy first ≤ last ≤ horizon")
        if len(self.watched) * self.problem.arm_count > limits.MOST_TRACED_ESTIMATES:
            most = limits.MOST_TRACED_ESTIMATES // self.problem.arm_count
            raise refuse("last", f"at most {most:,} steps can be traced at once")
        return self


def simulate(
    problem: Problem | Mapping[str, Any],
    policy: Policy | Mapping[str, Any],
    horizon: int,
    runs: int,
    seed: int = 0,
    threads: int | None = None,
    compiled: bool = True,
) -> "Result":
    """Play `runs` independent runs of `horizon` steps, by default on all cores.

    A run's outcome depends on the seed and its own number alone, so more runs extend a result.
    Uncompiled, the runs are the same but slow, and `print` and a debugger work in a policy.
    """
    cell = dict(problem=problem, policy=policy, horizon=horizon)
    asked = _Simulation.parse(dict(cell, runs=runs, seed=seed, threads=threads))

    from regretlab.analysis.result import Result
    from regretlab.engine.simulation import play_runs

    threads = asked.threads or cores()
    with progress_bar(asked.runs * asked.horizon) as progress:
        tally = play_runs(asked, asked.seed, range(asked.runs), threads, compiled, progress)
    return Result(asked, tally)


def trace(
    problem: Problem | Mapping[str, Any],
    policy: Policy | Mapping[str, Any],
    horizon: int,
    run: int = 0,
    seed: int = 0,
    first: int = 1,
    last: int | None = None,
    compiled: bool = True,
) -> "pd.DataFrame":
    """Steps `first` to `last` of the run that `simulate` counts under this number and seed."""
    cell = dict(problem=problem, policy=policy, horizon=horizon)
    asked = _Trace.parse(dict(cell, run=run, seed=seed, first=first, last=last))

    import pandas as pd

    from regretlab.engine.trace import trace_run

    return pd.DataFrame(trace_run(asked, asked.seed, asked.run, asked.watched, compiled))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
