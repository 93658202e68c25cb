"""Every feature through Python, the command and Snakemake, on a small input and on a large one.

python benchmarks/features.py [FEATURE ...]      prints a Markdown table; by default, of all

An entry is the wall-clock seconds of a fresh process on all cores, with its machine code already
kept and no results. It ends at the summary, unless its row names another outcome. A blank is a
call that the interface does not offer.
"""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from replay import WITH_FEATURES, write_log
from studies import (
    PROJECT,
    REGRETLAB,
    SNAKEMAKE,
    THREE_ARMS,
    build,
    chosen_names,
    greedy,
    write_study,
)

from regretlab.engine.compiler import cache_folder

SIZES, INTERFACES = ("small", "large"), ("Python", "the command", "Snakemake")
CLASSROOM = {"problems": [THREE_ARMS], "policies": [greedy()], "horizon": 1000, "runs": 2000}
TARGETS = {
    "summary": "results/only/summary.csv",
    "figure": "results/only/figures/regret.png",
    "trace": "results/only/trace.parquet",
    "audit": "audit_paper",
    "report": "all",
}
NOT_IN_PYTHON = {"tuning_seeds", "precision"}
UCB1, THOMPSON, LINUCB = ({"name": name} for name in ("ucb1", "thompson", "linucb"))
CLASSICS = [greedy(), UCB1, THOMPSON]
TEN_ARMS = {"family": "bernoulli", "means": [0.25 + 0.025 * arm for arm in range(10)]}
CAPTIONS = {"family": "empirical", "file": str(PROJECT / "data/caption_contest_509.csv")}
CAPTIONS["outcomes"] = {"unfunny": 1, "somewhat_funny": 2, "funny": 3}
DIGITS = {"family": "labelled", "file": str(PROJECT / "data/digits.csv"), "label_column": "digit"}
LINEAR = {"family": "linear", "arms": 10, "dimension": 5, "features": "sphere", "theta": "normal"}


def example(name: str) -> str:
    return (PROJECT / f"docs/examples/{name}.py").read_text(encoding="utf-8")


class Feature(NamedTuple):
    """In an experiment's keys: `small` changes the classroom's, and `large` changes those again."""

    title: str
    small: dict
    large: dict
    outcome: str = "summary"  # one of TARGETS
    plugin: str = ""  # its source
    logged: bool = False  # whether the problem is a log, with ten rows for each step


