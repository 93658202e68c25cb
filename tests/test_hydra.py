"""What someone who knows Hydra expects."""

import json
from pathlib import Path

import pytest
import yaml
from studies import REGRETLAB, build, write_study
from support import A, greedy

import regretlab
from regretlab.cli import main
from regretlab.plan.planning import make_plan

BASE = {"question": "?", "problems": [A], "policies": [greedy()], "seeds": [0], "runs": 9}


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_study(tmp_path, first={"horizon": 10, "runs": 10, "figures": ["regret"]})


def write(**files):
    for name, content in files.items():
        file = Path("config", name.replace("__", "/") + ".yaml")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))


def plan(overrides=""):
    return make_plan(Path("config"), overrides)


def first(overrides):
    return plan(overrides).experiment("first")


@pytest.mark.parametrize(
    ("base", "entry"),
    [
        ("experiment__base", "base"),
        ("common", "/common@_here_"),
        ("shared__a", "/shared@_here_: a"),
    ],
)
def test_a_file_builds_on_a_base(base, entry):
    mine = f"defaults:\n- {entry}\n- optional size@_here_: huge\n- _self_\nhorizon: 7\nruns: 3"
    write(**{base: BASE, "experiment__mine": mine})
    experiments = plan().experiments
    assert list(experiments) == ["first", "mine"]
    assert (experiments["mine"].horizons, experiments["mine"].runs) == ([7], 3)


def test_the_place_of_self_decides_and_a_fault_is_laid_on_the_base():
    write(experiment__mine={"defaults": ["_self_", "_base"], "horizon": 7, "runs": 3})
    Path("config/experiment/_base.yaml").write_text(json.dumps(BASE))
    assert plan().experiments["mine"].runs == 9
    Path("config/experiment/_base.yaml").write_text(json.dumps(BASE | {"seeds": [-1]}))
    with pytest.raises(regretlab.InputError, match=r"_base.yaml: seeds\[0\]: must be"):
        plan()
    write(experiment__mine={"defaults": ["frist"]})
    with pytest.raises(regretlab.InputError, match=r"mine.yaml: defaults: .*did you mean 'first'"):
        plan()


def test_a_group_of_ones_own_with_a_global_package():
    write(
        config={
            "defaults": ["_self_", {"size": "small"}, {"optional local": "me"}],
            "experiments": ["first"],
        },
        size__small="# @package _global_\nruns: 4",
        size__large="# Note\n# @package _global_\nruns: 400\nexperiment: {first: {title: Big}}",
    )
    assert first("").runs == 4
    assert (first("size=large").runs, first("size=large").title) == (400, "Big")
    with pytest.raises(regretlab.InputError, match=r"'size=lrage'.*did you mean 'large'"):
        plan("size=lrage")


def test_files_in_sub_folders_go_by_their_paths():
    write(
        experiment__paper__one=BASE
        | {"horizon": 5, "problems": ["easy/two"], "figures": ["regret"]},
        experiment__old__junk="not: [yaml",
        problem__easy__two={"family": "bernoulli", "means": [0, 1]},
    )
    overrides = ["experiments=[paper/one]", "problem.easy.two.means.0=0.5"]
    (cell,) = plan(" ".join(overrides)).chapters("report")[0].cells
    assert cell.problem == "Bernoulli 0.5, 1"
    for command in ("run", "verify"):
        build(Path(), *REGRETLAB, command, *overrides)
    assert Path("results/paper/one/figures/regret.svg").is_file()


def test_a_key_of_ones_own_is_taken_only_if_something_uses_it():
    write(config={"experiments": ["first"], "steps": 12})
    with pytest.raises(regretlab.InputError, match="steps: unknown key"):
        plan()
    write(experiment__first=BASE | {"horizon": "${steps}"})
    assert (first("").horizons, first("steps=30").horizons) == ([12], [30])


def test_presets_work_in_any_study():
    assert (first("preset=quick").horizons, first("+preset=quick").all_runs) == ([1000], 2000)
    assert first("preset=full") == first("")
    write(preset__tiny={"runs": 2}, preset__quick={"runs": 3})
    assert (first("preset=tiny").runs, first("preset=quick").runs) == (2, 3)


@pytest.mark.parametrize(
    ("override", "labels"),
    [
        ("epsilon=0.1,0.2", ["ε = 0.1", "ε = 0.2"]),
        ("epsilon=0.3", ["ε = 0.3"]),
        ("epsilon=choice(0,1)", ["ε = 0", "ε = 1"]),
        ("epsilon=range(0.25,1,0.25)", ["ε = 0.25", "ε = 0.5", "ε = 0.75"]),
        ("+experiment.first.sweep.epsilon=0.5,0.6", ["ε = 0.5", "ε = 0.6"]),
        ("ties=first,random", ["ε = 0.1, ties = first", "ε = 0.1, ties = random"]),
    ],
)
def test_a_parameter_is_swept(override, labels):
    assert [cell.policy for cell in first(override).cells] == labels


def test_seeds_horizons_and_experiments_take_hydras_sweeps():
    assert first("seeds=range(0,5)").seeds == [0, 1, 2, 3, 4]
    assert (first("seeds=0,1").seeds, first("seeds=3").seeds) == ([0, 1], [3])
    assert first("horizon=100,1000").horizons == [100, 1000]
    assert plan("experiment=first").selected == ["first"]
    with pytest.raises(regretlab.InputError, match=r"'window=5,60'.*no problem or policy of any"):
        plan("window=5,60")


def test_a_sweep_that_another_experiment_cannot_take_stops_only_that_one():
    tuned = {
        "horizon": 5,
        "policies": [greedy() | {"tune": {"epsilon": [0, 1]}}],
        "tuning_seeds": [9],
    }
    write(experiment__tuned=BASE | tuned)
    assert len(first("epsilon=0.1,0.2").cells) == 2
    with pytest.raises(regretlab.InputError, match="cannot be both swept and tuned"):
        plan("epsilon=0.1,0.2").experiment("tuned")


def test_the_composed_config_and_the_version_are_printed(capsys):
    assert main(["run", "--cfg", "job", "runs=77", "epsilon=0.1,0.2"]) == 0
    shown = yaml.safe_load(capsys.readouterr().out)
    assert (shown["runs"], shown["sweep"]) == (77, {"epsilon": [0.1, 0.2]})
    assert main(["run", "--cfg", "job", "--resolve", "-p", "experiment.first"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["horizon"] == 10
    for words in (["--version"], ["run", "--version"]):
        with pytest.raises(SystemExit):
            main(words)
        assert capsys.readouterr().out.startswith("regretlab 0.")
    assert not Path("results").exists()


def test_a_multirun_keeps_each_jobs_results():
    build(
        Path(),
        *REGRETLAB,
        "run",
        "-m",
        "runs=20,30",
        "epsilon=0.1,0.2",
        "results/first/summary.csv",
    )
    for number, runs in enumerate((20, 30)):
        rows = Path(f"multirun/{number}/results/first/summary.csv").read_text("utf-8").splitlines()
        assert [f",10,{runs}," in row for row in rows] == [False, True, True]
