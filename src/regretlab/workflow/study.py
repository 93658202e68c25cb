"""A study's files, and what each depends on."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regretlab.plan.experiments import Experiment
from regretlab.plan.paths import (
    ANSWER_FILES,
    AUDITS,
    CLAIM_FILES,
    CLAIMS_RECORD,
    FORMATS,
    LATEX,
    RESULTS,
    SCRATCH,
    STATE,
    TABLE_FILES,
    TABLES,
    TRACE,
    VERDICT_FILES,
)
from regretlab.report.provenance import TEMPLATES, provenance, template_files
from regretlab.store.records import (
    TABLES_CODE,
    VERDICTS_CODE,
    own_folder,
    read_record,
    results_code,
)
from regretlab.store.rounds import Round
from regretlab.support.digests import code_digest, digest, files_digest
from regretlab.support.errors import InputError
from regretlab.support.files import replacing
from regretlab.support.threads import computed_once
from regretlab.workflow.folder import stopping_at_faults
from regretlab.workflow.planning import CheckedPlan

if TYPE_CHECKING:
    from regretlab.audit.loading import Audit

ROUND = f"{SCRATCH.as_posix()}/{{target}}/round{{round}}.json"
RECEIPT = f"{SCRATCH.as_posix()}/{{target}}/round{{round}}-{{bundle}}.done"
GATHERED = f"{SCRATCH.as_posix()}/{{target}}/gathered.json"
FIGURE = "results/{experiment}/figures/{figure}.{format}"
FIGURE_LOG = "logs/{experiment}/figures/{figure}.{format}.log"
PICTURES_LOG = FIGURE_LOG.replace("{format}", "svg")
CLAIMS = "_claims/"  # before its name, the target of an experiment's claims
CLAIMS_CODE = ("regretlab.audit.answers",)
REPORTS = "report/{report}.html", "report/{report}.pdf"
_MOST_ROUNDS_KEPT = 1024


@computed_once(_MOST_ROUNDS_KEPT)
def read_round(file: str) -> Round:
    return Round.read(Path(file))


class Study:
    def __init__(self, checked: CheckedPlan, may_write: bool) -> None:
        self.plan, self._audit_digests, self._may_write = (
            checked.plan,
            checked.audit_digests,
            may_write,
        )
        self._claim_digests = checked.claim_digests
        self._audits: dict[str, Audit] = {}
        self._checked: set[str] = set()

    @cached_property
    def everything(self) -> list[str]:
        """What `snakemake` builds by default."""
        return self.everything_of("report")

    @stopping_at_faults()
    def everything_of(self, report: str) -> list[str]:
        """The report with its parts, and what a paper would take."""
        files = self._parts(report) + [file.format(report=report) for file in REPORTS]
        for each in self.plan.chapters(report):
            kinds = ["csv", "pdf", "png"] if each.style == "paper" else ["csv"]
            files += [_figure(each, figure, kind) for figure in each.figures for kind in kinds]
            files.append(f"results/{each.name}/{LATEX}")
            files += [f"results/{each.name}/{file}" for file in ANSWER_FILES if each.alpha]
        return files

    def experiment(self, wildcards: Any) -> Experiment:
        return self.plan.experiment(wildcards.experiment)

    def audit(self, name: str) -> "Audit":
        from regretlab.audit.loading import load_audit  # a run with nothing to do needs none

        if name not in self._audits:
            self._audits[name] = load_audit(Path(self.plan.audits[name]))
        return self._audits[name]

    def verdicts(self, audit: str) -> list[str]:
        return [f"{AUDITS.as_posix()}/{audit}/{file}" for file in VERDICT_FILES.values()]

    @property
    def figure_names(self) -> set[str]:
        return {name for each in self.plan.experiments.values() for name in each.possible_figures}

    @stopping_at_faults()
    def figure_tables(self, wildcards: Any) -> dict[str, str]:
        each, figure = self.experiment(wildcards), wildcards.figure
        if figure not in each.possible_figures:
            raise InputError(f"the experiment {each.name} has no {figure} figure")
        files = {name: TABLE_FILES[name] for name in TABLES}
        files |= {"trace": TRACE} if figure == "trace" else {}
        return {name: f"results/{each.name}/{file}" for name, file in files.items()}

    @stopping_at_faults()
    def report_parts(self, wildcards: Any) -> list[str]:
        return self._parts(wildcards.report)

    def _parts(self, report: str) -> list[str]:
        files = []
        for each in self.plan.chapters(report):
            files += [f"results/{each.name}/{file}" for file in TABLE_FILES.values()]
            files += [_figure(each, figure, "svg") for figure in each.figures]
            files += [f"results/{each.name}/{file}" for file in CLAIM_FILES.values() if each.claims]
        return files + [f for name in self.plan.audit_chapters(report) for f in self.verdicts(name)]

    def remove_what_follows_from_tables(self, name: str) -> None:
        """What nobody asks for again must not outlive the tables that it was made from."""
        drawn = {log.name.partition(".")[0] for log in Path("logs", name, "figures").glob("*")}
        each = self.plan.experiments[name]
        files = [
            _figure(each, figure, kind) for figure in drawn | self.figure_names for kind in FORMATS
        ]
        further = TRACE, LATEX, CLAIMS_RECORD, *CLAIM_FILES.values(), *ANSWER_FILES
        others = (RESULTS / name / file for file in further)
        for file in (*map(Path, files), *others):
            file.unlink(missing_ok=True)

    # Snakemake does not see imported code, so each rule has a digest of it among its params.

    @stopping_at_faults()
    def tables_digest(self, wildcards: Any) -> str:
        return digest(self.experiment(wildcards).digest, self._tables_code)

    @stopping_at_faults()
    def figures_digest(self, wildcards: Any) -> str:
        return self._figure_digest(self.experiment(wildcards), wildcards.figure)

    @stopping_at_faults()
    def trace_digest(self, wildcards: Any) -> str:
        code = results_code("regretlab.workflow.tracing")
        return digest(self.experiment(wildcards).traced.digest, self._tables_code, code)

    @stopping_at_faults()
    def claims_digest(self, wildcards: Any) -> str:
        if not (each := self.experiment(wildcards)).claims:
            raise InputError(f"the experiment {each.name} has no claims")
        return self._claims_digest(each)

    @stopping_at_faults()
    def latex_digest(self, wildcards: Any) -> str:
        code = code_digest("regretlab.report.latex")
        each = self.experiment(wildcards)
        return digest(each.looks_digest, each.table, self._tables_code, code)

    @stopping_at_faults()
    def answer_digest(self, wildcards: Any) -> str:
        if not (each := self.experiment(wildcards)).alpha:
            raise InputError(f"the experiment {each.name} has no answer page; set its inference")
        code = self._tables_code, code_digest("regretlab.report.ab_test"), self._templates
        return digest(each.digest, each.title, code)

    def verdicts_digest(self, wildcards: Any) -> str:
        return digest(self._audit_digest(wildcards.audit), self._verdicts_code, self._templates)

    @stopping_at_faults()
    def report_digest(self, wildcards: Any) -> str:
        chapters, audits = (
            self.plan.chapters(wildcards.report),
            self.plan.audit_chapters(wildcards.report),
        )
        return digest(
            [
                (each.title, each.question, each.figures, each.table, list(each.figure_entries))
                for each in chapters
            ],
            [self._figure_digest(each, name) for each in chapters for name in each.figures],
            [self._claims_digest(each) for each in chapters if each.claims],
            results_code("regretlab.audit.lesson"),
            [(self._audit_digest(name), self._verdicts_code) for name in audits],
            self.plan.overrides,
            provenance(),
            self._templates,
            code_digest("regretlab.report.building"),
        )

    def _figure_digest(self, each: Experiment, figure: str) -> str:
        code = self._tables_code, code_digest("regretlab.figures.drawing")
        return digest(each.looks_digest, each.figure_entries.get(figure, {"name": figure}), code)

    def _claims_digest(self, each: Experiment) -> str:
        return digest(self._claim_digests[each.name], results_code(*CLAIMS_CODE))

    @stopping_at_faults()
    def _audit_digest(self, name: str) -> str:
        return self._audit_digests.get(name) or self.audit(name).digest

    @cached_property
    def _tables_code(self) -> str:
        return results_code(*TABLES_CODE)

    @cached_property
    def _verdicts_code(self) -> str:
        return results_code(*VERDICTS_CODE)

    @cached_property
    def _templates(self) -> str:
        return files_digest(template_files(TEMPLATES))

    # Dates and Snakemake's records can mislead, as after --touch. So each rule also has an input
    # that is renewed whenever what is on disk does not vouch for the same digest.

    def outdated(self, log: str, digest_of: Callable[[Any], str]) -> Callable[[Any], list[str]]:
        """For a rule whose log ends in the digest that it was built from."""

        def marker(wildcards: Any) -> list[str]:
            file = log.format(**wildcards)
            return self._marker(file, lambda: _ends_in(Path(file), digest_of(wildcards)))

        return marker

    @stopping_at_faults()
    def outdated_tables(self, wildcards: Any) -> list[str]:
        each = self.experiment(wildcards)
        folder, wanted = RESULTS / each.name, (each.digest, self._tables_code)
        return self._marker(folder.as_posix(), lambda: _recorded(folder) == wanted)

    def outdated_verdicts(self, wildcards: Any) -> list[str]:
        name, folder = wildcards.audit, AUDITS / wildcards.audit

        def is_current() -> bool:
            if (source := read_record(folder).get("source")) not in (None, self.plan.audits[name]):
                shutil.copytree(folder, own_folder(Path(source)), dirs_exist_ok=True)  # another's
                return False
            typeset = _ends_in(
                Path(f"logs/audit/{name}/verdicts.log"), self.verdicts_digest(wildcards)
            )
            return typeset and _recorded(folder) == (self._audit_digest(name), self._verdicts_code)

        return self._marker(folder.as_posix(), is_current)

    def _marker(self, name: str, is_current: Callable[[], bool]) -> list[str]:
        # In a folder of its own, since Snakemake lists each folder only once.
        marker = STATE / "outdated" / digest(name) / "marker"
        if self._may_write and name not in self._checked:
            self._checked.add(name)
            if not is_current():
                with replacing(marker) as draft:
                    draft.write_text(os.urandom(8).hex())  # Snakemake looks past a mere new date
        return [marker.as_posix()] if marker.exists() else []


def _figure(experiment: Experiment, figure: str, kind: str) -> str:
    return FIGURE.format(experiment=experiment.name, figure=figure, format=kind)


def _recorded(folder: Path) -> tuple[Any, Any]:
    record = read_record(folder)
    return record.get("settings"), record.get("code")


def _ends_in(log: Path, wanted: str) -> bool:
    with suppress(OSError):
        return log.read_bytes().rstrip().endswith(wanted.encode())
    return False
