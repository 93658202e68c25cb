"""An experiment's chapter, as data for the template."""

import json
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from regretlab.analysis.tuning import as_played
from regretlab.config.labels import in_words, settings_in_words
from regretlab.figures.choosing import evenly
from regretlab.figures.source import read_rows, read_table, run_counts, source_of
from regretlab.model.metrics.base import Metric
from regretlab.model.policies.base import Policy
from regretlab.model.policies.schedules import Schedule
from regretlab.model.problems.base import Problem
from regretlab.model.stopping.base import StoppingRule
from regretlab.plan.experiments import Experiment
from regretlab.plan.paths import Files
from regretlab.report.captions import caption
from regretlab.report.findings import still_linear
from regretlab.report.pictures import Chart
from regretlab.report.rankings import rankings
from regretlab.report.wording import listing, quoted
from regretlab.theory.base import Bound

_MOST_SETTINGS = 36  # rows in a table of the set-up
_MOST_ARM_TABLES, _FEW_OBSERVATIONS = 6, 10
_MOST_LETTERS = 300  # of one setting; the listing at the back has it whole


def chapter(experiment: Experiment, files: Files, charts: list[Chart]) -> dict[str, Any]:
    """`files` are its tables, its verdicts, and its figures, which are added to `charts`."""
    summary, tuning = (read_table(files[name]) for name in ("summary", "tuning"))
    bounds = read_rows(files["bounds"], {"t": experiment.horizons})
    bounds = bounds.drop_duplicates(["problem", "policy", "bound"])
    played = as_played(experiment, tuning)
    linear = set() if experiment.claims else still_linear(source_of(experiment, files))
    settings = {cell.problem: cell.settings["problem"] for cell in played.cells}
    problems = {label: Problem.parse(each) for label, each in settings.items()}
    tuned = tuning[tuning.chosen][["problem", "policy", "setting"]].to_numpy().tolist()
    holding = bounds.bound[bounds.missing == ""].unique()
    figures = []
    for name in experiment.figures:
        charts.append(chart := Chart(files[f"{name}.svg"]))
        kind = experiment.kind_of(name)
        figures.append(
            {
                "number": len(charts) - 1,
                "size": [chart.width, chart.height],
                "alt": chart.alternative,
                "caption": caption(kind, partial(source_of, experiment, files, name), bounds),
                "stepped": kind == "trace",
                "folded": _is_folded(experiment, name),
            }
        )
    return {
        "name": experiment.name,
        "title": experiment.title,
        "question": experiment.question,
        "size": f"{_size_in_words(experiment, summary)} {_scouts_in_words(experiment, summary)}",
        "answers": json.loads(files["verdicts.json"].read_bytes()) if experiment.claims else [],
        "problems": _settings_table(
            ["Problem", "Arms"], [(k, _problem_in_words(p)) for k, p in problems.items()]
        ),
        "arms": _arm_tables(files["arms"], problems),
        "policies": _settings_table(
            ["Policy", "Settings"], _policies_in_words(experiment, tuning, problems)
        ),
        "has_context": any(problem.context.dimension for problem in problems.values()),
        "stops": any(cell.stops for cell in experiment.cells),
        "tuning": _tuning_in_words(experiment),
        "tuned": _settings_table(["Problem", "Policy", "Chosen"], tuned),
        "formulas": {
            name: _description(kind) for name, kind in dict(_rules(played, problems)).items()
        },
        "bounds": {name: _description(Bound.members()[name]) for name in holding},
        "figures": figures,
        **rankings(played, summary, files["comparisons"], linear),
    }


def _is_folded(experiment: Experiment, figure: str) -> bool:
    """A chapter with claims keeps to the figures that its author chose for them."""
    chosen = figure in experiment.figure_entries or figure == experiment.figures[0]
    return bool(experiment.claims and experiment.figure_entries) and not chosen


def _settings_table(header: list[str], rows: list[Any]) -> dict[str, Any]:
    shown = evenly(rows, _MOST_SETTINGS)
    note = f"These are {len(shown)} of {len(rows):,} rows, evenly spaced."
    return {"header": header, "rows": shown, "notes": [note] if len(shown) < len(rows) else []}


def _arm_tables(file: Path, problems: dict[str, Problem]) -> list[dict[str, Any]]:
    """Of arms that are real or have names, best first, so that a misread file would be seen."""
    arms = read_rows(file, {"problem": evenly(problems, _MOST_ARM_TABLES)})
    tables = []
    for problem, own in arms.groupby("problem", sort=False):
        real = "observations" in own and own.observations.notna().all()
        if not real and (own.name == own.arm.astype(str)).all():
            continue
        ranked = own.sort_values("mean", ascending=False, kind="stable")
        rows = [
            [str(row.arm), row.name, "drawn" if pd.isna(row.mean) else f"{row.mean:.4g}"]
            + ([f"{row.observations:,}"] if real else [])
            for row in ranked[:_MOST_SETTINGS].itertuples()
        ]
        whole = f"These are the best of {len(own):,} arms; {file.as_posix()} has all."
        notes = [whole] if len(rows) < len(own) else []
        if (played := problems[problem]).data_lines:
            notes.append("A mean is what always pulling that arm earns on these rows.")
            notes += _features_in_words(played)
        elif real and (few := ranked.observations.iloc[0]) < _FEW_OBSERVATIONS:
            notes.append(
                f"The best arm has only {few} of the {own.observations.sum():,} observations, so "
                "it may lead by luck. The setting min_observations leaves such arms out."
            )
        header = ["Arm", f"Name, in {problem}", "Mean", *(["Observations"] if real else [])]
        tables.append({"header": header, "rows": rows, "notes": notes})
    return tables


