"""Each test changes one small study, and leaves its tables up to date for the next."""

import shutil

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support import A, greedy

import regretlab

MINE = "config/experiment/mine.yaml"
SUMMARY = "results/mine/summary.csv"
FIGURE = "results/mine/figures/regret"
EVERYTHING_AFTER_SIMULATING = {"tables": 1, "figure": 3, "report": 1}


@pytest.fixture(scope="module")
def study(checkout):
    (checkout / "config/config.yaml").write_text("experiments: [mine]\nruns: null\n")
    (checkout / MINE).write_text(
        "question: Which?\nproblems: [course_a]\npolicies: [epsilon_greedy, ucb1]\n"
        "sweep: {epsilon: [0.1, 0.2]}\nhorizon: 50\nseeds: [3, 4]\nruns: 40\nfigures: [regret]\n"
    )
    assert checkout.jobs() == {"simulate": 6, **EVERYTHING_AFTER_SIMULATING}
    return checkout


def table(study, name):
    return pd.read_parquet(study / f"results/mine/{name}.parquet")


def test_the_tables_hold_the_runs_that_python_gives(study):
    runs = table(study, "runs").query("policy == 'ε = 0.2' and seed == 4")
    expected = regretlab.simulate(A, greedy(0.2), 50, 40, seed=4).runs
    assert_array_equal(runs[expected.columns], expected)
    summary = pd.read_csv(study / "results/mine/summary.csv").set_index("policy")
    means = table(study, "runs").groupby("policy").regret.mean()
    assert dict(summary.regret) == pytest.approx(dict(means))


def test_a_second_run_does_nothing(study):
    assert "Nothing to be done" in study.attempt().stdout


def test_one_figure_is_built_alone(study):
    assert study.jobs(f"{FIGURE}.svg", f"{FIGURE}.pdf", f"{FIGURE}.png") == {}
    assert (study / f"{FIGURE}.pdf").is_file()
    assert (study / f"{FIGURE}.png").read_bytes().startswith(b"\x89PNG")
    drawn = (study / f"{FIGURE}.svg").read_bytes()
    (study / f"{FIGURE}.svg").unlink()
    assert study.jobs() == {"figure": 1, "report": 1}  # the report holds a copy of it
    assert (study / f"{FIGURE}.svg").read_bytes() == drawn


def test_files_are_byte_identical_on_one_core_and_on_eight(study):
    files = [*(study / "results/mine").glob("*.[pcj]*"), *(study / "report").glob("report.*")]
    before = {file: file.read_bytes() for file in files}
    shutil.rmtree(study / "results")
    assert study.jobs("--cores", "1")["simulate"] == 6
    assert {file: file.read_bytes() for file in files} == before


def test_a_new_epsilon_or_seed_simulates_only_what_is_new(study):
    (study / f"{FIGURE}.pdf").touch()
    before = table(study, "runs")
    study.edit(MINE, "0.2]", "0.2, 0.3]")
    assert study.jobs() == {"simulate": 2, **EVERYTHING_AFTER_SIMULATING}
    assert not (study / f"{FIGURE}.pdf").exists()  # it would be stale
    assert_array_equal(table(study, "runs").query("policy != 'ε = 0.3'"), before)
    study.edit(MINE, "[3, 4]", "[3, 4, 5]")
    assert study.jobs(SUMMARY)["simulate"] == 4


def test_a_damaged_shard_is_simulated_again_beside_new_ones(study):
    before = table(study, "runs")
    for shard in (study / "results/cache").glob("*/seed3-*"):
        shard.write_bytes(shard.read_bytes()[:-1])
    study.jobs(SUMMARY, "--config", "set=seeds=[3,6]")
    assert_array_equal(table(study, "runs").query("seed == 3"), before.query("seed == 3"))


def test_going_back_to_earlier_settings_shows_their_results(study):
    study.jobs(SUMMARY, "--config", "set=runs=7")
    assert (table(study, "summary").runs % 7 == 0).all()
    assert study.jobs(SUMMARY) == {"tables": 1}
    assert (table(study, "summary").runs % 40 == 0).all()


def test_nothing_stale_survives_the_loss_of_snakemakes_records(study):
    shutil.rmtree(study / ".snakemake")
    study.edit(MINE, "[0.1, 0.2", "[0.1")
    assert study.jobs() == EVERYTHING_AFTER_SIMULATING
    assert "ε = 0.2" not in set(table(study, "summary").policy)


def test_nothing_stale_survives_a_touch(study):
    study.edit(MINE, "horizon: 50", "horizon: 60")
    study.attempt("--touch")
    assert study.jobs()["tables"] == 1
    assert set(table(study, "summary").horizon) == {60}
    assert study.jobs() == {}


def test_editing_what_writes_the_csv_rebuilds_the_tables(study):
    study.edit(
        "src/regretlab/support/spreadsheets.py", "\nimport pandas", "\n# edited\nimport pandas"
    )
    assert study.jobs() == EVERYTHING_AFTER_SIMULATING


def test_editing_plot_code_or_prose_simulates_nothing(study):
    study.edit("src/regretlab/figures/layout.py", "\nimport ", "\n# edited\nimport ")
    assert study.jobs() == {"figure": 3, "report": 1}
    study.edit(MINE, "Which?", "Which one?")
    assert study.jobs() == {"report": 1}


def test_editing_a_policy_reruns_its_cells_and_no_others(study):
    before = table(study, "summary").set_index("policy").regret
    study.edit("src/regretlab/model/policies/ucb1.py", "sqrt(2 * log", "sqrt(200 * log")
    assert study.jobs(SUMMARY)["simulate"] == table(study, "runs").seed.nunique()
    changed = table(study, "summary").set_index("policy").regret != before
    assert list(changed.index[changed]) == ["UCB1"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("set=runs=1.5", "error: override 'runs=1.5': runs: must be"),
        ("rusn=5", "did you mean 'runs'?"),
    ],
)
def test_bad_input_gets_a_message_and_costs_no_result(study, option, message):
    done = study.attempt("--config", option)
    assert done.returncode != 0
    assert message in done.stdout
    assert "Traceback" not in done.stdout
    assert study.jobs(SUMMARY) == {}
