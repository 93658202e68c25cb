"""The body of each rule. Locally, jobs are threads of Snakemake's own process."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from regretlab.analysis.tables import write_table, write_tables
from regretlab.analysis.tuning import as_played
from regretlab.audit import judging
from regretlab.audit.answers import write_answers
from regretlab.audit.auditing import verdict_row, write_verdicts
from regretlab.audit.lesson import worked_example
from regretlab.audit.loading import Audit
from regretlab.audit.own_claims import OwnClaims, load_claims
from regretlab.plan.experiments import Experiment, Plan
from regretlab.plan.paths import AUDITS, RESULTS, Files
from regretlab.report.ab_test import write_answer
from regretlab.report.building import build
from regretlab.report.latex import write_summary
from regretlab.store import deciding
from regretlab.store.records import TABLES_CODE, VERDICTS_CODE, results_code, write_record
from regretlab.store.rounds import Decider
from regretlab.store.shards import simulate_shard
from regretlab.support.threads import Progress
from regretlab.workflow.bundles import Bundling
from regretlab.workflow.study import CLAIMS, CLAIMS_CODE, Study, read_round
from regretlab.workflow.tracing import traced_runs


def decider(study: Study, target: str, tuning: Sequence[str]) -> Decider:
    """`tuning` has the experiment's table of that name, if the target is its claims."""
    if target.startswith(CLAIMS):
        audit = _claims(study.plan.experiment(target.removeprefix(CLAIMS)), tuning[0]).audit
        return partial(judging.decide, audit, audit.claims)
    if target.startswith("audit/"):
        audit = study.audit(target.removeprefix("audit/"))
        return partial(judging.decide, audit, audit.claims)
    return partial(deciding.decide, study.plan.experiment(target))


def decide(
    decide: Decider, earlier: Sequence[str], output: str, bundling: Bundling, progress: Progress
) -> None:
    before = read_round(earlier[0]) if earlier else None
    if before:
        before.repair(progress)
    decided = decide(before)
    replace(decided, bundles=bundling.deal(decided)).write(Path(output))


def simulate(
    file: str, bundle: int, receipt: str, threads: Callable[[], int], progress: Progress
) -> None:
    decided = read_round(file)
    for shard in decided.bundles[bundle]:
        if not Path(shard.path).exists():  # another target or an earlier attempt may have made it
            simulate_shard(decided.cells[shard.cell], shard, threads(), progress)
    Path(receipt).touch()


def gather(last_round: str, output: str, progress: Progress) -> None:
    read_round(last_round).repair(progress)
    shutil.copy(last_round, output)


def tabulate(experiment: Experiment, gathered: str, outputs: Mapping[str, str]) -> None:
    decided, files = read_round(gathered), _paths(outputs)
    write_tables(experiment, decided.decisions, files)
    write_record(files["record"], experiment.digest, results_code(*TABLES_CODE), decided.shards)


def judge(audit: Audit, gathered: str, outputs: Mapping[str, str]) -> None:
    files, shards = _paths(outputs), read_round(gathered).shards
    write_verdicts(audit, [verdict_row(audit, claim) for claim in audit.claims], files)
    write_record(files["record"], audit.digest, results_code(*VERDICTS_CODE), shards, audit.file)


def answer(experiment: Experiment, tuning: str, gathered: str, outputs: Mapping[str, str]) -> None:
    claims, files = _claims(experiment, tuning), _paths(outputs)
    write_answers(claims, files)
    shards = read_round(gathered).shards
    write_record(files["record"], claims.digest, results_code(*CLAIMS_CODE), shards)


def trace(experiment: Experiment, tuning: str, output: str) -> None:
    write_table(traced_runs(as_played(experiment, pd.read_parquet(tuning))), Path(output))


def latex(experiment: Experiment, summary: str, output: str) -> None:
    write_summary(experiment, Path(summary), Path(output))


def answer_page(experiment: Experiment, tables: Mapping[str, str], outputs: Sequence[str]) -> None:
    write_answer(experiment, _paths(tables), list(map(Path, outputs)))


def report(plan: Plan, name: str, parts: Sequence[str], outputs: Sequence[str]) -> None:
    files = list(map(Path, parts))
    chapters = {
        each.name: {
            file.name.removesuffix(".parquet"): file
            for file in files
            if file.is_relative_to(RESULTS / each.name)
        }
        for each in plan.chapters(name)
    }
    audits = [file for file in files if file.suffix == ".json" and file.is_relative_to(AUDITS)]
    build(plan, name, chapters, audits, list(map(Path, outputs)), worked_example)


def _claims(experiment: Experiment, tuning: str) -> OwnClaims:
    return load_claims(as_played(experiment, pd.read_parquet(tuning)))


def _paths(named: Mapping[str, str]) -> Files:
    return {name: Path(file) for name, file in named.items()}
