"""Interrupts a study in each of its stages, and checks that the same command then finishes it.

python benchmarks/interruptions.py [TRIALS]      24 by default; prints a Markdown table
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import psutil
from studies import REGRETLAB, SNAKEMAKE, THREE_ARMS, build, greedy, tables, write_study

COMMANDS = {"regretlab run": [*REGRETLAB, "run"], "snakemake": [*SNAKEMAKE, "--cores", "8"]}
MOST_SECONDS_TO_STOP = 2
# A stage begins when such a file appears; the signal comes up to so many seconds later.
STAGES = {
    "starting": ("config", 1.5),
    "compiling": ("compiled/*", 2),
    "simulating": ("results/cache/*/seed*", 2),
    "tabulating": ("results/only/.draft*", 0.2),
    "drawing": ("results/only/figures/*.svg", 0.5),
    "typesetting": ("report/.draft*", 0),
}


def study(folder: Path) -> Path:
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
            "runs": 2000,
        },
    )


def interrupt(folder: Path, command: list[str], how: signal.Signals, stage: str) -> float | None:
    """The seconds until none of its processes is left, or None if it had already finished."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, process_group=0, **quiet)
    sign, latest = STAGES[stage]
    while not any(folder.glob(sign)) and process.poll() is None:
        time.sleep(0.005)
    with suppress(subprocess.TimeoutExpired):
        process.wait(random.uniform(0, latest))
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
    os.environ["REGRETLAB_CACHE"] = warm = str(scratch / "compiled")
    build(undisturbed := study(scratch / "undisturbed"), *COMMANDS["snakemake"])
    print("| stage | command | signal | stopped in, s | shards kept | faults |")
    print("|---|---|---|--:|--:|---|")
    ways = list(product(STAGES, COMMANDS, (signal.SIGKILL, signal.SIGINT)))
    sound = True
    for stage, name, how in islice(cycle(ways), trials):
        stopping = None
        while stopping is None:
            folder = study(Path(mkdtemp(dir=scratch)))
            os.environ["REGRETLAB_CACHE"] = (
                str(folder / "compiled") if stage == "compiling" else warm
            )
            stopping = interrupt(folder, COMMANDS[name], how, stage)
        kept = shards(folder)
        build(folder, *COMMANDS[name])
        checks = {
            "slow to stop": stopping > MOST_SECONDS_TO_STOP,
            "tables differ": tables(folder) != tables(undisturbed),
            "no report": not (folder / "report/report.pdf").exists(),
            "shards redone": not kept <= shards(folder),
            "drafts left": any(folder.glob("re*/**/.draft*")),
        }
        faults = ", ".join(fault for fault, found in checks.items() if found)
        sound &= not faults
        row = stage, name, how.name, f"{stopping:.2f}", str(len(kept)), faults or "none"
        print(f"| {' | '.join(row)} |", flush=True)
    return sound


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("trials", nargs="?", type=int, default=4 * len(STAGES))
    with TemporaryDirectory() as scratch:
        sys.exit(0 if main(parser.parse_args().trials, Path(scratch)) else 1)
