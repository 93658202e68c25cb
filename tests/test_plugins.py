import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import PROJECT, A, B

import regretlab
from regretlab.cli import main
from regretlab.model.plugins import loaded_files

EXAMPLES = PROJECT / "docs/examples"
BONUS = 1.0
MISTAKE = """\
import math
from regretlab import *

class Mine(IndexPolicy):
    name = "{name}"

    def index(self, run, arm):
        {body}
"""


def python(script, folder, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def test_the_manuals_example_is_the_built_in_policy(tmp_path):
    example = (EXAMPLES / "my_ucb.py").read_text()
    assert example in (PROJECT / "docs/plugins.md").read_text(encoding="utf-8")
    assert len([line for line in example.splitlines() if line]) <= 10
    call = f"\nimport regretlab\nprint(regretlab.simulate({B}, MyUCB(), 200, 50).runs.regret.sum())"
    built_in = regretlab.simulate(B, {"name": "ucb"}, 200, 50).runs.regret.sum()
    assert float(python(example + call, tmp_path)) == built_in


def test_an_installed_package_offers_its_policies_through_an_entry_point(tmp_path):
    shutil.copy(EXAMPLES / "my_ucb.py", tmp_path / "shipped.py")
    (info := tmp_path / "shipped-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shipped\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[regretlab.plugins]\nshipped = shipped\n")
    script = (
        f"import regretlab; print(len(regretlab.simulate({A}, dict(name='my_ucb'), 9, 7).runs))"
    )
    assert python(script, tmp_path).strip() == "7"


class Bonus(regretlab.IndexPolicy):
    def index(self, run, arm):
        return run.estimate[arm] + bonus(run.pulls[arm])


def bonus(pulls):
    return BONUS / pulls


def test_a_changed_constant_is_never_served_from_the_compile_cache(monkeypatch):
    def regrets(compiled=True):
        return regretlab.simulate(B, Bonus(), 60, 4, compiled=compiled).runs.regret

    before = regrets()
    monkeypatch.setitem(globals(), "BONUS", 500.0)
    assert (regrets() != before).any()
    assert_array_equal(regrets(), regrets(compiled=False))


def test_uncompiled_code_can_print(capsys):
    class Talker(regretlab.Policy):
        def choose(self, run):
            print(run.t, run.pulls)
            return 1

    regretlab.trace(A, Talker(), 2, compiled=False)
    assert capsys.readouterr().out == "1 [0, 0, 0]\n2 [0, 1, 0]\n"


@pytest.mark.parametrize("example", ["my_ucb.py", "other_kinds.py"])
def test_check_passes_the_examples(example):
    command = [sys.executable, "-c", "import sys, regretlab.cli; sys.exit(regretlab.cli.main())"]
    said = subprocess.check_output([*command, "check", EXAMPLES / example], text=True)
    assert "million steps a second" in said
    assert "FAILED" not in said


MISTAKES = [
    ("return run.estimates[arm]", "line 8, in index: AttributeError: run has no 'estimates'"),
    ("return nothing", "line 8, in index: NameError: name 'nothing' is not defined"),
    ("assert run.t < 5; return 0", "line 8, in index: AssertionError"),
    ("run.estimate[arm]", "met a NaN score at step 4 of run 0"),
    ("run.pulls[arm] += 1; return 0", "line 8, in index: a policy may only read run.pulls"),
    ("return (", "line 8: '(' was never closed"),
    ("return log(run.estimate[arm] - 2)", "met a NaN score at step 4 of run 0"),
]


@pytest.mark.parametrize("number", range(len(MISTAKES)))
def test_a_mistake_gets_a_line_and_not_a_page(number, tmp_path, capsys):
    body, message = MISTAKES[number]
    file = tmp_path / f"mistake{number}.py"
    file.write_text(MISTAKE.format(name=file.stem, body=body))
    assert main(["check", str(file)]) != 0
    said = "".join(capsys.readouterr())
    assert message in said
    assert len(said.splitlines()) <= 3
    assert "line " not in message or str(file) in said


def test_a_file_that_fails_to_load_is_not_handed_to_workers(tmp_path):
    (file := tmp_path / "broken.py").write_text("1 / 0")
    with pytest.raises(regretlab.InputError, match=r"broken\.py, line 1"):
        regretlab.load_plugin(file)
    assert str(file) not in loaded_files()


def test_a_built_in_name_cannot_be_taken(tmp_path):
    (tmp_path / "clash.py").write_text(MISTAKE.format(name="ucb1", body="return 0"))
    with pytest.raises(regretlab.InputError, match=r"clash.py, line 4: .* 'ucb1' is taken"):
        regretlab.load_plugin(tmp_path / "clash.py")


@pytest.fixture(scope="module")
def study(checkout):
    shutil.copytree(EXAMPLES, checkout / "plugins")
    (checkout / "log.csv").write_text("arm,reward\na,0\na,1\nb,1\n")
    (checkout / "config/experiment/mine.yaml").write_text(
        "question: Which?\nhorizon: 200\nseeds: [0]\ntuning_seeds: [7]\nruns: 50\n"
        "figures: [trace]\n"
        "problems: [{family: laplace, means: [0, 1]}, {family: empirical, file: log.csv}]\n"
        "policies:\n  - {name: my_ucb, tune: {c: [50, 1, 500]}}\n"
        "  - {name: epsilon_greedy, schedule: {name: cube_root}}\n"
    )
    assert checkout.jobs("mine")["simulate"] == 8 + 2  # and each winner's
    return checkout


def test_plugins_reach_the_tables_and_the_report(study):
    page = (study / "report/mine.html").read_text(encoding="utf-8")
    assert "always pulling the worst arm" in page
    assert "cube_root: t^(−1/3)" in page
    assert study.jobs("mine") == {}


def test_tuning_chooses_on_its_own_seeds_and_reports_on_the_others(study):
    tuning, runs = (
        pd.read_parquet(study / f"results/mine/{n}.parquet") for n in ("tuning", "runs")
    )
    assert list(tuning.setting[tuning.chosen]) == ["c = 1", "c = 1"]
    problem = {"family": "empirical", "file": str(study / "log.csv")}
    tried, reported = (
        regretlab.simulate(problem, {"name": "ucb", "c": 1}, 200, 50, s) for s in (7, 0)
    )
    assert tuning.regret[tuning.chosen].iloc[1] == pytest.approx(tried.summary["regret"])
    assert_array_equal(runs.query("policy == 'my_ucb, tuned'").regret[50:], reported.runs.regret)


def test_an_edit_to_a_plugin_or_to_data_reruns_what_rests_on_it(study):
    target = "results/mine/summary.csv"
    study.edit("plugins/my_ucb.py", "log(run.t)", "log(run.t + 1)")
    assert study.jobs(target) == {"simulate": 6 + 2, "tables": 1}
    study.edit("log.csv", "a,0", "a,0.5")
    assert study.jobs(target) == {"simulate": 4 + 1, "tables": 1}


def test_a_mistake_in_a_plugin_stops_the_workflow_before_any_job(study):
    study.edit("plugins/my_ucb.py", "1 / sqrt(pull.pulls)", "1 / root(pull.pulls)")
    done = study.attempt("mine")
    assert done.returncode != 0
    assert "error: plugins/my_ucb.py, line 13, in learn: NameError" in done.stdout
    assert "Traceback" not in done.stdout
    assert "Finished job" not in done.stdout
