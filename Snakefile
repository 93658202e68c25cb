# config → shards → tables → figures → report. See docs/workflow.md.

from regretlab.study.plan import FIGURES, FORMATS
from regretlab.workflow import jobs
from regretlab.workflow.bundles import RECEIPT
from regretlab.workflow.cluster import requests
from regretlab.workflow.session import Session
from regretlab.workflow.study import LATEX, REPORTS, TABLES, VERDICTS

session = Session(workflow)
study, workload = session.study, session.workload


wildcard_constraints:
    experiment="|".join(study.plan.experiments),
    report="|".join(["report", *study.plan.experiments]),
    audit="|".join(study.plan.audits) or "none",
    figure="|".join(FIGURES),
    format="|".join(kind for kind in FORMATS if kind != "csv"),


onstart:
    session.start()


onsuccess:
    session.finish(succeeded=True)


onerror:
    session.finish(succeeded=False)


rule all:
    input:
        study.everything("report"),


include: "workflow/rules/simulate.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/report.smk"
