"""Wall-clock time and peak memory of the workflow, in scratch folders.

python benchmarks/pipeline.py [CASE ...]      prints a Markdown table; by default, of all cases
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil
from studies import PROJECT, SNAKEMAKE, THREE_ARMS, chosen_names, greedy, write_study

import regretlab


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of all processes' resident memory, shared pages counted in each


Rows = Iterator[tuple[str, Cost, str]]


def snakemake(folder: Path, *arguments: str, cold: bool = False) -> Cost:
    environment = os.environ | ({"REGRETLAB_CACHE": str(folder / "compiled")} if cold else {})
    command, peak = [*SNAKEMAKE, *arguments, "--cores", "8"], 0
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    return Cost(seconds, peak / 1e6)


def shipped_study(folder: Path) -> Path:
    for inputs in ("config", "data"):
        shutil.copytree(PROJECT / inputs, folder / inputs)
    return folder


def fresh_run(folder: Path, **experiment: object) -> Cost:
    """With the machine code already kept."""
    regretlab.simulate(THREE_ARMS, greedy(), 10, 10)
    return snakemake(write_study(folder, only=experiment))


def epsilons(count: int) -> dict[str, list[float]]:
    return {"epsilon": [n / count for n in range(1, count + 1)]}


def tables_share(folder: Path, cost: Cost) -> str:
    """From the last simulated run to the last table: checking the shards, and tabulating them."""
    logs = ((folder / f"logs/only/{job}.log").read_text() for job in ("gather", "tables"))
    seconds = sum(float(re.match(r"Done in (\S+) s", log)[1]) for log in logs)
    return f"tables take {seconds:.1f} s, or {seconds / cost.seconds:.0%}"


def default(folder: Path) -> Rows:
    shipped_study(folder)
    yield "the default study with its audits, from cold", snakemake(folder, cold=True), ""
    figure = snakemake(folder, "results/testbed/figures/regret.svg", cold=True)
    yield "one figure from cached tables", figure, ""
    yield "nothing to do", min(snakemake(folder) for _ in range(5)), ""
    yield "`snakemake --version`", min(snakemake(folder, "--version") for _ in range(5)), ""


def quick(folder: Path) -> Rows:
    cost = snakemake(shipped_study(folder), "--config", "set=preset=quick", cold=True)
    yield "the `quick` preset, from cold", cost, ""


def sweep(folder: Path) -> Rows:
    swept, sizes = epsilons(10), {"horizon": 100_000, "runs": 10_000}
    cost = fresh_run(folder, sweep=swept, **sizes)
    start = time.perf_counter()
    for epsilon in swept["epsilon"]:
        regretlab.simulate(THREE_ARMS, greedy(epsilon), **sizes)
    engine = time.perf_counter() - start
    remark = f"{cost.seconds / engine:.2f}× the {engine:.1f} s of `regretlab.simulate`"
    yield "10¹⁰ steps: ten ε, each 10⁴ runs of 10⁵ steps", cost, remark


def cells(folder: Path) -> Rows:
    few, many = (
        fresh_run(folder / str(count), sweep=epsilons(count), horizon=1000, runs=100)
        for count in (200, 2000)
    )
    yield "200 cells of 100 runs of 1,000 steps", few, tables_share(folder / "200", few)
    longer = f"{many.seconds / few.seconds:.1f}× as long"
    yield "2,000 such cells", many, f"{longer}; {tables_share(folder / '2000', many)}"


def long(folder: Path) -> Rows:
    yield "100 runs of 10⁸ steps", fresh_run(folder, horizon=10**8, runs=100), ""


def wide(folder: Path) -> Rows:
    yield "10⁶ runs of 1,000 steps", fresh_run(folder, horizon=1000, runs=10**6), ""


def short(folder: Path) -> Rows:
    for horizon, scouts in product((100, 1000), (True, False)):
        own, swept = folder / f"{horizon}-{scouts}", {"epsilon": [0.01, 0.05, 0.1, 0.3]}
        cost = fresh_run(own, sweep=swept, horizon=horizon, runs=10**6, scouts=scouts)
        job = f"four ε, each 10⁶ runs of {horizon:,} steps{'' if scouts else ', without scouts'}"
        yield job, cost, tables_share(own, cost)


CASES = {case.__name__: case for case in (default, quick, sweep, cells, long, wide, short)}

if __name__ == "__main__":
    names = chosen_names("case", CASES, __doc__)
    print("| job | seconds | peak MB | |\n|---|--:|--:|---|")
    for name in names:
        with TemporaryDirectory() as scratch:
            for job, cost, remark in CASES[name](Path(scratch)):
                print(
                    f"| {job} | {cost.seconds:.1f} | {cost.megabytes:.0f} | {remark} |", flush=True
                )
