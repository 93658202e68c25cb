"""What Python users call. pandas loads only when a result is due, as most commands need none."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from regretlab.config.labels import labels
from regretlab.config.sweeping import Variant
from regretlab.engine.cell import Cell, with_stopping
from regretlab.engine.compiler import collector_paused
from regretlab.engine.pilot import plan_scouting
from regretlab.engine.simulation import play_runs
from regretlab.engine.trace import trace_run
from regretlab.model.metrics.base import Metric
from regretlab.model.metrics.probes import Objective
from regretlab.model.policies.base import Policy
from regretlab.model.problems.base import Problem
from regretlab.model.registry import Part
from regretlab.model.settings import SettingError, refuse
from regretlab.support import limits
from regretlab.support.progress import progress_bar
from regretlab.support.threads import cores

if TYPE_CHECKING:
    import pandas as pd

    from regretlab.report.notebook import Comparison, Simulation


class _Simulation(Cell):
    runs: int = Field(ge=1, le=limits.MOST_RUNS)
    seed: int = Field(ge=0, le=limits.LARGEST_SEED)
    threads: int | None = Field(ge=1)
    objective: Objective | None = None

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.runs > (most := limits.most_runs(self.problem.arm_count)):
            raise refuse("runs", f"{self.problem.arm_count:,} arms allow at most {most:,} runs")
        return self


class _Trace(Cell):
    run: int = Field(ge=0, lt=limits.MOST_RUNS * limits.MOST_MEMBERS)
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
        columns = self.problem.arm_count + self.problem.context.dimension
        if len(self.watched) > (most := limits.MOST_TRACED_ESTIMATES // columns):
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
    scouts: bool | None = None,
    metrics: Sequence[Metric | str | Mapping[str, Any]] = (),
) -> "Simulation":
    """Play `runs` independent runs of `horizon` steps, by default on all cores.

    A run's outcome depends on the seed and its own number alone, so more runs extend a result.
    Means allow for rare runs that `scouts` find; without them they are plain sample means.
    Uncompiled, the runs are the same but slow, and `print` and a debugger work in a policy.
    Uncompiled runs and a single run have no scouts, unless they are asked for.
    """
    cell = dict(problem=problem, policy=policy, horizon=horizon)
    cell["scouts"] = (compiled and runs != 1) if scouts is None else scouts
    asked = _Simulation.parse(dict(cell, runs=runs, seed=seed, threads=threads, metrics=metrics))
    return _play([asked], compiled)[0]


def compare(
    problem: Problem | Mapping[str, Any],
    policies: Iterable[Policy | Mapping[str, Any]] | Mapping[str, Policy | Mapping[str, Any]],
    horizon: int,
    runs: int,
    seed: int = 0,
    threads: int | None = None,
    scouts: bool = True,
    metrics: Sequence[Metric | str | Mapping[str, Any]] = (),
    objective: Metric | str | Mapping[str, Any] | None = None,
) -> "Comparison":
    """Simulate each policy on the same luck. `policies` is a list, or maps labels to policies.

    They are ranked by the objective: by default regret, and on a log reward.
    """
    shared: dict[str, Any] = dict(
        problem=problem, horizon=horizon, runs=runs, seed=seed, threads=threads
    )
    shared |= dict(scouts=scouts, metrics=metrics, objective=objective)
    asked, variants = [], []
    for key, policy in _entries(policies):
        try:
            asked.append(_Simulation.parse(dict(shared, policy=policy)))
        except SettingError as fault:
            if fault.key[:1] != ("policy",):
                raise
            raise SettingError(("policies", key, *fault.key[1:]), fault.cause) from None
        shared["problem"] = asked[0].problem  # so that a data file is read once
        label = key if isinstance(key, str) else None
        variants.append(Variant(asked[-1].policy, label, {}, ("policies", key)))
    shared["metrics"] = with_stopping(asked[0].metrics, (each.policy for each in asked))
    asked = [each.model_copy(update={"metrics": shared["metrics"]}) for each in asked]
    names, most = labels(variants), limits.most_runs(asked[0].problem.arm_count) // len(asked)
    if asked[0].runs > most:
        raise SettingError(("runs",), f"{len(asked):,} policies allow at most {most:,} runs here")

    results = dict(zip(names, _play(asked), strict=True))

    from regretlab.report.notebook import Comparison

    return Comparison(results)


def _entries(policies: Any) -> list[tuple[str | int, Any]]:
    """Each policy with its label, or with its place in the list."""
    single = isinstance(policies, Mapping) and isinstance(policies.get("name"), str)
    if single or isinstance(policies, str | Part) or not isinstance(policies, Iterable):
        raise SettingError(("policies",), "must be a list of policies, or map labels to policies")
    if isinstance(policies, Mapping):
        entries: list[tuple[str | int, Any]] = [(str(k), each) for k, each in policies.items()]
    else:
        entries = list(enumerate(islice(policies, limits.MOST_CELLS + 1)))
    if not 1 <= len(entries) <= limits.MOST_CELLS:
        raise SettingError(("policies",), f"must hold from 1 to {limits.MOST_CELLS:,} policies")
    return entries


def _play(asked: list[_Simulation], compiled: bool = True) -> list["Simulation"]:
    with collector_paused():
        from regretlab.report.notebook import Simulation

    results = []
    with progress_bar(sum(each.runs * each.horizon for each in asked)) as progress:
        for each in asked:
            runs, threads = range(each.runs), each.threads or cores()
            objective = each.objective or Objective.usual(each.problem.is_log)
            cell = each.with_objective(objective)
            scouting = plan_scouting(cell, compiled)
            tally = play_runs(cell, each.seed, runs, threads, compiled, progress, scouting)
            results.append(Simulation(cell, each.seed, tally, objective))
    return results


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
    """Steps `first` to `last` of the run or scout that has this number and seed."""
    cell = dict(problem=problem, policy=policy, horizon=horizon)
    asked = _Trace.parse(dict(cell, run=run, seed=seed, first=first, last=last))

    import pandas as pd

    return pd.DataFrame(trace_run(asked, asked.seed, asked.run, asked.watched, compiled))
