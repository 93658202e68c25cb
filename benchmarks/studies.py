"""Scratch studies, for the scripts that try the workflow."""

import json
import subprocess
import sys
from pathlib import Path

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
