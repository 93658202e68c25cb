"""What a figure is drawn from: an experiment's tables, or results held in memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from regretlab.study.plan import Experiment

CELL = ["problem", "policy"]
INTERVAL = ("", "_low", "_high")
QUANTILES = ["regret_q05", "regret_q25", "regret_median", "regret_q75", "regret_q95", "regret_max"]
_AXES = {
    "step": "Step",
    "reward": "Average reward",
    "optimal": "Optimal action",
    "regret": "Regret",
    "epsilon": "ε, the chance of exploring",
    "explore_regret": "Regret from exploring",
    "exploit_regret": "From mistaken exploiting",
}

# Given a table's name, some cells and its columns or None for all: those cells' rows.
Reader = Callable[[str, pd.DataFrame, Sequence[str] | None], pd.DataFrame]


@dataclass(frozen=True)
class Sheet:
    """`cells` has a row for each cell, with its summary and these columns.

    heading: the problem in words. place: the policy's place in the palette.
    parameter, value: what places the cell in a sweep, if anything does.
    panel, series: the problem's and the policy's label, without that parameter.
    """

    cells: pd.DataFrame
    read: Reader
    horizon: int
    moving: bool  # whether any arm's mean changes
    style: str
    labels: dict[str, str] = field(default_factory=dict)

    def label(self, axis: str) -> str:
        return self.labels.get(axis, _AXES[axis])

    @property
    def final_regret_label(self) -> str:
        return self.labels.get("regret", f"Regret after {self.horizon:,} steps")

    def sweep_label(self, cells: pd.DataFrame) -> str:
        parameters = map(symbol, cells.parameter.dropna().unique())
        return self.labels.get("sweep", ", ".join(parameters))


def sheet_of(experiment: Experiment, folder: Path) -> Sheet:
    planned = pd.DataFrame(
        {
            "heading": heading(cell.problem, cell.arms_in_words),
            "place": experiment.styles[cell.policy],
            "parameter": cell.axis,
            "value": cell.swept[cell.axis] if cell.axis else math.nan,
            "panel": cell.panel,
            "series": cell.series,
            "swept": cell.swept,
            "explores": cell.settings["policy"]["name"] == "epsilon_greedy",
        }
        for cell in experiment.cells
    )
    columns = [*CELL, "runs", *(f"regret{end}" for end in INTERVAL), *QUANTILES]
    problems = (cell.settings["problem"] for cell in experiment.cells)
    return Sheet(
        pd.read_parquet(folder / "summary.parquet", columns=columns).join(planned),
        lambda name, cells, columns: read_cells(folder / f"{name}.parquet", cells, columns),
        experiment.horizon,
        any(each.get("drift") or each.get("changes") for each in problems),
        experiment.style,
        experiment.labels,
    )


def read_cells(file: Path, cells: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame:
    """A batch at a time, since a large experiment's table need not fit in memory."""
    wanted = {kind: pa.array(cells[kind].unique().tolist(), pa.string()) for kind in CELL}
    names = None if columns is None else [*CELL, *columns]
    with pq.ParquetFile(file, pre_buffer=False) as table:
        schema = table.read_row_groups([], names, use_threads=False).schema
        kept = [
            batch.filter(pc.and_(*(pc.is_in(batch[kind], wanted[kind]) for kind in CELL)))
            for batch in table.iter_batches(columns=names, use_threads=False)
        ]
    rows = pa.Table.from_batches(kept, schema).to_pandas(use_threads=False)
    return rows.merge(cells[CELL].drop_duplicates())


def heading(problem: str, arms_in_words: str) -> str:
    return problem if problem.startswith(arms_in_words) else f"{problem}: {arms_in_words}"


def symbol(parameter: str) -> str:
    return "ε" if parameter == "epsilon" else parameter


def run_counts(cells: pd.DataFrame) -> str:
    fewest, most = cells.runs.min(), cells.runs.max()
    return (
        f"{most:,} run{'s' if most > 1 else ''}"
        if fewest == most
        else f"{fewest:,} to {most:,} runs"
    )
