"""Interrupts a study at random moments, and checks that the same command then finishes it.

python benchmarks/interruptions.py [TRIALS]      twenty by default; prints a Markdown table
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from studies import REGRETLAB, SNAKEMAKE, THREE_ARMS, build, greedy, tables, write_study

COMMANDS = {"regretlab run": [*REGRETLAB, "run"], "snakemake": [*SNAKEMAKE, "--cores", "8"]}
MOST_SECONDS_TO_STOP = 2


def study(folder: Path) -> Path:
    """With an empty compile cache, so that it compiles, simulates, tabulates, draws and audits."""
    os.environ["REGRETLAB_CACHE"] = str(folder / "compiled")
    claim = {"says": "It loses 11.", "problem": THREE_ARMS, "policy": greedy(), "horizon": 200}
    claim |= {"published": {"metric": "regret", "value": 11}}
    return write_study(
        folder,
        audits={"paper": {"source": "Made up", "claims": {"regret": claim}}},
        only={
            "policies": [greedy(), {"name": "ucb", "tune": {"c": [0.5, 2]}}],
            "sweep": {"epsilon": [0.01, 0.1, 0.3]},
            "seeds": [0, 1, 2],
            "tuning_seeds": [7],
            "horizon": 10_000,
            "runs": 4000,
        },
    )


def interrupt(folder: Path, command: list[str], how: signal.Signals, moment: float) -> float | None:
    """The seconds until none of its processes is left, or None if it had already finished."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, process_group=0, **quiet)
    with suppress(subprocess.TimeoutExpired):
        process.wait(moment)
        return None
    start = time.perf_counter()
    # A terminal sends Ctrl-C to the whole group; kill -9 reaches one process.
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    while survivors(process.pid) and time.perf_counter() - start < 60:
        time.sleep(0.02)
    process.wait()
    return time.perf_counter() - start


def survivors(group: int) -> bool:
    for process in psutil.process_iter():
        with suppress(psutil.Error, ProcessLookupError):
            if os.getpgid(process.pid) == group and process.status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def shards(folder: Path) -> set[tuple[Path, int]]:
    return {(file, file.stat().st_mtime_ns) for file in folder.glob("results/cache/*/seed*")}


def main(trials: int, scratch: Path) -> bool:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    start = time.perf_counter()
    build(undisturbed := study(scratch / "undisturbed"), *COMMANDS["snakemake"])
    whole = time.perf_counter() - start
    print("| command | signal | at, s | stopped in, s | shards kept | faults |")
    print("|---|---|--:|--:|--:|---|")
    ways = cycle(product(COMMANDS, (signal.SIGKILL, signal.SIGINT)))
    chance, sound = random.Random(0), True
    for trial, (name, how) in zip(range(trials), ways, strict=False):
        moment, stopping, attempt = whole * (trial + chance.random()) / trials, None, 0
        while stopping is None:
            moment, attempt = moment * (0.9 if attempt else 1), attempt + 1
            folder = study(scratch / f"{trial}-{attempt}")
            stopping = interrupt(folder, COMMANDS[name], how, moment)
        kept = shards(folder)
        build(folder, *COMMANDS[name])
        checks = {
            "slow to stop": stopping > MOST_SECONDS_TO_STOP,
            "tables differ": tables(folder) != tables(undisturbed),
            "no report": not (folder / "report/report.pdf").exists(),
            "shards redone": not kept <= shards(folder),
            "drafts left": any([*folder.glob("re*/**/.draft*")]),
        }
        faults = ", ".join(fault for fault, found in checks.items() if found)
        sound &= not faults
        row = name, how.name, f"{moment:.1f}", f"{stopping:.2f}", str(len(kept)), faults or "none"
        print(f"| {' | '.join(row)} |", flush=True)
    return sound


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("trials", nargs="?", type=int, default=20)
    with TemporaryDirectory() as scratch:
        sys.exit(0 if main(parser.parse_args().trials, Path(scratch)) else 1)