FEATURES = {
    "plain": Feature("a plain simulation", {"scouts": False}, {"horizon": 10**5, "runs": 20_000}),
    "sweep": Feature(
        "a sweep of ε",
        {"policies": [{"name": "epsilon_greedy"}], "sweep": {"epsilon": [0.01, 0.03, 0.1, 0.3]}},
        {"sweep": {"epsilon": [n / 100 for n in range(1, 51)]}, "horizon": 10_000},
    ),
    "horizons": Feature(
        "a sweep of the horizon",
        {"policies": [UCB1], "sweep": {"horizon": [100, 300, 1000]}},
        {"sweep": {"horizon": [10**4, 10**5, 2 * 10**5]}},
    ),
    "scouts": Feature(
        "scouts",
        {
            "problems": [{"family": "gaussian", "means": [0, 1]}],
            "policies": [{"name": "explore_then_commit", "pulls": 30}],
        },
        {"horizon": 50_000, "runs": 16_000},
    ),
    "real": Feature(
        "real arms from a CSV file",
        {"problems": [CAPTIONS], "policies": [greedy(), UCB1]},
        {"horizon": 70_000},
    ),
    "metric": Feature(
        "your own metric as the objective",
        {"policies": [greedy(), UCB1], "objective": "switches"},
        {"horizon": 200_000},
        plugin=example("switches"),
    ),
    "tuning": Feature(
        "tuning",
        {
            "policies": [{"name": "ucb", "tune": {"c": [0.25, 0.5, 1, 2]}}],
            "tuning_seeds": [1_000_000],
        },
        {"horizon": 50_000},
    ),
    "precision": Feature(
        "a precision", {"precision": "2%"}, {"precision": "0.06%", "horizon": 10_000}
    ),
    "vectorised": Feature(
        "a vectorised plug-in",
        {"policies": [{"name": "my_ucb"}]},
        {"horizon": 300_000},
        plugin=example("my_ucb"),
    ),
    "compiled": Feature(
        "a compiled plug-in",
        {"policies": [{"name": "my_greedy"}]},
        {"horizon": 150_000},
        plugin=example("my_greedy"),
    ),
    "interpreted": Feature(
        "an interpreted plug-in",
        {"policies": [{"name": "my_greedy"}], "runs": 20, "scouts": False},
        {"runs": 1000},
        plugin=example("my_greedy") + '\n    fastest_way = "interpreted"\n',
    ),
    "wrappers": Feature(
        "wrappers, with drift and delay",
        {
            "problems": [THREE_ARMS | {"drift": 0.005, "delay": 10}],
            "policies": [
                {"name": "sliding_window", "window": 300, "policy": UCB1},
                {"name": "least_share", "share": "10%", "policy": THOMPSON},
            ],
        },
        {"horizon": 100_000},
    ),
    "stopping": Feature(
        "a stopping rule",
        {
            "policies": [{"name": name, "stop": "chernoff"} for name in ("uniform", "t3c")],
            "horizon": 50_000,
            "objective": "stopping_time",
        },
        {"problems": [THREE_ARMS | {"means": [0.3, 0.5, 0.55]}], "runs": 20_000},
    ),
    "budget": Feature(
        "a fixed budget",
        {
            "problems": [TEN_ARMS],
            "policies": [{"name": "successive_rejects"}, {"name": "sequential_halving"}],
            "objective": "wrong_choice",
            "scouts": False,
        },
        {"horizon": 16_000, "runs": 40_000},
    ),
    "optimal": Feature(
        "optimal play",
        {
            "problems": [{"family": "bernoulli", "means": "uniform", "arms": 2}],
            "policies": [{"name": "bayes_optimal"}, {"name": "gittins", "discount": 0.99}],
            "horizon": 100,
        },
        {"horizon": 300, "runs": 200_000},
    ),
    "inference": Feature(
        "inference, with a calibrated test",
        {
            "problems": [{"family": "bernoulli", "means": [0.04, 0.045, 0.06], "batch": 100}],
            "policies": [THOMPSON],
            "inference": {"alpha": 0.05},
            "scouts": False,
        },
        {"horizon": 28_000, "runs": 4000},
    ),
    "context": Feature(
        "a context",
        {"problems": [LINEAR | {"redraw": True}], "policies": [LINUCB], "runs": 200},
        {"horizon": 10_000, "runs": 3000},
    ),
    "labelled": Feature(
        "labelled data", {"problems": [DIGITS], "policies": [LINUCB], "runs": 20}, {"runs": 500}
    ),
    "log": Feature(
        "a log", {"policies": [LINUCB], "runs": 200}, {"horizon": 10_000, "runs": 1000}, logged=True
    ),
    "trace": Feature("a trace of the last 1,000 steps", {}, {"horizon": 10**8}, "trace"),
    "figure": Feature("a figure", {"policies": CLASSICS}, {"horizon": 50_000}, "figure"),
    "audit": Feature("an audit", {}, {"horizon": 400_000}, "audit"),
    "report": Feature("the report", {"policies": CLASSICS}, {"horizon": 50_000}, "report"),
}


def prepare(folder: Path, feature: Feature, size: str) -> dict:
    """Writes the study, and returns its experiment."""
    experiment = CLASSROOM | feature.small | (feature.large if size == "large" else {})
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "plugins").mkdir(parents=True)
    if feature.plugin:
        (folder / "plugins/own.py").write_text(feature.plugin, encoding="utf-8")
    if feature.logged:
        rows = 10 * experiment["horizon"]
        experiment["problems"] = [write_log(folder / "log.csv", WITH_FEATURES, rows, True, 0)]
    if "precision" in experiment:
        del experiment["runs"]
    if "horizon" in experiment.get("sweep", ()):
        del experiment["horizon"]
    audits = {"paper": audit_of(experiment)} if feature.outcome == "audit" else {}
    write_study(folder, audits, only=experiment)
    return experiment


def audit_of(experiment: dict) -> dict:
    claim = {"says": "The middle ε loses least.", "problem": experiment["problems"][0]}
    claim |= {"policy": {"name": "epsilon_greedy"}, "horizon": experiment["horizon"]}
    claim["compare"] = {"vary": {"epsilon": [0, 0.1, 0.5]}, "best": 0.1}
    return {"source": "a paper", "claims": {"middle": claim | {"our_runs": experiment["runs"]}}}


