"""An experiment's tidy tables, from its shards. Only a shard's runs are held at a time."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from regretlab.analysis import columns
from regretlab.analysis.columns import Columns, Measured
from regretlab.analysis.comparisons import standings
from regretlab.analysis.inference import estimates_table, tests_table
from regretlab.analysis.spool import Kept, Spool, spool_in
from regretlab.analysis.streaming import Stream, streaming
from regretlab.analysis.tails import Tail
from regretlab.analysis.tuning import tuning_table
from regretlab.engine.cell import Cell
from regretlab.engine.tally import Tally, merge
from regretlab.estimation.estimates import Unseen
from regretlab.lanes.primitives import Reals
from regretlab.model.metrics.probes import Objective
from regretlab.model.metrics.standard import REGRET
from regretlab.model.problems.base import Problem
from regretlab.plan.experiments import Experiment, PlannedCell
from regretlab.plan.paths import TABLES, Files
from regretlab.store.deciding import with_winners
from regretlab.store.parsing import parsed_cell
from regretlab.store.rounds import Decision
from regretlab.store.shards import read_shards
from regretlab.support.files import replacing
from regretlab.support.spreadsheets import inert
from regretlab.theory.base import Bound
from regretlab.theory.quantities import epsilon

_STREAMED = [name for name in TABLES if name not in ("summary", "tuning", "tests", "estimates")]


def write_tables(experiment: Experiment, decisions: list[Decision], files: Files) -> None:
    """The run times, which are never the same twice, only if `files` has a place for them."""
    played = with_winners(experiment, decisions)
    with ExitStack() as stack:
        streams = {name: stack.enter_context(streaming(files[name])) for name in _STREAMED}
        writer = _Writer(played, files["runs"].parent, streams)
        by_problem = groupby(
            zip(played.cells, decisions, strict=True), lambda pair: pair[0].problem
        )
        summary = pd.DataFrame([row for _, own in by_problem for row in writer.add_problem([*own])])
    swept = pd.DataFrame([cell.swept for cell in played.cells]).drop(
        columns="horizon", errors="ignore"
    )
    swept = swept.rename(columns={name: f"swept_{name}" for name in summary.columns})
    summary = pd.concat([summary.iloc[:, :2], _one_type_each(swept), summary.iloc[:, 2:]], axis=1)
    write_table(tuning_table(experiment, decisions), files["tuning"])
    write_table(tests_table(played, decisions), files["tests"])
    write_table(estimates_table(played), files["estimates"])
    write_table(summary, files["summary"])
    write_table(summary, files["csv"])
    if "timing" in files:
        timing = summary[["problem", "policy", "runs", "horizon"]].assign(seconds=writer.seconds)
        timing["steps_per_second"] = (timing.runs / timing.seconds * timing.horizon).round()
        write_table(timing.round(6), files["timing"])


def write_table(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as draft:
        if draft.suffix == ".parquet":
            table.to_parquet(draft, index=False)
        else:
            # Not `write_csv`, which quotes all text and spells True in lower case.
            form = {"sep": "\t" if draft.suffix == ".tsv" else ",", "lineterminator": "\n"}
            inert(table).to_csv(draft, index=False, encoding="utf-8-sig", **form)


class _Writer:
    def __init__(self, experiment: Experiment, folder: Path, streams: dict[str, Stream]) -> None:
        self.experiment, self.folder, self.streams = experiment, folder, streams
        self.objective = Objective.parse(experiment.objective_settings)
        self.seconds: list[float] = []
        self.arm_counts = {cell.arms for cell in experiment.cells}
        settings = {cell.problem: cell.settings["problem"] for cell in experiment.cells}
        self.problems = {label: Problem.parse(each) for label, each in settings.items()}
        self.named = any(problem.has_names() for problem in self.problems.values())
        self.any_real = any(problem.observations for problem in self.problems.values())
        self.any_stops = any(cell.stops for cell in experiment.cells)
        self.bounds = {name: kind() for name, kind in Bound.members().items()}
        no_rows = {"t": np.empty(0, np.int64), "value": np.empty(0), "missing": ""}
        self._add("bounds", experiment.cells[0], {"bound": "", "side": "", **no_rows})

    def add_problem(self, cells: list[tuple[PlannedCell, Decision]]) -> list[Columns]:
        """Returns its rows of the summary."""
        problem, summaries, losses, unseen = cells[0][0].problem, {}, {}, {}
        column, sign = self.objective.column, self.objective.sign
        with spool_in(self.folder) as spool:
            for cell, decision in cells:
                summaries[cell.policy], values, unseen[cell.policy] = self._add_cell(cell, decision)
                losses[cell.policy] = spool.keep(values)
            means = {policy: sign * summary[column] for policy, summary in summaries.items()}
            lines = {cell.policy: cell.series for cell, _ in cells}
            pairs, ranks = standings(losses, lines, means, unseen)
        self._add_arms(problem)
        self.streams["comparisons"].add({"problem": problem, **pairs})
        return [
            {"problem": problem, "policy": policy, "rank": ranks[policy], **summary}
            for policy, summary in summaries.items()
        ]

    def _add_arms(self, label: str) -> None:
        arms = columns.arms(self.problems[label], self.any_stops)
        if self.any_real:  # the others' counts are left empty
            arms["observations"] = pd.array(
                arms.get("observations", [None] * len(arms["arm"])), "Int64"
            )
        self.streams["arms"].add({"problem": label, **arms})

    def _add_cell(self, planned: PlannedCell, decision: Decision) -> tuple[Columns, Reals, Unseen]:
        """Its summary, and its objective as a loss in an order that more runs only extend."""
        cell, tail = parsed_cell(planned.key + planned.arm_names, planned.settings), Tail()
        names = columns.measured(cell, self.objective)
        finals: list[list[Kept]] = []  # [shard, scouted values and then the runs' own regret]
        with spool_in(self.folder) as spool:
            tally = merge(self._add_runs(planned, cell, decision.runs, names, spool, finals, tail))

            def final(row: int) -> Reals:
                return np.concatenate([shard[row][:] for shard in finals])

            summary = columns.summary(cell, tally, names, final, final(-1), tail)
            objective = names[self.objective.column]
            values = final(objective.row).reshape(-1, decision.runs).T.ravel()
        if self.experiment.precision:
            note = "" if decision.precision_reached else "precision not reached"
            summary |= {"precision_reached": decision.precision_reached, "note": note}
        self.seconds.append(float(tally.seconds))
        exploring = epsilon(cell, cell.steps.astype(float))
        self._add("curves", planned, columns.curves(cell, tally) | {"epsilon": exploring})
        self._add("checkpoints", planned, columns.checkpoints(cell, tally))
        self._add("pulls", planned, columns.pulls(cell, tally, self.named))
        self._add("tail", planned, tail.columns())
        self._add_bounds(planned, cell)
        unseen = objective.unseen(tally, summary[self.objective.column])
        return summary, self.objective.sign * values, unseen.times(self.objective.sign)

    def _add_runs(
        self,
        planned: PlannedCell,
        cell: Cell,
        runs: int,
        names: dict[str, Measured],
        spool: Spool,
        finals: list[list[Kept]],
        tail: Tail,
    ) -> Iterator[Tally]:
        """Fills in `finals` and `tail`, and yields each shard's tally without its runs."""
        shards = self.experiment.shards(planned, runs=runs)
        for shard, tally in zip(shards, read_shards(cell, shards), strict=True):
            rows = columns.runs(tally, names, shard.first, max(self.arm_counts))
            if len(self.arm_counts) > 1:
                rows |= _with_blanks(rows, tally.runs)
            self._add("runs", planned, {"seed": shard.seed, **rows})
            finals.append([spool.keep(row) for row in (*tally.scouted, tally.finals[REGRET])])
            tail.add(tally, shard.seed, shard.first)
            yield tally.without_runs()

    def _add_bounds(self, planned: PlannedCell, cell: Cell) -> None:
        """A bound whose conditions fail has one row, with no value and the reason in `missing`."""
        for name, bound in self.bounds.items():
            if bound.concerns(cell):
                missing = bound.why_missing(cell) or ""
                t, value = (
                    ([cell.horizon], [np.nan]) if missing else (cell.steps, bound.tabulate(cell))
                )
                rows = dict(bound=name, side=bound.side, t=t, value=value, missing=missing)
                self._add("bounds", planned, rows)

    def _add(self, table: str, cell: PlannedCell, rows: Columns) -> None:
        self.streams[table].add({"problem": cell.problem, "policy": cell.policy, **rows})


def _with_blanks(rows: Columns, runs: int) -> Columns:
    """Where problems differ in their numbers of arms, those that one lacks are left empty."""
    blanks: Columns = {}
    for name, column in rows.items():
        if name.startswith("pulls_") and name[6:].isdigit():
            counts = np.zeros(runs, np.int32) if column is None else column
            blanks[name] = pd.arrays.IntegerArray(counts, mask=np.full(runs, column is None))
        elif column is None:
            blanks[name] = np.full(runs, np.nan)
    return blanks


def _one_type_each(swept: pd.DataFrame) -> pd.DataFrame:
    """Parquet refuses a column of numbers and words, such as a step size of 0.1 or none."""
    return swept.astype({name: "str" for name in swept if swept[name].dtype == object})
