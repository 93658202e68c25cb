"""Gathers a report's chapters."""

import json
import shlex
from pathlib import Path

from regretlab.report.chapters import chapter
from regretlab.report.typesetting import staged, typeset
from regretlab.study.plan import Plan


def build(
    plan: Plan, provenance: dict[str, str], results: Path, templates: Path, outputs: list[str]
) -> None:
    name = Path(outputs[0]).stem
    command = ["regretlab", "run", *[name] * (name != "report"), *plan.overrides]
    with staged(templates) as stage:
        data = {
            "chapters": [chapter(each, results / each.name, stage) for each in plan.chapters(name)],
            "audits": [
                json.loads((results / "audit" / audit / "verdicts.json").read_bytes())
                for audit in plan.audit_chapters(name)
            ],
            "command": shlex.join(command),
            "provenance": list(provenance.items()),
        }
        typeset(stage, "main.typ", data, outputs)