def in_python(feature: Feature, experiment: dict) -> list[str] | None:
    if feature.outcome in ("audit", "report") or NOT_IN_PYTHON & experiment.keys():
        return None
    (problem,), policies = experiment["problems"], experiment["policies"]
    sweep = experiment.get("sweep", {})
    if "epsilon" in sweep:
        policies = [policy | {"epsilon": each} for policy in policies for each in sweep["epsilon"]]
    options = {key: experiment[key] for key in ("runs", "scouts", "objective") if key in experiment}
    lines = ["import regretlab", f"problem, policies, options = {problem, policies, options}"]
    lines += ["regretlab.load_plugin('plugins/own.py')"] if feature.plugin else []
    for horizon in sweep.get("horizon") or [experiment["horizon"]]:
        played = f"regretlab.compare(problem, policies, {horizon}, **options)"
        if feature.outcome == "trace":
            lines += [f"regretlab.trace(problem, *policies, {horizon}, first={horizon - 999})"]
        elif feature.outcome == "figure":
            lines += [f"{played}.plot().figure.savefig('regret.png')"]
        elif "inference" in experiment:
            lines += [
                "def z(problem, seed):",
                f"    asked = dict(options, horizon={horizon}, seed=seed, metrics=['largest_z'])",
                "    return regretlab.simulate(problem, *policies, **asked).runs.largest_z",
                "null = regretlab.without_differences(problem)",
                f"cutoff = regretlab.calibrated_cutoff(z(null, 1), **{experiment['inference']})",
                "false_alarms, power = z(null, 0) > cutoff, z(problem, 0) > cutoff",
            ]
        else:
            lines += [f"{played}.summary"]
    return [sys.executable, "-c", "\n".join(lines)]


def calls(feature: Feature, experiment: dict) -> dict[str, list[str] | None]:
    target = TARGETS[feature.outcome]
    command, snakemake = [*REGRETLAB, "run", target], [*SNAKEMAKE, target, "--cores", "8"]
    if feature.outcome == "audit":
        command = [*REGRETLAB, "audit", "config/audit/paper.yaml"]
    if feature.outcome == "trace":
        first = experiment["horizon"] - 999
        command = [*REGRETLAB, "trace", "only", f"--first={first}"]
        snakemake = snakemake if first == 1 else None  # its rule traces only a run's start
    return dict(zip(INTERFACES, (in_python(feature, experiment), command, snakemake), strict=True))


def seconds(folder: Path, feature: Feature, size: str, interface: str) -> float | None:
    """Timed a second time if the first had to compile."""
    for _ in range(2):
        if not (call := calls(feature, prepare(folder, feature, size))[interface]):
            return None
        kept, start = set(cache_folder().glob("*")), time.perf_counter()
        build(folder, *call)
        taken = time.perf_counter() - start
        if set(cache_folder().glob("*")) == kept:
            return taken
    sys.exit(f"{feature.title}: machine code was still being added to {cache_folder()}")


def print_worst(times: dict[tuple[str, str, str], float]) -> None:
    slowest = max((entry for entry in times if entry[1] == "small"), key=times.get)
    title, _, interface = slowest
    print(f"\nWorst small entry, by time: {title}, through {interface}, {times[slowest]:.1f} s.")
    ratios = {
        (title, interface): taken / python
        for (title, size, interface), taken in times.items()
        if size == "large" and interface != "Python"
        if (python := times.get((title, size, "Python")))
    }
    if ratios:
        title, interface = max(ratios, key=ratios.get)
        worst = f"{title}, through {interface}, {ratios[title, interface]:.1f}×"
        print(f"Worst large entry, by time over Python's: {worst}.")


def main(names: list[str], folder: Path) -> None:
    columns = [(size, interface) for size in SIZES for interface in INTERFACES]
    print("| feature |", *(f"{size}, {interface} |" for size, interface in columns))
    print("|---|" + "--:|" * len(columns))
    times = {}
    for feature in map(FEATURES.get, names):
        row = {column: seconds(folder, feature, *column) for column in columns}
        entries = (f"{taken:.1f} |" if taken else "|" for taken in row.values())
        print(f"| {feature.title} |", *entries, flush=True)
        times |= {(feature.title, *column): taken for column, taken in row.items() if taken}
    print_worst(times)


if __name__ == "__main__":
    names = chosen_names("feature", FEATURES, __doc__)
    with TemporaryDirectory() as scratch:
        main(names, Path(scratch, "study"))