def _features_in_words(problem: Problem) -> list[str]:
    names = [name for name, _, _ in problem.feature_scales]
    return [f"Policies see the features {listing(map(quoted, names))}."] if names else []


def _size_in_words(experiment: Experiment, summary: pd.DataFrame) -> str:
    seeds = "each of seeds" if len(experiment.seeds) > 1 else "seed"
    seeds += f" {listing(map(str, experiment.seeds))}"
    steps = listing((f"{horizon:,}" for horizon in experiment.horizons), "or")
    if experiment.precision is None:
        return (
            f"Each policy plays each problem {experiment.all_runs:,} times, for "
            f"{steps} steps: {experiment.runs:,} runs on {seeds}."
        )
    return (
        f"Each policy plays each problem, for {steps} steps a run, until its "
        f"{experiment.objective.mean} is known to ±{100 * experiment.precision:.12g}% or it has "
        f"had {max(experiment.most_runs.values()):,} runs on {seeds}. "
        f"Each took {run_counts(summary)} in all."
    )


def _scouts_in_words(experiment: Experiment, summary: pd.DataFrame) -> str:
    if not experiment.scouts:
        return "Scouts were turned off, so every mean is a plain sample mean."
    if not (scouted := int((summary.scouts > 0).sum())):
        return "No scouts were started."
    most = (summary.scouts // summary.runs).max()
    return (
        f"In {scouted:,} of the {len(summary):,} pairings of policy and problem, each run also "
        f"has scouts: up to {most:,}."
    )


def _problem_in_words(problem: Problem) -> str:
    """Its title, which has the plain numbers, and then whatever else it sets."""
    fields, own = type(problem).model_fields, dict(problem)
    shown = {"names", "delay", "batch", *(["means"] if problem.arm_count <= 5 else [])}
    rest = [
        f"{key} = {textwrap.shorten(in_words(value), _MOST_LETTERS, placeholder=' …')}"
        for key, value in own.items()
        if key not in shown
        and value != fields[key].default
        and (problem.data_files or isinstance(value, tuple))
    ]
    return "; ".join([problem.title, *rest])


def _policies_in_words(
    experiment: Experiment, tuning: pd.DataFrame, problems: dict[str, Problem]
) -> list[tuple[str, str]]:
    settings = {cell.policy: cell.settings["policy"] for cell in experiment.cells}
    words = {label: settings_in_words(each) for label, each in settings.items()}
    for label, rows in tuning.groupby("policy"):
        tried = rows.setting.unique()
        shown = "; ".join(evenly(tried, _MOST_SETTINGS))
        more = (
            f"; and {len(tried) - _MOST_SETTINGS:,} between" if len(tried) > _MOST_SETTINGS else ""
        )
        words[label] += f", but with the best of: {shown}{more}"
    for label, each in settings.items():
        policy = Policy.parse(each)
        parts: list[Any] = [policy, *filter(None, [policy.stopping_rule])]
        known = (part.knowledge(problem) for part in parts for problem in problems.values())
        if told := dict.fromkeys(filter(None, known)):
            words[label] += f". It is told {listing(told)}."
    return list(words.items())


def _tuning_in_words(experiment: Experiment) -> str:
    if not experiment.tuning_seeds:
        return ""
    return (
        f"Tuned parameters were chosen for each problem by {experiment.objective.mean} on "
        f"{experiment.runs:,} runs of each tuning seed: "
        f"{listing(map(str, experiment.tuning_seeds))}."
    )


def _rules(experiment: Experiment, problems: dict[str, Problem]) -> Iterator[tuple[str, Any]]:
    policies, schedules = Policy.members(), Schedule.members()
    for policy in (cell.settings["policy"] for cell in experiment.cells):
        yield policy["name"], policies[policy["name"]]
        if schedule := policy.get("schedule"):
            yield schedule["name"], schedules[schedule["name"]]
        if isinstance(rule := policy.get("stop"), dict):
            yield f"stop {rule['name']}", StoppingRule.members()[rule["name"]]
    for problem in (each for each in problems.values() if each.data_lines):
        yield f"family {problem.family}", type(problem)
    for metric in experiment.cells[0].settings["metrics"]:
        yield f"metric {metric['name']}", Metric.members()[metric["name"]]


def _description(kind: Any) -> str:
    """For a part that the template has no typeset formula for: its docstring."""
    title = getattr(kind, "title", None) if issubclass(kind, Bound) else getattr(kind, kind.tag)
    words = (kind.__doc__ or "no description given.").replace("`", "").split()
    return f"{title}: {' '.join(words)}"
