"""Judges an audit's claims, and writes the verdicts."""

import json
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from regretlab import plugins
from regretlab.analysis.tables import write_table
from regretlab.api import cores
from regretlab.audit.loading import Audit, Claim, load_audit
from regretlab.audit.replays import Replay
from regretlab.audit.sampling import sample
from regretlab.audit.terms import RUNS_TO_DECIDE, Trial
from regretlab.audit.verdict import Verdict, shown
from regretlab.engine.batch import Progress
from regretlab.errors import InputError, suggest
from regretlab.files import replacing
from regretlab.report.provenance import default_templates
from regretlab.report.typesetting import staged, typeset
from regretlab.study.labels import settings_in_words

RISK = 0.025  # of any false refutation in a whole audit


def judge(audit: Audit, claim: Claim, threads: int, progress: Progress = int) -> Verdict:
    sampler = partial(sample, threads=threads, progress=progress)
    trial = Trial(claim.terms, RISK / len(audit.claims), sampler)
    verdict = claim.kind.judge(trial)
    sampled = not isinstance(claim.kind, Replay)
    if sampled and verdict.runs < RUNS_TO_DECIDE and verdict.outcome != "inconclusive":
        doubt = f"But {verdict.runs:,} runs are too few to decide; {RUNS_TO_DECIDE:,} would."
        return replace(verdict, outcome="inconclusive", reason=f"{verdict.reason} {doubt}")
    return verdict


def run_audit(file: Path, threads: int, progress: Progress = int) -> None:
    audit = load_audit(file)
    _write(audit, [_record(audit, c, judge(audit, c, threads, progress)) for c in audit.claims])


def print_audit(file: Path, only: str | None, progress: Progress = int) -> None:
    plugins.load_all()
    audit = load_audit(file)
    claims = [c for c in audit.claims if only in (None, c.name, c.name.rpartition(".")[0])]
    if not claims:
        names = [claim.name for claim in audit.claims]
        raise InputError(f"{file}: has no claim {only!r}; {suggest(only, names):.300}")
    records = []
    for claim in claims:
        records.append(_record(audit, claim, judge(audit, claim, cores(), progress)))
        print("\n".join(_lines(records[-1])), end="\n\n", flush=True)
    if only is None:
        print(f"{_tally(records)} See {_write(audit, records)}/verdicts.csv, .html and .pdf.")


def _record(audit: Audit, claim: Claim, verdict: Verdict) -> dict[str, Any]:
    first, terms = verdict.evidence[0], claim.terms
    interval = f" ({shown(first.low)} to {shown(first.high)})" * (first.low < first.high)
    runs = f"{verdict.runs:,} run" + "s" * (verdict.runs > 1)
    policy = f"{settings_in_words(terms.policy)} on " if terms.policy else ""
    return {
        "claim": claim.name,
        "verdict": verdict.outcome,
        "says": terms.says.strip(),
        "note": terms.note.strip(),
        "published": verdict.published,
        "quantity": first.label,
        "ours": first.ours,
        "ours_low": first.low,
        "ours_high": first.high,
        "runs": verdict.runs,
        "tolerance": verdict.tolerance,
        "reason": verdict.reason,
        "explanations": "; ".join(verdict.explanations),
        "command": shlex.join(
            ["regretlab", "audit", audit.file.as_posix(), f"--claim={claim.name}"]
        ),
        "set_up": f"{policy}{terms.problem.title}, {terms.horizon:,} steps",
        "ours_in_words": f"{first.label}: {shown(first.ours)}{interval}, from {runs}",
        "evidence": [each._asdict() for each in verdict.evidence],
    }


def _lines(record: dict[str, Any]) -> Iterator[str]:
    yield f"{record['verdict'].upper()}  {record['claim']}: {record['says']}"
    details = {
        "published": f"{record['published']}; tolerance {record['tolerance']}",
        "ours": record["ours_in_words"],
        "why": record["reason"],
        "fits if": record["explanations"],
        "note": record["note"],
        "repeat": record["command"],
    }
    for label, text in details.items():
        indents = {"initial_indent": f"  {label:<11}", "subsequent_indent": " " * 13}
        yield from textwrap.wrap(text, 10**6 if label == "repeat" else 100, **indents)  # type: ignore[arg-type]


def _tally(records: list[dict[str, Any]]) -> str:
    counts = Counter(record["verdict"] for record in records)
    return ", ".join(f"{counts[o]} {o}" for o in ("reproduced", "refuted", "inconclusive")) + "."


def _write(audit: Audit, records: list[dict[str, Any]]) -> Path:
    folder = Path("results/audit") / audit.file.stem
    head = {"name": audit.file.stem, "source": audit.source.strip(), "note": audit.note.strip()}
    data = head | {"tally": _tally(records), "claims": records}
    write_table(
        pd.DataFrame(records).drop(columns=["ours_in_words", "evidence"]), folder / "verdicts.csv"
    )
    with replacing(folder / "verdicts.json") as draft:
        draft.write_text(json.dumps(data, indent=1))
    with staged(default_templates()) as stage:
        typeset(stage, "audit.typ", data, [folder / "verdicts.html", folder / "verdicts.pdf"])
    return folder
