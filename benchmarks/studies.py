"""Scratch studies, for the scripts that try the workflow."""

import argparse
import json
import subprocess
import sys
from collections.abc import Collection
from functools import partial
from pathlib import Path

from regretlab.analysis.tables import write_tables
from regretlab.plan.paths import RECORD, TABLE_FILES, TRACE, Files, within
from regretlab.store.deciding import decide
from regretlab.store.records import TABLES_CODE, results_code, write_record
from regretlab.store.rounds import play_rounds
from regretlab.support.threads import no_progress
from regretlab.workflow import jobs

PROJECT = Path(__file__).resolve().parents[1]
REGRETLAB = [sys.executable, "-m", "regretlab"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", str(PROJECT / "Snakefile")]
THREE_ARMS = {"family": "bernoulli", "means": [0.3, 0.5, 0.7]}


def greedy(epsilon: float = 0.1) -> dict:
    return {"name": "epsilon_greedy", "schedule": {"name": "constant", "epsilon": epsilon}}


def write_study(folder: Path, audits: dict | None = None, **experiments: dict) -> Path:
    """An experiment has ε-greedy on three arms and one seed, unless it says otherwise."""
    usual = {"question": "Which?", "problems": [THREE_ARMS], "policies": [greedy()], "seeds": [0]}
    files = {"config": {"experiments": list(experiments), "audits": list(audits or ())}}
    files |= {f"experiment/{name}": usual | each for name, each in experiments.items()}
    files |= {f"audit/{name}": each for name, each in (audits or {}).items()}
    for name, content in files.items():
        file = folder / f"config/{name}.yaml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content))
    return folder


def build(folder: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def tables(folder: Path) -> dict[Path, bytes]:
    files = [*folder.glob("results/*/*.parquet"), *folder.glob("results/**/*.csv")]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def tabulate(experiment, folder: Path, threads: int = 1, progress=no_progress) -> Files:
    """What the workflow's jobs do for an experiment's tables, in this process."""
    decided = play_rounds(partial(decide, experiment), threads, progress)
    write_tables(experiment, decided.decisions, files := within(folder, TABLE_FILES))
    write_record(folder / RECORD, experiment.digest, results_code(*TABLES_CODE), decided.shards)
    return files


def write_trace(experiment, folder: Path) -> None:
    jobs.trace(experiment, folder / TABLE_FILES["tuning"], folder / TRACE)


def files_in(folder: Path) -> Files:
    """An experiment's tables and pictures, as its figures and its chapter are given them."""
    pictures = {file.name: file for file in folder.glob("figures/*.svg")}
    return within(folder, TABLE_FILES | {"trace": TRACE}) | pictures


def chosen_names(kind: str, known: Collection[str], about: str) -> list[str]:
    """Those on the command line, or else all."""
    parser = argparse.ArgumentParser(description=about.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar=kind.upper(), help=", ".join(known))
    names = parser.parse_args().names or list(known)
    if unknown := set(names) - set(known):
        parser.error(f"there is no {kind} {min(unknown)}; choose from {', '.join(known)}")
    return names
