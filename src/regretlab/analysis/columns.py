"""The columns of one cell's tables, as plain arrays: a DataFrame costs more than a small cell."""

from collections.abc import Callable
from typing import Any

import numpy as np

from regretlab.analysis import intervals
from regretlab.engine.cell import Cell
from regretlab.engine.record import CURVES, FINALS, SPLIT
from regretlab.engine.tally import Tally
from regretlab.lanes.primitives import Reals

Columns = dict[str, Any]
QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95, "q99": 0.99}
REGRET = FINALS.index("regret")


def runs(tally: Tally, first: int = 0) -> Columns:
    finals = dict(zip(FINALS, tally.finals, strict=True))
    pulls = {f"pulls_{arm}": column for arm, column in enumerate(tally.pulls)}
    return {"run": np.arange(first, first + tally.runs), **finals, **pulls}


def curves(cell: Cell, tally: Tally) -> Columns:
    return {"t": cell.steps, **_estimates(CURVES, tally.curves, tally.runs)}


def checkpoints(cell: Cell, tally: Tally) -> Columns:
    quantiles = _named_quantiles(tally.regret_quantiles(QUANTILES.values()))
    return {"t": cell.checkpoints, **quantiles, **_estimates(SPLIT, tally.details, tally.runs)}


def pulls(cell: Cell, tally: Tally) -> Columns:
    means, squares = tally.details[:, :, len(SPLIT) :]
    step, arm = np.indices(means.shape).reshape(2, -1)
    errors = intervals.standard_error(squares.ravel(), tally.runs)
    return {"t": cell.checkpoints[step], "arm": arm, "pulls": means.ravel(), "pulls_se": errors}


def summary(cell: Cell, tally: Tally, final: Callable[[int], Reals]) -> Columns:
    """`final` gives a row of the tally's `finals`, which need not be in memory."""
    moments = np.array([intervals.moments(final(row)) for row in range(len(FINALS))]).T
    regrets = final(REGRET)
    last = _estimates(CURVES, tally.curves[:, -1], tally.runs)
    numbers = {
        **_estimates(FINALS, moments, tally.runs),
        "regret_sd": regrets.std(ddof=1) if len(regrets) > 1 else np.nan,
        **_named_quantiles(np.quantile(regrets, [*QUANTILES.values()], method="inverted_cdf")),
        "regret_max": regrets.max(),
        **{f"final_{name}": value for name, value in last.items() if "regret" not in name},
        "tail_share": intervals.tail_share(regrets),
    }
    return {
        "horizon": cell.horizon,
        "runs": tally.runs,
        **{name: float(value) for name, value in numbers.items()},
        "rests_on_few_runs": intervals.rests_on_few_runs(regrets),
    }


def _named_quantiles(quantiles: Any) -> Columns:
    return {f"regret_{name}": value for name, value in zip(QUANTILES, quantiles, strict=True)}


def _estimates(names: tuple[str, ...], moments: Any, runs: int) -> Columns:
    """Four columns for each name, from its mean, squared deviations and, if known, skewness."""
    means, squares, *skew = moments[..., : len(names)]
    errors = intervals.standard_error(squares, runs)
    estimates = means, errors, *intervals.mean_interval(means, errors, runs, *skew)
    columns: Columns = {}
    for i, name in enumerate(names):
        mean, se, low, high = (each[..., i] for each in estimates)
        if names is CURVES and name == "optimal":  # each run either is or is not
            mean = np.round(mean * runs) / runs  # merging leaves rounding error in a count
            low, high = intervals.share_interval(mean, runs)
        columns |= {name: mean, f"{name}_se": se, f"{name}_low": low, f"{name}_high": high}
    return columns
