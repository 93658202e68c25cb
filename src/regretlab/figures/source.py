"""What a figure is drawn from: an experiment's tables, or results held in memory."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from regretlab.config.schema import FigureEntry, FigureOptions
from regretlab.figures.styles import STYLES
from regretlab.plan.experiments import EPSILON_GREEDY, Experiment, Quantity
from regretlab.plan.paths import Files
from regretlab.support.english import counted

CELL = ["problem", "policy"]
REGRET = Quantity()
INTERVAL = ("", "_low", "_high")
_AXES = {
    "step": "Step",
    "reward": "Average reward",
    "reward_so_far": "Total reward",
    "optimal": "Optimal action",
    "regret": "Regret",
    "epsilon": "ε, the chance of exploring",
    "explore_regret": "Regret from exploring",
    "exploit_regret": "Regret from wrong exploiting",
}

# Given a table's name, some cells and its columns or None for all: those cells' rows.
Reader = Callable[[str, pd.DataFrame, Sequence[str] | None], pd.DataFrame]


@dataclass(frozen=True)
class Source:
    """`cells` has a row for each cell, with its summary and these columns.

    heading: the problem in words. place: the policy's place in the palette.
    loss: the objective, with the sign that makes lower better.
    parameter, value: what places the cell in a sweep, if anything does.
    panel, series: the problem's and the policy's label, without that parameter.
    """

    cells: pd.DataFrame
    read: Reader
    moving: bool  # whether any arm's mean changes
    style: str
    labels: dict[str, str] = field(default_factory=dict)
    scouts: bool = True  # whether they were allowed
    objective: Quantity = REGRET
    options: FigureOptions = field(default_factory=FigureOptions)
    batch: int = 1  # the most steps whose rewards arrive together

    @cached_property
    def colours(self) -> dict[str, str]:
        """The user's own. That of a swept entry goes to each of its policies, and the reverse."""
        own, colours = self.options.colours, dict[str, str]()
        for policy, series in zip(self.cells.policy, self.cells.series, strict=True):
            if colour := own.get(policy, own.get(series)):
                colours |= {policy: colour, series: colour}
        return colours | own

    def look(self, name: str, place: int) -> dict[str, Any]:
        look = STYLES[self.style].look(place)
        return look | {"color": self.colours.get(name, look["color"])}

    @cached_property
    def horizon(self) -> int:
        """The longest, if it is swept."""
        return int(self.cells.horizon.max())

    def scouted_means(self, cells: pd.DataFrame) -> str:
        means = "Means" if self.scouts else "Plain sample means"
        return f"{means} of {runs_and_scouts(cells)}{unstopped_runs(cells)}"

    def label(self, axis: str) -> str:
        return self.labels.get(axis, _AXES[axis])

    def final_label(self, quantity: Quantity = REGRET) -> str:
        label = quantity.title[0].upper() + quantity.title[1:]
        if quantity.at_horizon and self.cells.horizon.nunique() == 1:
            stops = "unstopped" in self.cells
            label += " at the end of a run" if stops else f" after {self.horizon:,} steps"
        return self.labels.get(quantity.column, label)

    def sweep_label(self, cells: pd.DataFrame) -> str:
        parameters = map(symbol, cells.parameter.dropna().unique())
        return self.labels.get("sweep", ", ".join(parameters))


def source_of(experiment: Experiment, files: Files, figure: str = "") -> Source:
    """With the options of the figure of this name, and just the cells that they choose."""
    options = FigureEntry.parse(experiment.figure_entries.get(figure, {"name": figure}))
    chosen, spare = (
        experiment.chosen(options.problems, options.policies),
        experiment.style == "paper",
    )
    planned = pd.DataFrame(
        {
            "heading": cell.problem if spare else heading(cell.problem, cell.arms_in_words),
            "place": experiment.styles[cell.policy],
            "parameter": cell.axis,
            "value": cell.swept[cell.axis] if cell.axis else math.nan,
            "panel": cell.panel,
            "series": cell.series,
            "swept": cell.swept,
            "explores": cell.settings["policy"]["name"] in EPSILON_GREEDY,
        }
        for cell in experiment.cells
    )

    def read(table: str, cells: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame:
        keys = CELL[:1] if table == "arms" else CELL
        wanted = {kind: cells[kind].unique().tolist() for kind in keys}
        names = None if columns is None else [*keys, *columns]
        rows = read_rows(files[table], wanted, names)
        chosen = cells[keys].drop_duplicates()
        is_grid = len(chosen) == math.prod(map(len, wanted.values()))
        return rows if is_grid else rows.merge(chosen)

    summary = read_table(files["summary"])
    planned["loss"] = experiment.objective.sign * summary[experiment.objective.column]
    problems = [experiment.cells[place].settings["problem"] for place in chosen]
    cells = summary.drop(columns=planned.columns, errors="ignore").join(planned)
    return Source(
        cells.iloc[chosen].reset_index(drop=True),
        read,
        any(each.get("drift") or each.get("changes") for each in problems),
        experiment.style,
        experiment.labels,
        experiment.scouts,
        experiment.objective,
        options,
        max(each.get("batch", 1) for each in problems),
    )


def read_table(file: Path) -> pd.DataFrame:
    """Several times as fast as `pd.read_parquet` for a small one."""
    with pq.ParquetFile(file, pre_buffer=False) as table:
        return table.read(use_threads=False).to_pandas(use_threads=False)


def read_rows(
    file: Path, wanted: Mapping[str, list[Any]], columns: list[str] | None = None
) -> pd.DataFrame:
    """Those with a wanted value in each of these columns. The whole need not fit in memory."""
    with pq.ParquetFile(file, pre_buffer=False) as table:
        schema, kept = table.read_row_groups([], columns, use_threads=False).schema, []
        sets = {name: pa.array(wanted[name], schema.field(name).type) for name in wanted}
        for batch in table.iter_batches(columns=columns, use_threads=False):
            kept.append(batch.filter(reduce(pc.and_, (pc.is_in(batch[n], sets[n]) for n in sets))))
    return pa.Table.from_batches(kept, schema).to_pandas(use_threads=False)


def heading(problem: str, arms_in_words: str) -> str:
    return problem if problem.startswith(arms_in_words) else f"{problem}: {arms_in_words}"


def symbol(parameter: str) -> str:
    return {"epsilon": "ε", "horizon": "Horizon T"}.get(parameter, parameter)


def runs_and_scouts(cells: pd.DataFrame) -> str:
    return run_counts(cells) + (" and their scouts" if cells.scouts.any() else "")


def has_log(cells: pd.DataFrame) -> bool:
    return "rows_counted" in cells and bool(cells.rows_counted.notna().any())


def unstopped_runs(cells: pd.DataFrame) -> str:
    """A remark in brackets, if any run under a stopping rule had not stopped."""
    count = int(cells.unstopped.sum()) if "unstopped" in cells else 0
    return f" ({count:,} in all had not stopped, and count as far as the horizon)" if count else ""


def run_counts(cells: pd.DataFrame) -> str:
    fewest, most = cells.runs.min(), cells.runs.max()
    return counted(most, "run") if fewest == most else f"{fewest:,} to {most:,} runs"
