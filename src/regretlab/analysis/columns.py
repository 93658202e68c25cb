"""The columns of one cell's tables, as plain arrays: a DataFrame costs more than a small cell."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from regretlab.analysis.tails import Tail
from regretlab.engine.cell import Cell
from regretlab.engine.record import CURVES, DETAILS, SPLIT
from regretlab.engine.tally import Tally
from regretlab.estimation import intervals
from regretlab.estimation.estimates import Unseen, unseen_among, unseen_in, with_log_error
from regretlab.lanes.primitives import Reals
from regretlab.model.metrics.base import Metric
from regretlab.model.metrics.probes import Objective, Probe
from regretlab.model.metrics.standard import REGRET, STANDARD, STUCK
from regretlab.model.metrics.stopping import StoppingTime
from regretlab.model.problems.base import Problem
from regretlab.theory.identification import least_stopping_time, optimal_allocation

Columns = dict[str, Any]
QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95, "q99": 0.99}


class Measured(NamedTuple):
    row: int  # of a tally's values
    probe: Probe
    problem: Problem

    @property
    def blank(self) -> bool:
        """Whether it is a standard metric that means nothing on this problem."""
        return bool(self.probe.metric.objection(self.problem))

    def unseen(self, tally: Tally, mean: float) -> Unseen:
        unseen = unseen_in(tally, self.probe.metric, mean, self.probe.steps)
        return with_log_error(unseen, self.problem, self.probe, mean)


def measured(cell: Cell, objective: Objective) -> dict[str, Measured]:
    """By their columns."""
    pairs = enumerate(cell.all_probes[: len(cell.all_metrics)])
    named = {probe.metric.column: Measured(row, probe, cell.problem) for row, probe in pairs}
    if not objective.is_regret:
        probe = objective.probe_for(cell.horizon)
        named[objective.column] = Measured(cell.rows_of([probe])[0], probe, cell.problem)
    return named


def runs(
    tally: Tally, names: dict[str, Measured], first: int = 0, arms: int | None = None
) -> Columns:
    """If `arms` are more than the cell has, the columns of the others are None."""
    blank = np.full(tally.runs, np.nan)
    finals = [
        (name, blank if each.blank else tally.finals[each.row]) for name, each in names.items()
    ]
    padding = [None] * ((arms or 0) - len(tally.pulls))
    return {
        "run": np.arange(first, first + tally.runs),
        **dict(finals[:STUCK]),
        **{f"pulls_{arm}": column for arm, column in enumerate([*tally.pulls, *padding])},
        **{f"total_{arm}": column for arm, column in enumerate([*tally.totals, *padding])},
        "recommended": tally.recommended[0],
        **dict(finals[STUCK:]),
    }


def curves(cell: Cell, tally: Tally) -> Columns:
    playing = tally.playing if cell.stops else np.full(len(cell.steps), tally.runs)
    columns = _curves(tally.family_moments()[0], cell.steps, tally, playing if cell.stops else None)
    return {"t": cell.steps, **columns, **({"playing": playing} if _timed(cell) else {})}


def _timed(cell: Cell) -> bool:
    """Whether it has a stopping rule, or is compared with one that has."""
    return any(isinstance(metric, StoppingTime) for metric in cell.metrics)


def checkpoints(cell: Cell, tally: Tally) -> Columns:
    columns = {
        "t": cell.checkpoints,
        **_named_quantiles(tally.regret_quantiles(QUANTILES.values())),
    }
    moments = tally.family_moments()[1]
    for i, name in enumerate(SPLIT):
        metric = STANDARD.get(name, STANDARD["regret"])
        columns |= _estimate(name, metric, moments[..., i], cell.checkpoints, tally)
    return columns


def pulls(cell: Cell, tally: Tally, named: bool) -> Columns:
    means, squares = tally.details[:, :, len(DETAILS) :]
    step, arm = np.indices(means.shape).reshape(2, -1)
    errors = intervals.standard_error(squares.ravel(), tally.runs)
    which = {"arm": arm, "name": _names(cell.problem)[arm]} if named else {"arm": arm}
    return {"t": cell.checkpoints[step], **which, "pulls": means.ravel(), "pulls_se": errors}


def arms(problem: Problem, weighted: bool = False) -> Columns:
    """Means are those of the first step, and NaN if they are drawn for each run."""
    count = problem.arm_count
    means = np.array(problem.listed_means or [np.nan] * count, float)
    observed = {"observations": np.array(problem.observations)} if problem.observations else {}
    weights = {"optimal_weight": optimal_allocation(problem).weights} if weighted else {}
    return {"arm": np.arange(count), "name": _names(problem), "mean": means, **observed, **weights}


def _names(problem: Problem) -> Any:
    return np.array(problem.arm_names, object)


def summary(
    cell: Cell,
    tally: Tally,
    names: dict[str, Measured],
    scouted: Callable[[int], Reals],
    regrets: Reals,
    tail: Tail,
) -> Columns:
    """`scouted` gives a row of the tally's, which need not be in memory. `regrets` are plain."""
    means: Columns = {}
    for name, each in names.items():
        moments = intervals.moments(scouted(each.row))
        unseen = each.unseen(tally, moments[0])
        values = _from_moments(name, each.probe.metric, moments, tally.runs, unseen)
        means |= dict.fromkeys(values, np.nan) if each.blank else values
    playing = tally.playing[-1] if cell.stops else None
    last = _curves(tally.curves[:, -1], cell.horizon, tally, playing)
    scouted_regrets = scouted(REGRET)
    all_regret = means["regret"] * tally.runs
    numbers = {
        **means,
        "stuck_share": np.minimum(tail.stuck_regret / all_regret, 1) if all_regret else 0,
        "regret_sd": regrets.std(ddof=1) if len(regrets) > 1 else np.nan,
        **_named_quantiles(_quantiles(regrets)),
        "regret_max": regrets.max(),
        **{f"final_{name}": value for name, value in last.items() if "regret" not in name},
        "tail_share": intervals.tail_share(regrets),
    }
    return {
        "horizon": cell.horizon,
        "runs": tally.runs,
        "scouts": tally.started - tally.runs,
        **({"rows_counted": cell.horizon} if cell.problem.is_log else {}),
        **{name: float(value) for name, value in numbers.items()},
        "rests_on_few_runs": intervals.rests_on_few_runs(scouted_regrets),
        "too_few_runs": intervals.too_few_runs(scouted_regrets),
        **(_stopping(cell, tally, scouted(names["stopping_time"].row)) if _timed(cell) else {}),
    }


