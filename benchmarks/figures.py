"""CPU time and memory of all of an experiment's figures and its report, from finished tables.

python benchmarks/figures.py [FOLDER]      prints a Markdown table; a FOLDER keeps the results
"""

import json
import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from studies import files_in, tabulate, write_trace

from regretlab.plan.experiments import Plan
from regretlab.plan.paths import RESULTS
from regretlab.plan.planning import make_plan
from regretlab.report.building import build

SHAPES = (1, 4), (1, 100), (10, 10), (100, 1), (1, 200), (1, 2000), (40, 50)  # problems, policies
APART, TOGETHER = [["png"], ["svg"], ["csv"]], [["svg", "csv"]]


def experiment(problems: int, policies: int) -> dict[str, object]:
    sweep = {
        "epsilon": [round(0.001 ** (i / policies), 7) for i in range(policies)],
        "gap": [round(0.4 * (i + 1) / problems, 7) for i in range(problems)],
    }
    return {
        "question": "What do the figures cost?",
        "problems": [{"family": "bernoulli", "arms": 3, "best": 0.5}],
        "policies": [{"name": "epsilon_greedy", "schedule": {"name": "constant"}}],
        "sweep": sweep,
        "horizon": 1000,
        "seeds": [0],
        "runs": 32,
    }


def tables() -> Plan:
    plan = make_plan(Path("config"))
    for name, each in plan.experiments.items():
        tabulate(each, RESULTS / name)
        write_trace(each, RESULTS / name)
    return plan


def figures(plan: Plan, name: str, jobs: list[list[str]]) -> tuple[float, float]:
    """Each of a figure's `jobs` writes it in some formats."""
    from regretlab.figures.drawing import draw

    for figure in plan.experiments[name].figures:
        for suffixes in jobs:
            files = (RESULTS / name / f"figures/{figure}.{suffix}" for suffix in suffixes)
            draw(plan.experiments[name], files_in(RESULTS / name), *files)
    return cost()


def report(plan: Plan, name: str) -> tuple[float, float]:
    outputs = [Path(f"report/{name}.{kind}") for kind in ("html", "pdf")]
    build(plan, name, {name: files_in(RESULTS / name)}, [], outputs)
    return cost()


def cost() -> tuple[float, float]:
    """Of this process, start-up included: CPU seconds, and megabytes at the peak."""
    return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    names = [f"shape{problems}x{policies}" for problems, policies in SHAPES]
    Path("config/experiment").mkdir(parents=True, exist_ok=True)
    Path("config/config.yaml").write_text(json.dumps({"experiments": names}))
    for name, shape in zip(names, SHAPES, strict=True):
        Path(f"config/experiment/{name}.yaml").write_text(json.dumps(experiment(*shape)))
    print("| problems × policies | three formats apart, s | MB | SVG and CSV, s | MB ", end="")
    print("| report, s | MB |\n|---|" + "--:|" * 6)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        plan = fresh.submit(tables).result()
        for name, (problems, policies) in zip(names, SHAPES, strict=True):
            costs = [fresh.submit(figures, plan, name, jobs).result() for jobs in (APART, TOGETHER)]
            costs.append(fresh.submit(report, plan, name).result())
            print(
                f"| {problems} × {policies:,} |",
                *(f"{s:.1f} | {mb:.0f} |" for s, mb in costs),
                flush=True,
            )


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with TemporaryDirectory() as scratch, chdir(sys.argv[1] if sys.argv[1:] else scratch):
        main()
