"""A run that is killed, refused or at fault leaves nothing that the next one cannot finish."""

import os
import signal
import subprocess
import sys
import time

import pytest
from interruptions import COMMANDS, shards, survivors
from studies import REGRETLAB, greedy, tables, tabulate, write_study
from support import STAND_INS

from regretlab.plan.planning import make_plan
from regretlab.support.files import remove_abandoned_drafts, replacing

SUMMARY = "results/only/summary.csv"
PLUGIN = """\
import errno, pathlib, numpy
from regretlab import Policy

class Strays(Policy):
    name = "strays"
    after: int = 1000

    def choose(self, run):
        return 7 * (run.t > self.after)

def fill_the_disk(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")

if pathlib.Path("full").exists():
    numpy.lib.format.write_array_header_1_0 = fill_the_disk
"""


def start(folder, command):
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    heeding = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    return subprocess.Popen(command, cwd=folder, process_group=0, preexec_fn=heeding, **output)


def finish(folder, command):
    process = start(folder, command)
    return process.communicate()[0], process.returncode


def wait_until(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def test_the_same_command_finishes_after_a_kill_and_after_ctrl_c(tmp_path, monkeypatch):
    sizes = {"horizon": 10_000, "runs": 2000, "seeds": list(range(12)), "figures": ["regret"]}
    folder, undisturbed = (write_study(tmp_path / name, only=sizes) for name in "ab")
    process = start(folder, COMMANDS["regretlab run"])
    wait_until(lambda: any(folder.glob(".snakemake/regretlab/scratch/*/*.done")))
    process.send_signal(signal.SIGSTOP)
    said, status = finish(folder, [*REGRETLAB, "run"])
    assert (status, said.count("\n")) == (2, 1)
    assert "another run is at work in this folder" in said
    draft = folder / f"results/cache/.draft-{process.pid}-{'0' * 32}.npz"
    draft.touch()
    process.kill()
    process.communicate()
    wait_until(lambda: not survivors(process.pid))
    kept = shards(folder)
    steps = (12 - len(kept)) * 2000 * 10_000
    assert f"Steps to simulate: {steps:,}" in finish(folder, [*REGRETLAB, "run", "-n"])[0]

    process = start(folder, COMMANDS["snakemake"])
    wait_until((folder / SUMMARY).exists)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[0]
    assert process.returncode == -signal.SIGINT
    wait_until(lambda: not survivors(process.pid))

    assert finish(folder, COMMANDS["regretlab run"]) == ("Done. See report/report.html.\n", 0)
    assert kept <= shards(folder)
    assert not list(folder.rglob(".draft*"))
    monkeypatch.chdir(undisturbed)
    tabulate(make_plan(undisturbed / "config").experiments["only"], undisturbed / "results/only")
    assert tables(undisturbed).items() <= tables(folder).items()


@pytest.fixture
def with_plugin(tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/strays.py").write_text(PLUGIN)
    policies = [greedy(), {"name": "strays", "after": 1000}]
    return write_study(tmp_path, only={"policies": policies, "horizon": 50, "runs": 20})


def test_a_fault_in_a_run_gets_its_one_line(with_plugin):
    fault = "experiment.only.policies.1.after=9"
    said, status = finish(with_plugin, [*REGRETLAB, "run", SUMMARY, fault])
    assert (status, said.count("\n")) == (2, 1)
    assert said.startswith("error: strays chose arm 7 at step 10 of run 0")


def test_a_full_disk_gets_its_one_line(with_plugin):
    (with_plugin / "full").touch()
    said, status = finish(with_plugin, [*REGRETLAB, "run", SUMMARY])
    assert (status, said.count("\n")) == (2, 1)
    assert said.startswith("error: the disk is full")
    assert not shards(with_plugin)


def test_jobs_on_a_cluster_have_the_plugins_and_ask_for_what_they_need(with_plugin, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(STAND_INS), prepend=os.pathsep)
    text = "experiment.only.question='$(touch expanded)'"
    said, status = finish(with_plugin, [*REGRETLAB, "run", SUMMARY, text, "--profile", "slurm"])
    assert status == 0, said
    requests = (with_plugin / "requests.txt").read_text().splitlines()
    assert requests == ["simulate 6 801", "tables 6 801"]
    assert "strays" in (with_plugin / SUMMARY).read_text(encoding="utf-8")
    assert not (with_plugin / "expanded").exists()


def test_the_draft_of_a_dead_process_goes_even_before_it_is_reaped(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        os.waitid(os.P_PID, dead.pid, os.WEXITED | os.WNOWAIT)
        (tmp_path / f".draft-{dead.pid}-{'0' * 32}.csv").touch()
        with replacing(tmp_path / "table.csv") as live:
            live.touch()
            remove_abandoned_drafts(tmp_path)
            assert list(tmp_path.iterdir()) == [live]
