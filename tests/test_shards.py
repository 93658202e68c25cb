"""The shard cache, the tables built from it, and their upkeep. All in this process."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from intervals import committing
from numpy.testing import assert_allclose, assert_array_equal
from studies import tabulate
from support import A, greedy

import regretlab
from regretlab.analysis import spool
from regretlab.analysis.streaming import streaming
from regretlab.analysis.tables import write_table
from regretlab.cli import main
from regretlab.cli.auditing import audit_file
from regretlab.cli.cleaning import clean
from regretlab.cli.verifying import verify
from regretlab.engine.cell import Cell
from regretlab.plan.experiments import Shard
from regretlab.plan.paths import TABLE_FILES
from regretlab.plan.planning import make_plan
from regretlab.store import cache
from regretlab.store.pieces import pieces_of
from regretlab.store.records import read_record
from regretlab.store.shards import _cuts

HORIZON, TABLES, CACHE = 20, Path("results/mine"), Path("results/cache")
TUNED = {"policies": [greedy() | {"tune": {"epsilon": [0.1, 0.9]}}], "tuning_seeds": [9]}
AUDIT, FILES = Path("config/audit/paper.yaml"), list(TABLE_FILES.values())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("config/experiment").mkdir(parents=True)
    Path("config/config.yaml").write_text("experiments: [mine]")


def planned(overrides="", **changes):
    experiment = {"question": "?", "problems": [A], "policies": [greedy(0.1), greedy(0.5)]}
    experiment |= {"horizon": HORIZON, "seeds": [0, 1], "runs": 50} | changes
    Path("config/experiment/mine.yaml").write_text(json.dumps(experiment))
    return make_plan(Path("config"), overrides)


def build(plan, threads=1):
    """The number of runs that had to be simulated."""
    steps = []
    tabulate(plan.experiments["mine"], TABLES, threads, steps.append)
    return sum(steps) // HORIZON


def contents(folder=TABLES):
    """But for the shards, which hold their run times."""
    return {f: f.read_bytes() for f in folder.rglob("*") if f.is_file() and f.suffix != ".npy"}


def fresh(plan, threads=1):
    shutil.rmtree("results")
    build(plan, threads)
    return contents()


def table(name):
    return pd.read_parquet(TABLES / f"{name}.parquet")


def shards():
    return sorted(CACHE.glob("*/*"))


def write_audit(file=AUDIT):
    """A claim on whole runs that is refuted, and so tried in other ways; and one on a step."""
    terms = {"says": "so", "problem": A, "policy": greedy(0.3), "horizon": HORIZON}
    published = {"whole": {"value": 19}, "step": {"metric": "optimal", "at": 1, "value": 0.33}}
    claims = {key: terms | {"published": each, "our_runs": 2000} for key, each in published.items()}
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"source": "s", "claims": claims}))


def test_the_tables_hold_what_python_gives_across_pieces_and_shards(monkeypatch):
    monkeypatch.setattr(Cell, "shard_runs", 1200)
    build(planned(runs=2000, seeds=[3], policies=[greedy()]), threads=2)
    expected = regretlab.simulate(A, greedy(), HORIZON, 2000, seed=3)
    assert len(shards()) == 2
    assert_array_equal(table("runs")[expected.runs.columns], expected.runs)
    for name in ("curves", "checkpoints", "pulls"):
        ours = getattr(expected, name)
        assert_allclose(table(name)[ours.columns], ours, atol=1e-12)
    assert dict(table("summary").loc[0, [*expected.summary]]) == pytest.approx(expected.summary)


@pytest.mark.parametrize("batch_runs", [64, 4096])
def test_raising_the_runs_simulates_little_again_and_gives_a_fresh_runs_bytes(
    monkeypatch, batch_runs
):
    monkeypatch.setattr(Cell, "batch_runs", batch_runs)
    monkeypatch.setattr(Cell, "shard_runs", 8192)
    before = 0
    for runs in (70, 700, 2000, 4000, 4321, 9000):
        plan = planned(runs=runs, seeds=[0], policies=[greedy()])
        again = build(plan, threads=2) - (runs - before)
        assert 0 <= again < min(batch_runs, 500)
        assert again == 0 or batch_runs == 64 or before % 500
        assert contents() == fresh(plan)
        assert len(shards()) == 1 + (runs > 8192)
        before = runs


def rare(*pulls, **changes):
    """Too few pulls look best until a run commits to the wrong arm."""
    cases = [committing(each, horizon=10_000) for each in pulls]
    policies = [case.policy for case in cases]
    return {"problems": [cases[0].problem], "policies": policies, "horizon": 10_000} | changes


def test_with_scouts_the_tables_hold_what_python_gives_and_a_fresh_runs_bytes(monkeypatch):
    monkeypatch.setattr(Cell, "shard_runs", 768)
    build(planned(**rare(20, runs=300, seeds=[3])))
    steps = build(plan := planned(**rare(20, runs=1001, seeds=[3])), threads=2) * HORIZON
    assert steps == (1001 - 256) * 10_000
    case = committing(20, horizon=10_000)
    expected = regretlab.simulate(case.problem, case.policy, case.horizon, 1001, seed=3)
    assert expected.summary["scouts"] > 0
    for name in ("runs", "curves", "checkpoints", "tail"):
        ours = getattr(expected, name)
        assert_allclose(table(name)[ours.columns], ours, atol=1e-6)
    assert dict(table("summary").loc[0, [*expected.summary]]) == pytest.approx(expected.summary)
    assert contents() == fresh(plan, threads=3)
    assert verify(plan).ok


def test_a_precision_is_reached_only_once_the_stuck_runs_are_known():
    build(planned(**rare(18, 24, 36, runs=None, precision="5%")), threads=2)
    summary = table("summary")
    assert list(summary["rank"]) == [2, 1, 3]
    assert summary.precision_reached.all()
    for pulls, row in zip((18, 24, 36), summary.itertuples(), strict=True):
        assert row.regret_low <= committing(pulls, horizon=10_000).regret <= row.regret_high


def test_tuning_sees_the_stuck_runs_unless_scouts_are_off():
    tuned = rare(20, runs=100, tuning_seeds=[9])
    tuned["policies"][0]["tune"] = {"pulls": [18, 24]}
    for overrides, winner in (("", "pulls = 24"), ("scouts=false", "pulls = 18")):
        build(planned(overrides, **tuned))
        assert table("tuning").query("chosen").setting.item() == winner
        assert (table("summary").scouts.item() > 0) == (not overrides)


def test_results_of_an_earlier_release_are_called_out_of_date_and_not_unfinished():
    build(plan := planned())
    (TABLES / "tail.parquet").unlink()
    record = json.loads((TABLES / "shards.json").read_text())
    (TABLES / "shards.json").write_text(json.dumps(record | {"settings": "of other code"}))
    assert "is out of date" in str(verify(plan, 0))


def test_pieces_cover_a_shard_and_do_not_depend_on_its_end():
    random = np.random.default_rng(0)
    for first, short, more, batch in random.integers(1, [10**6, 10**5, 10**5, 9000], (50, 4)):
        few, many = (
            pieces_of(Shard("", 0, first, first + n), batch) for n in (short, short + more)
        )
        assert few == many[: len(few)]
        assert [piece.start for piece in few] == [first, *(piece.stop for piece in few[:-1])]
        assert first + short - 1 in few[-1]
        assert len(few[-1]) <= min(batch, max(1000, (first + short) / 4))


def alter(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def first_shard(plan):
    """Its path, and what else its seal covers."""
    experiment = plan.experiments["mine"]
    shard = experiment.shards(experiment.cells[0])[0]
    return shard.path, _cuts(Cell.parse(experiment.cells[0].settings), shard)


DAMAGE = {
    "empty": lambda file: file.write_bytes(b""),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "misplaced": lambda file: shutil.copy(next(f for f in shards()[::-1] if f != file), file),
    "altered": alter,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_shard_is_named_by_verify_and_simulated_again_by_the_tables(damage):
    build(plan := planned(**TUNED))
    sound = contents(Path("results"))
    for file in shards():  # those of tuning, and the winner's
        DAMAGE[damage](file)
        assert f"{file}: is damaged or altered" in str(verify(plan, 0))
        assert build(plan) == 50
        assert contents(Path("results")) == sound


def test_tables_are_the_same_when_their_runs_wait_on_disk(monkeypatch):
    build(plan := planned())
    in_memory = contents()
    monkeypatch.setattr(spool, "_MOST_BYTES_IN_MEMORY", 1000)
    build(plan)
    assert contents() == in_memory


def test_a_streamed_table_keeps_the_order_and_the_blanks_of_its_rows():
    rng, parts = np.random.default_rng(0), []
    for i, rows in enumerate([50_000, 30_000, 0, *[7] * 9, 70_000, 0, 3]):
        values = {"few": rng.choice([0.0, -0.0, 1.5, np.nan], rows), "many": rng.random(rows)}
        parts.append({"policy": f"ε = {i}", "seed": i, "run": np.arange(rows), **values})
    with streaming(file := Path("streamed.parquet")) as stream:
        for part in parts:
            stream.add(part)
    read, expected = pd.read_parquet(file), pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    pd.testing.assert_frame_equal(read, expected, check_exact=True)
    assert_array_equal(np.signbit(read.few), np.signbit(expected.few))


def test_a_fault_in_encoding_reaches_the_caller_and_leaves_no_file():
    def write():
        with streaming(Path("streamed/table.parquet")) as stream:
            for values in (np.arange(70_000), np.full(70_000, 0.5), np.arange(70_000)):
                stream.add({"whole": values})

    with pytest.raises(ValueError, match="truncated"):
        write()
    assert not list(Path("streamed").iterdir())


def test_no_flipped_bit_goes_unnoticed():
    build(plan := planned(runs=2, seeds=[0], policies=[greedy()], horizon=1))
    path, cuts = first_shard(plan)
    sound = Path(path).read_bytes()
    assert cache.load(path, cuts)
    for bit in np.random.default_rng(0).integers(8 * len(sound), size=400):
        flipped = int.from_bytes(sound) ^ 1 << int(bit)
        Path(path).write_bytes(flipped.to_bytes(len(sound)))
        assert cache.load(path, cuts) is None


def test_a_damaged_shard_is_not_built_upon():
    build(planned(runs=1000))
    alter(shards()[0])
    build(plan := planned(runs=2000))
    assert contents() == fresh(plan)


def test_each_cell_gets_the_runs_that_its_precision_needs():
    level = A | {"means": [0.5, 0.5, 0.5]}
    sizes = {"runs": None, "precision": "2%", "budget": 5000 * HORIZON}
    plan = planned(problems=[A, level], policies=[greedy(1), greedy(0.5), greedy(0)], **sizes)
    build(plan)
    summary = table("summary")
    assert list(summary.precision_reached) == [True, True, False, True, True, True]
    assert list(summary.runs.drop(1)) == [1024, 5000, 1024, 1024, 1024]
    assert 1024 < summary.runs[1] < 5000
    margin = np.maximum(summary.regret_high - summary.regret, summary.regret - summary.regret_low)
    assert_array_equal(margin <= 0.02 * summary.regret, summary.precision_reached)
    assert_array_equal(
        table("runs").groupby(["problem", "policy"], sort=False).size(), summary.runs
    )
    said = (TABLES / "summary.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert [i for i, line in enumerate(said) if "precision not reached" in line] == [2]


def test_a_precision_gives_the_same_bytes_whatever_was_cached_and_on_any_cores():
    build(planned(runs=700, **TUNED))
    build(planned("precision=1%", **TUNED))
    build(plan := planned("precision=2%", **TUNED))
    assert table("summary").runs[0] > 1024
    assert contents() == fresh(plan, threads=3)


def test_runs_stay_paired_over_several_seeds_when_their_counts_differ():
    build(planned("precision=3%", policies=[greedy(0.3), greedy(0.4)]))
    summary, pair = table("summary"), table("comparisons").iloc[0]
    assert summary.runs.nunique() == 2
    runs = table("runs").pivot(index=["seed", "run"], columns="policy", values="regret")
    errors = ((runs - runs.mean()) / runs.count()).fillna(0)
    assert pair.saving == pytest.approx(np.ptp(summary.regret))
    assert pair.saving_se == pytest.approx(np.linalg.norm(np.diff(errors)), rel=1e-3)


def test_verify_passes_a_sound_study_and_changes_nothing():
    write_audit()
    audit_file(AUDIT, None)
    build(plan := planned("precision=2%", **TUNED))
    before = contents(Path())
    found = verify(plan, sample=100)
    assert found.ok, found
    assert found.recomputed == found.shards == len(shards())
    assert contents(Path()) == before
    verdicts = Path("results/audit/paper/verdicts.csv")
    verdicts.write_bytes(verdicts.read_bytes().replace(b"refuted", b"reproduced"))
    assert verify(plan, 0).faults == [f"{verdicts}: differs from what its shards give, in line 2"]


def test_verify_names_each_edited_table():
    further = {"policies": [*TUNED["policies"], greedy(0.5)], "inference": {"alpha": 0.05}}
    build(plan := planned(**TUNED | further))
    for name in FILES[:-1]:
        edited = pd.read_parquet(TABLES / name)
        edited.to_parquet(TABLES / name, compression="gzip")
    assert verify(plan, 0).ok  # other bytes, but the same values
    for name in FILES[:-1]:
        edited = pd.read_parquet(TABLES / name)
        edited.loc[0, edited.select_dtypes(float).columns[0]] += 1e-9
        edited.to_parquet(TABLES / name)
    (TABLES / "summary.csv").write_bytes((TABLES / "summary.csv").read_bytes()[:-9])
    assert [fault.split(":")[0] for fault in verify(plan, 0).faults] == [
        str(TABLES / name) for name in FILES
    ]


def test_what_other_jobs_make_from_the_tables_is_checked():
    build(plan := planned())
    for name in ("trace.parquet", "summary.tex"):
        (TABLES / name).write_text("edited")
        assert f"{TABLES / name}: differs" in str(verify(plan, 0))


def test_verify_allows_for_another_systems_rounding():
    build(plan := planned())
    summary = table("summary")
    summary[["regret_low", "regret_high"]] *= 1 + 2e-15
    for name in ("summary.parquet", "summary.csv"):
        before = (TABLES / name).read_bytes()
        write_table(summary, TABLES / name)
        assert (TABLES / name).read_bytes() != before
    assert verify(plan, 0).ok


def test_verify_finds_a_forged_shard_that_the_tables_agree_with():
    build(plan := planned())
    path, cuts = first_shard(plan)
    forged = cache.load(path, cuts)
    cache.save(path, forged | {"finals": forged["finals"] / 2}, cuts)
    assert build(plan) == 0
    (fault,) = verify(plan, sample=4).faults
    assert fault.startswith(f"{path}: differs from what the simulator gives")


def test_verify_says_when_a_study_is_unfinished_or_out_of_date():
    assert "is not finished" in str(verify(planned()))
    build(planned("runs=60"))
    assert "is out of date" in str(verify(planned()))
    shards()[0].unlink()
    assert ".npy: is missing" in str(verify(planned("runs=60")))


def test_verify_does_not_blame_the_simulator_for_shards_that_it_cannot_read():
    build(plan := planned("seeds=[0,1,2]"))
    for file in shards():
        file.write_bytes(b"")
    assert all("is damaged" in fault for fault in verify(plan).faults)
    shutil.rmtree("results/cache")
    (fault,) = verify(plan).faults
    assert ".npy: is missing" in fault
    next(Path("results").glob("*/shards.json")).unlink()
    (fault,) = verify(plan).faults
    assert "was built by an earlier version" in fault


def test_clean_removes_what_nothing_uses_and_no_file_of_the_users():
    build(planned(policies=[greedy(0.1), greedy(0.7)], runs=40))
    old = shards()
    build(plan := planned())
    new = set(shards()) - set(old)
    foreign = [new.copy().pop().with_name("notes.npz"), CACHE / "mine" / old[0].name]
    for file in foreign:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    assert clean(plan, dry_run=True).removed == old
    assert clean(plan).removed == old
    assert set(shards()) == new | set(foreign)
    assert len(list(CACHE.iterdir())) == 3


@pytest.mark.parametrize("finished", [True, False])
def test_clean_keeps_what_winners_rounds_and_audits_use(finished):
    write_audit()
    write_audit(elsewhere := Path("other.yaml"))
    elsewhere.write_text(elsewhere.read_text().replace("0.3}", "0.6}"))
    audit_file(AUDIT, None)
    audit_file(elsewhere, None)
    build(plan := planned("precision=2%", **TUNED))
    if not finished:
        shutil.rmtree(TABLES)
        shutil.rmtree("results/audit/paper")
    assert clean(plan).removed == []


def test_clean_keeps_what_the_results_on_disk_and_the_next_run_rest_on():
    build(planned())
    build(planned("runs=1000"))
    assert clean(planned()).removed == []
    shutil.rmtree(TABLES)
    assert {file.name[5:] for file in clean(planned(runs=2000)).removed} == {"-runs0-50.npy"}
    assert build(planned(runs=2000)) == 4 * 1000


def test_clean_keeps_the_shards_of_a_renamed_experiment_and_of_the_config_without_overrides():
    build(planned())
    build(planned("horizon=7"))
    assert main(["clean", "horizon=7"]) == 0
    assert len(shards()) == 8
    Path("config/experiment/mine.yaml").rename("config/experiment/renamed.yaml")
    Path("config/config.yaml").write_text("experiments: [renamed]\nhorizon: 9")
    clean(make_plan(Path("config")))
    assert [file.as_posix() for file in shards()] == read_record(TABLES)["shards"]


def test_audits_of_one_name_keep_their_own_verdicts():
    files = [AUDIT, Path("other/paper.yaml"), Path("a/notes.yaml"), Path("b/Notes.yaml")]
    for file in [*files, *files[::-1]]:
        write_audit(file)
        file.write_text(file.read_text().replace('"s"', f'"{file.parent.name}"'))
        audit_file(file, None)
    found = {
        json.loads(file.read_bytes())["source"]: file.parent.name
        for file in Path("results/audit").glob("*/verdicts.json")
    }
    assert (len(found), found["audit"], found["a"]) == (4, "paper", "notes")


def test_an_audit_simulates_its_damaged_shards_again():
    write_audit()
    audit_file(AUDIT, None)
    sound = contents(Path("results"))
    for file in shards():
        alter(file)
    audit_file(AUDIT, None)
    assert contents(Path("results")) == sound
