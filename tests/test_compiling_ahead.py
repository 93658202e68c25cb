"""What a worker compiles before the jobs need it."""

import pickle
import subprocess
import sys

from support import A, greedy

from regretlab.engine.cell import Cell
from regretlab.store.shards import rehearse
from regretlab.workflow.compiling import compile_stages, later_kinds

CALL = "import pickle, sys; function, argument = pickle.load(sys.stdin.buffer); function(argument)"


def cell(policy):
    return Cell.parse({"problem": A, "policy": policy, "horizon": 10})


def test_the_commonest_kind_is_left_to_the_jobs_and_the_rarest_comes_first():
    ucbs, uniform = [cell({"name": "ucb", "c": c}) for c in (1, 2)], cell({"name": "uniform"})
    greedies = [cell(greedy(epsilon)) for epsilon in (0.1, 0.2, 0.3)]
    assert later_kinds([*ucbs, *greedies, uniform]) == [uniform, ucbs[0]]
    assert later_kinds(greedies) == later_kinds([]) == []


def test_a_job_takes_the_code_that_was_compiled_ahead(tmp_path, monkeypatch):
    def in_a_process(function, argument):
        task = pickle.dumps((function, argument))
        subprocess.run([sys.executable, "-c", CALL], input=task, check=True)
        return set(tmp_path.glob("*.code"))

    monkeypatch.setenv("REGRETLAB_CACHE", str(tmp_path))
    first, later = cell({"name": "uniform"}), cell(greedy())
    before = in_a_process(rehearse, first)
    ahead = in_a_process(compile_stages, [later])
    assert ahead > before
    assert in_a_process(rehearse, later) == ahead
