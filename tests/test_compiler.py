import gc
import subprocess
import sys

import numba
import numpy as np
import pytest
from support import A

import regretlab
from regretlab import logistic
from regretlab.engine import compiler
from regretlab.lanes.arguments import ArrayKind
from regretlab.lanes.native import objects


def dot(x, y):
    total = 0
    for i in range(len(x)):
        total += x[i] * y[i, 1]
    return total


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Calls `dot` as a new process would, and counts how often it had to be compiled."""
    monkeypatch.setenv("REGRETLAB_CACHE", str(tmp_path / "cache"))
    compile_, times = objects.object_code, []
    monkeypatch.setattr(objects, "object_code", lambda *a: times.append(1) or compile_(*a))

    def call():
        monkeypatch.setattr(compiler, "_linked", {})
        function = compiler.compiled(dot, (ArrayKind("int64", 1), ArrayKind("int64", 2)))
        return function(np.arange(3), np.arange(6).reshape(3, 2)), len(times)

    return call


def test_damaged_machine_code_is_compiled_again_and_never_run(answer, tmp_path):
    assert answer() == answer() == (13, 1)
    (file,) = (tmp_path / "cache").iterdir()
    sound = file.read_bytes()
    flipped = sound[:100] + bytes([sound[100] ^ 1]) + sound[101:]
    for times, damaged in enumerate([b"", sound[:-1], flipped, bytes(len(sound))], start=2):
        file.write_bytes(damaged)
        assert answer() == answer() == (13, times)


def test_a_cache_that_cannot_be_written_costs_only_time(answer, tmp_path):
    (tmp_path / "cache").write_text("a file, which even root cannot use as a folder")
    assert [answer(), answer()] == [(13, 1), (13, 2)]


@pytest.mark.parametrize("collecting", [False, True])
def test_compiling_leaves_the_garbage_collector_as_it_was(answer, collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        assert (answer(), gc.isenabled()) == ((13, 1), collecting)
    finally:
        gc.enable()


def extremes(x, found):
    found[0], found[1] = min(x[0], x[1]), max(x[0], x[1])
    found[2], found[3] = min(1, x[1]), max(x[0], 1)


@pytest.mark.parametrize("pair", [(0.5, 2.5), (2.5, 0.5), (np.nan, 2), (2, np.nan), (0.0, -0.0)])
def test_min_and_max_keep_the_argument_that_python_keeps(pair):
    x, found, expected = np.array(pair), np.empty(4), np.empty(4)
    compiler.compiled(extremes, (ArrayKind("float64", 1),) * 2)(x, found)
    extremes(x, expected)
    assert found.tobytes() == expected.tobytes()


@numba.njit
def numbas_own(x):
    return logistic(x)


def through_numba(x):
    x[0], x[1] = logistic(x[0]), numbas_own(x[1])


def test_a_function_that_numba_compiles_itself_can_call_ours():
    x = np.ones(2)
    compiler.compiled(through_numba, (ArrayKind("float64", 1),))(x)
    assert x == pytest.approx(1 / (1 + np.exp(-1)))


def test_cached_code_runs_without_numba():
    expected = regretlab.simulate(A, {"name": "ucb1"}, 50, 20).runs.regret.sum()
    script = (
        f"import sys, regretlab; result = regretlab.simulate({A}, dict(name='ucb1'), 50, 20);"
        "print(result.runs.regret.sum(), 'numba' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.split() == [str(expected), "False"]


def test_a_cached_plugin_finds_numbas_helpers_and_its_own_large_arrays():
    script = f"""if True:
        import math, numpy, regretlab
        WEIGHTS = numpy.arange(300_000.0)[::-1]

        class Calls(regretlab.Policy):
            def choose(self, run):
                return math.gamma(run.t) == 2

        class Reads(regretlab.Policy):
            def choose(self, run):
                return WEIGHTS[run.t] < 299_996

        print(*(regretlab.simulate({A}, kind(), 5, 1).runs.pulls_1[0] for kind in (Calls, Reads)))
    """
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 2\n"
