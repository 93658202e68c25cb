"""An experiment's tidy tables, from its shards."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regretlab.analysis.comparisons import compare, ranks
from regretlab.analysis.result import Result
from regretlab.analysis.tuning import tune, with_winners
from regretlab.engine.batch import Progress
from regretlab.engine.cell import Cell
from regretlab.engine.tally import merge
from regretlab.files import replacing
from regretlab.study.plan import Experiment, PlannedCell
from regretlab.study.shards import fetch_shard
from regretlab.theory.base import Bound
from regretlab.theory.quantities import epsilon

_NO_BOUNDS = pd.DataFrame(columns=["bound", "side", "t", "value", "missing"]).astype(
    {"bound": "str", "side": "str", "t": "int64", "value": "float64", "missing": "str"}
)


def write_tables(
    experiment: Experiment, folder: Path, threads: int = 1, progress: Progress = int
) -> None:
    tables = tabulate(experiment, threads, progress)
    for name, table in tables.items():
        write_table(table, folder / f"{name}.parquet")
    write_table(tables["summary"], folder / "summary.csv")


def tabulate(
    experiment: Experiment, threads: int, progress: Progress = int
) -> dict[str, pd.DataFrame]:
    tuning = tune(experiment)
    experiment = with_winners(experiment, tuning)
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    regrets: dict[str, dict[str, Any]] = defaultdict(dict)
    rows = []
    for planned in experiment.cells:
        cell = Cell.parse(planned.settings)
        tally = merge(
            fetch_shard(cell, shard, threads, progress) for shard in experiment.shards(planned)
        )
        result = Result(cell, tally)
        for name, table in _cell_tables(experiment, result).items():
            parts[name].append(labelled(planned, table))
        rows.append({"problem": planned.problem, "policy": planned.policy, **result.summary})
        regrets[planned.problem][planned.policy] = result.runs.regret.to_numpy()

    summary = pd.DataFrame(rows)
    rank: dict[tuple[str, str], int] = {}
    for problem, by_policy in regrets.items():
        pairs = compare(by_policy)
        rank |= dict(
            zip(((problem, p) for p in by_policy), ranks([*by_policy], pairs), strict=True)
        )
        pairs.insert(0, "problem", problem)
        parts["comparisons"].append(pairs)
    summary.insert(2, "rank", [rank[cell.problem, cell.policy] for cell in experiment.cells])
    swept = pd.DataFrame([cell.swept for cell in experiment.cells])
    swept = swept.rename(columns={name: f"swept_{name}" for name in summary.columns})
    summary = pd.concat([summary.iloc[:, :2], _one_type_each(swept), summary.iloc[:, 2:]], axis=1)
    tables = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
    pulls = tables["runs"].filter(like="pulls_")
    if pulls.isna().any(axis=None):  # problems with different numbers of arms
        tables["runs"] = tables["runs"].astype(dict.fromkeys(pulls, "Int32"))
    return {"summary": summary, "tuning": tuning, **tables}


def labelled(cell: PlannedCell, table: pd.DataFrame) -> pd.DataFrame:
    labels = pd.DataFrame({"problem": cell.problem, "policy": cell.policy}, index=table.index)
    return pd.concat([labels, table], axis=1)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    with replacing(path) as draft:
        if draft.suffix == ".parquet":
            table.to_parquet(draft, index=False)
        else:
            # The byte-order mark tells Excel that this is UTF-8; the apostrophe, that it is text.
            inert = table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
            inert.to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\n")


def _cell_tables(experiment: Experiment, result: Result) -> dict[str, pd.DataFrame]:
    runs = result.runs.assign(run=np.tile(np.arange(experiment.runs), len(experiment.seeds)))
    runs.insert(0, "seed", np.repeat(experiment.seeds, experiment.runs))
    return {
        "runs": runs,
        "curves": result.curves.assign(
            epsilon=epsilon(result.cell, result.cell.steps.astype(float))
        ),
        "checkpoints": result.checkpoints,
        "pulls": result.pulls,
        "bounds": _bounds(result.cell),
    }


def _bounds(cell: Cell) -> pd.DataFrame:
    """A bound whose conditions fail has one row, with no value and the reason in `missing`."""
    tables = [_NO_BOUNDS]
    for name, kind in Bound.members().items():
        if (bound := kind()).concerns(cell):
            missing = bound.why_missing(cell) or ""
            t, value = ([cell.horizon], np.nan) if missing else (cell.steps, bound.tabulate(cell))
            columns = dict(bound=name, side=bound.side, t=t, value=value, missing=missing)
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _one_type_each(swept: pd.DataFrame) -> pd.DataFrame:
    """Parquet refuses a column of numbers and words, such as a step size of 0.1 or none."""
    return swept.astype({name: "str" for name in swept if swept[name].dtype == object})
