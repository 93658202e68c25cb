"""The body of each rule. Locally, jobs are threads of Snakemake's own process."""

from pathlib import Path
from typing import Any

from regretlab.study.plan import FIGURES, FORMATS, RESULTS
from regretlab.workflow.loading import cell_of, load
from regretlab.workflow.session import Session


def simulate(session: Session, wildcards: Any, receipt: str) -> None:
    with session.job("simulate", wildcards.bundle) as progress, session.core:
        for shard in session.workload.bundles.shards[wildcards.bundle]:
            if not Path(shard.path).exists():  # an audit or an earlier attempt may have made it
                cell = cell_of(session.plan.cells[shard.cell])
                load("study.shards").simulate_shard(cell, shard, session.threads(1), progress)
        Path(receipt).touch()


def tabulate(session: Session, wildcards: Any, threads: int) -> None:
    experiment, folder = (
        session.plan.experiments[wildcards.experiment],
        RESULTS / wildcards.experiment,
    )
    with session.job("tables", experiment.name) as progress:
        _remove_figures(folder)
        load("analysis.tables").write_tables(experiment, folder, session.threads(threads), progress)


def trace(session: Session, wildcards: Any, tuning: str, output: str) -> None:
    with session.job():
        experiment = session.plan.experiments[wildcards.experiment]
        table = load("analysis.traces").first_runs(experiment, tuning)
        load("analysis.tables").write_table(table, output)


def draw(session: Session, wildcards: Any, output: str) -> None:
    experiment, file = session.plan.experiments[wildcards.experiment], Path(output).absolute()
    with session.job():
        if session.painters:
            session.painters.draw(experiment, file)
        else:  # the job has a process to itself
            load("figures.drawing").draw(experiment, file.parents[1], file)


def latex(session: Session, wildcards: Any, file: Path) -> None:
    experiment = session.plan.experiments[wildcards.experiment]
    with session.job():
        load("report.latex").write_summary(experiment, file.parent, file)


def report(session: Session, outputs: list[str]) -> None:
    plan, study = session.plan, session.study
    with session.job():
        load("report.building").build(plan, study.provenance, RESULTS, study.templates, outputs)


def audit(session: Session, wildcards: Any, threads: int) -> None:
    file = Path(session.plan.audits[wildcards.audit].file)
    with session.job("audit", wildcards.audit) as progress:
        load("audit.auditing").run_audit(file, session.threads(threads), progress)


def _remove_figures(folder: Path) -> None:
    """Those that nobody asks for again must not outlive the tables that they were drawn from."""
    for figure in FIGURES:
        for suffix in FORMATS:
            (folder / "figures" / f"{figure}.{suffix}").unlink(missing_ok=True)