def _stopping(cell: Cell, tally: Tally, times: Reals) -> Columns:
    return {
        **_named_quantiles(_quantiles(times).tolist(), "stopping_time"),
        "stopping_time_max": float(times.max()),
        "stopping_bound": least_stopping_time(cell),
        "unstopped": int(tally.unstopped),
    }


def _quantiles(values: Reals) -> Reals:
    ordered = np.sort(values)  # with it, numpy is twice as fast as it is in selecting alone
    return np.quantile(ordered, [*QUANTILES.values()], method="inverted_cdf", overwrite_input=True)


def _named_quantiles(quantiles: Any, column: str = "regret") -> Columns:
    return {f"{column}_{name}": value for name, value in zip(QUANTILES, quantiles, strict=True)}


def _curves(moments: Reals, steps: Any, tally: Tally, playing: Any = None) -> Columns:
    """Under a stopping rule, a step's reward and share optimal are of the runs `playing` it."""
    reward, optimal, regret = (moments[..., i] for i in range(len(CURVES)))
    runs: Any = tally.runs if playing is None else np.where(playing > 0, playing, np.nan)
    # Each run either is optimal at a step or is not. Merging leaves rounding error in their count.
    optimal = np.where(np.isnan(regret[0]), np.nan, optimal)  # as on a log
    share = np.round(optimal[0] * runs) / runs
    se = intervals.standard_error(optimal[1], runs)
    # No scout counts in a step's reward.
    unseen = unseen_among(runs, STANDARD["reward"], reward[0], tally.gap, steps)
    reward = np.where(np.isnan(runs), np.nan, reward)
    return {
        **_from_moments("reward", STANDARD["reward"], reward, runs, unseen),
        **_with_interval("optimal", share, se, *intervals.share_interval(share, runs)),
        **_estimate("regret", STANDARD["regret"], regret, steps, tally),
    }


def _estimate(name: str, metric: Metric, moments: Any, steps: Any, tally: Tally) -> Columns:
    unseen = unseen_in(tally, metric, moments[0], steps)
    return _from_moments(name, metric, moments, tally.runs, unseen)


def _from_moments(name: str, metric: Metric, moments: Any, runs: Any, unseen: Unseen) -> Columns:
    """From a mean, its squared deviations and, if known, their skewness."""
    mean, squares, skew = (*moments, 0.0)[:3]
    se = intervals.standard_error(squares, runs, unseen.overlap)
    low, high = intervals.mean_interval(mean, se, runs, skew, unseen=unseen)
    lowest, highest = (0, 1) if metric.is_share else metric.value_range
    low, high = (
        np.minimum(np.maximum(low, lowest), mean),
        np.maximum(np.minimum(high, highest), mean),
    )
    return _with_interval(name, mean, se, low, high)


def _with_interval(name: str, mean: Any, se: Any, low: Any, high: Any) -> Columns:
    return {name: mean, f"{name}_se": se, f"{name}_low": low, f"{name}_high": high}
