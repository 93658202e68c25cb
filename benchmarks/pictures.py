"""Draws the manual's pictures.

python benchmarks/pictures.py      renews docs/pictures/

First build ab_test, and the PNG of each figure that SHIPPED names.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes

import regretlab
from regretlab.plan.paths import CONFIG, RESULTS, TABLE_FILES, within
from regretlab.plan.planning import make_plan
from regretlab.report.ab_test import write_answer

FOLDER = Path(__file__).resolve().parents[1] / "docs/pictures"
SHIPPED = {
    "bounds": "epsilon_sweep/figures/regret",
    "stopping_time": "best_arm/figures/stopping_time",
    "optimal_play": "optimal_play/figures/regret",
    "fixed_budget": "fixed_budget/figures/sweep",
}
THREE_ARMS = {"family": "bernoulli", "means": [0.3, 0.5, 0.7]}
SCHEDULES = (
    0.1,
    "1/sqrt(t)",
    {"name": "exponential", "decay": 0.99},
    {"name": "linear", "epsilon": 1, "floor": 0.05, "steps": 500},
)


def greedy(*schedules: object) -> list[regretlab.Policy]:
    return [regretlab.EpsilonGreedy(schedule=each) for each in schedules]


def schedules() -> Axes:
    axes = pyplot.figure(figsize=(6.4, 3), layout="constrained").add_subplot()
    t = np.arange(1.0, 1001)
    for given, dashes in zip(SCHEDULES, ("-", "--", "-.", ":"), strict=True):
        schedule = regretlab.Schedule.parse(given)
        axes.plot(t, schedule.tabulate(t, 3, len(t)), dashes, label=schedule.title)
    axes.set(xlabel="Step", ylabel="Chance of exploring, ε", xlim=(0, len(t)), ylim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return axes


def context() -> Axes:
    problem = {"family": "linear", "arms": 10, "dimension": 5, "redraw": True}
    problem |= {"features": "sphere", "theta": "normal"}
    policies = [regretlab.LinearEpsilonGreedy(epsilon=each) for each in (0, 0.05)]
    policies += [regretlab.LinearThompson(), regretlab.SquareCB()]
    return regretlab.compare(problem, policies, 2000, 500).plot()


def pictures() -> Iterator[tuple[str, Axes]]:
    first = regretlab.compare(THREE_ARMS, [*greedy(0.01, 0.1, 0.3), regretlab.UCB1()], 1000, 2000)
    yield "regret", first.plot()
    yield "optimal", first.plot("optimal")
    longer = [*greedy(0.01, 0.1, "1/sqrt(t)"), regretlab.UCB1()]
    yield "long_run", regretlab.compare(THREE_ARMS, longer, 30_000, 2000).plot()
    two_arms = {"family": "gaussian", "means": [0, 1]}
    commit = {"name": "explore_then_commit", "pulls": 30}
    yield "tail", regretlab.simulate(two_arms, commit, 50_000, 2000).plot("tail")
    yield "schedules", schedules()
    yield "context", context()


def answer_page(file: Path) -> None:
    """Without the empty foot of the page."""
    experiment = make_plan(CONFIG).experiment("ab_test")
    write_answer(experiment, within(RESULTS / "ab_test", TABLE_FILES), [file])
    page = pyplot.imread(file)
    last = np.flatnonzero((page < 1).any(axis=(1, 2)))[-1]
    pyplot.imsave(file, page[: last + 60])


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, figure in SHIPPED.items():
        shutil.copy(FOLDER.parents[1] / f"results/{figure}.png", FOLDER / f"{name}.png")
    answer_page(FOLDER / "ab_test.png")
    for name, axes in pictures():
        axes.figure.savefig(FOLDER / f"{name}.png", dpi=110)
