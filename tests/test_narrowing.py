"""Single precision: where it is used, and that it changes nothing but near ties."""

import numpy as np
import pytest
from narrow import POLICIES, differences, edges, in_doubles, is_narrow
from numpy.testing import assert_allclose, assert_array_equal
from support import TESTBED, A, B, greedy

import regretlab
from regretlab import IndexPolicy, exp, log, per_arm, per_run, sqrt, where
from regretlab.engine.batch import Batch
from regretlab.engine.cell import Cell
from regretlab.engine.pausing import PausedBatch

UCB1 = {"name": "ucb1"}
each_policy = pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: policy.name)


def test_the_edges_are_measured_for_every_policy_that_asks():
    built_in = (k for k in regretlab.Policy.members().values() if k.__module__[:10] == "regretlab.")
    assert {k for k in built_in if "largest_bonus" in vars(k)} == set(map(type, POLICIES))


@pytest.mark.parametrize(
    ("problem", "policy", "horizon", "narrow"),
    [
        (A, greedy(), 10**5, True),
        (A, UCB1, 10**5, True),
        (A | {"delay": 5}, UCB1, 1000, True),
        (TESTBED, greedy(initial=5), 10**5, True),
        (TESTBED, {"name": "thompson"}, 10**5, True),
        (A, greedy(), 10**5 + 1, False),
        (A, greedy(step_size=0.1), 1000, False),
        (A, greedy(incremental=True), 1000, False),
        (A, greedy(initial=1e6), 1000, False),
        (A, {"name": "ucb", "c": 1e6}, 1000, False),
        (A, {"name": "thompson"}, 1000, False),
        (A, UCB1 | {"stop": {"name": "chernoff", "delta": 0.1}}, 1000, False),
        (A, {"name": "doubling", "policy": UCB1}, 1000, False),
        (B | {"means": [1e4, 1e4 + 1]}, UCB1, 1000, False),
        (B | {"sd": [1, 1, 0]}, UCB1, 1000, False),
        (B | {"sd": [1, 1, 1e4]}, UCB1, 1000, False),
        (B | {"means": [0, 1e-30], "sd": 1e-30}, greedy(), 1000, False),
        (B | {"drift": 0.01}, UCB1, 1000, False),
        (B | {"changes": [{"after": 9, "means": [1e6, 0, 0]}]}, UCB1, 1000, False),
        (B, {"name": "thompson", "prior_mean": [0, 0, 1e6], "prior_sd": 1}, 1000, False),
        (B, {"name": "thompson", "unknown_sd": True}, 1000, False),
        (TESTBED | {"shift": -1e4}, UCB1, 1000, False),
        (TESTBED | {"means": {"normal": [0, 1e3]}}, UCB1, 1000, False),
        (TESTBED | {"means": {"uniform": [0, 1e4]}}, UCB1, 1000, False),
        ({"family": "exponential", "means": [1, 2]}, UCB1, 1000, False),
    ],
)
def test_the_rule(problem, policy, horizon, narrow):
    assert is_narrow(problem, policy, horizon) == narrow


@each_policy
def test_narrow_and_wide_agree_at_the_edges(policy):
    for name, case in edges(policy).items():
        # The two share their luck, so they must be far closer than independent samples.
        assert differences(case, 64 if name == "longest horizon" else 4000)[0] < 1, name


@each_policy
def test_the_accounts_are_exact_and_the_luck_is_shared(policy):
    narrow, wide = (regretlab.trace(B, each, 300) for each in (policy, in_doubles(policy)))
    assert narrow.equals(wide)


def test_a_gap_that_a_single_cannot_hold_is_still_counted():
    problem = {"family": "bernoulli", "means": [0.5, 0.5 + 1e-12]}
    runs = regretlab.simulate(problem, UCB1, 1000, 50, scouts=False).runs
    assert_allclose(runs.regret, runs.pulls_0 * (0.5 + 1e-12 - 0.5), rtol=1e-12)


@pytest.mark.parametrize("problem", [A, A | {"delay": 3}])
def test_a_metric_sees_estimates_in_doubles_and_changes_no_run(problem):
    error = {"name": "estimate_error", "arm": 2}
    plain, measured = (
        regretlab.simulate(problem, UCB1, 500, 200, scouts=False, metrics=metrics).runs
        for metrics in ([], [error])
    )
    assert plain.equals(measured[plain.columns])
    wide = regretlab.simulate(problem, in_doubles(POLICIES[2]), 500, 200, metrics=[error]).runs
    same = (wide.filter(like="pulls_") == plain.filter(like="pulls_")).all(axis=1)
    assert same.mean() > 0.95
    if "delay" not in problem:
        assert_array_equal(measured.estimate_error_2[same], wide.estimate_error_2[same])
    assert (measured.estimate_error_2 < 0.3).all()


def scores_of(cell, compiled):
    batch = Batch(cell, 1, range(1), compiled)
    batch.advance(range(1), range(1, 150))
    if not compiled:
        inner = batch.interpreter.objects["policy"][0].policy
        return inner.score if isinstance(inner, IndexPolicy) else [inner.top, inner.ceiling]
    tile = batch.stages.policy.tile
    rows = ["policy.score"] if "policy.score" in tile.rows else ["policy.top", "policy.ceiling"]
    return np.hstack([tile.first_run(name) for name in rows])


@pytest.mark.parametrize(
    "policy", [*POLICIES, regretlab.Thompson(prior_mean=0.3, prior_sd=1.7)], ids=lambda p: p.name
)
def test_interpreted_code_rounds_in_the_same_way(policy):
    cell = Cell(problem=TESTBED, policy=policy, horizon=200)
    scores = scores_of(cell, compiled=True)
    assert scores.dtype == np.float32
    assert_array_equal(scores, scores_of(cell, compiled=False))


@pytest.mark.parametrize("policy", POLICIES[1:], ids=lambda policy: policy.name)
def test_a_score_is_rounded_by_no_more_than_the_rule_expects(policy):
    cell = Cell(problem=B | {"means": [200, 200.1, 200.2]}, policy=policy, horizon=200)
    wide = Batch(cell.model_copy(update={"policy": in_doubles(policy)}), 1, range(1))
    wide.advance(range(1), range(1, 150))
    errors = scores_of(cell, compiled=True) - wide.stages.policy.tile.first_run("score")
    assert 0 < abs(errors).max() < 2**-10 * B["sd"] / 200**0.5


def test_runs_in_singles_can_pause_and_be_dropped():
    cell = Cell(problem=TESTBED, policy=UCB1, horizon=300)
    kept, paused = np.arange(1, 400, 3), PausedBatch(cell, 0, np.arange(400))
    paused.play_to(100)
    paused.keep(kept)
    paused.play_to(300)
    assert_array_equal(paused.finished().pulls, Batch(cell, 0, range(400)).play().pulls[:, kept])


class Odd(IndexPolicy):
    """It uses most of the vector form."""

    spread, history = per_arm(start=1), per_arm(shape=2)
    wins, lucky = per_run(dtype=int), per_run(dtype=bool)

    def index(self, run, arm):
        noise = run.draw("noise", arm).beta(1 + self.wins, 2.0) + run.draw("n").below(self.wins + 1)
        bonus = sqrt(log(run.t)) * self.spread[arm] + where(self.lucky, 0.0, 0.01 * noise)
        return run.estimate[arm] + bonus + 0.1 * exp(-abs(self.history[arm, 1]))

    def learn(self, run, pull):
        self.spread[pull.arm] = pull.pulls**-0.5 + 0.01 * log(pull.pulls)
        self.history[pull.arm, 1], self.history[pull.arm, 0] = (
            self.history[pull.arm, 0],
            pull.reward,
        )
        self.wins, self.lucky = self.wins + (pull.reward > 2), pull.reward > pull.estimate


class Asking(Odd):
    def largest_bonus(self):
        return 10.0


class Heir(Asking):
    pass


def test_a_plugin_runs_narrow_only_if_it_asks():
    assert [is_narrow(B, kind(), 200) for kind in (Odd, Asking, Heir)] == [False, True, False]
    narrow, wide = (regretlab.simulate(B, k(), 200, 500, scouts=False).runs for k in (Asking, Odd))
    assert (narrow.pulls_0 == wide.pulls_0).mean() > 0.98
    interpreted = regretlab.simulate(B, Asking(), 200, 2, compiled=False).runs
    assert_array_equal(interpreted.pulls_0, narrow.pulls_0[:2])


def test_a_plugin_that_asks_must_be_vectorised():
    class Branching(regretlab.Policy):
        def choose(self, run):
            return 0 if run.estimate[0] > 0 else 1

        def largest_bonus(self):
            return 0.0

    with pytest.raises(regretlab.InputError, match=r"only vectorised code .* line \d+, in choose"):
        regretlab.simulate(A, Branching(), 100, 10)


def test_a_plugin_that_asks_still_cannot_write_the_estimates():
    class Writing(Asking):
        def prepare(self, run):
            run.estimate[0] = 9

        largest_bonus = Asking.largest_bonus

    with pytest.raises(regretlab.InputError, match=r"in prepare: .* only read run\.estimate"):
        regretlab.simulate(A, Writing(), 100, 10)


@pytest.mark.parametrize("bonus", [None, -1, np.nan])
def test_a_bonus_that_is_no_size_is_refused(bonus):
    class Unsure(Odd):
        def largest_bonus(self):
            return bonus

    with pytest.raises(regretlab.InputError, match="largest_bonus must return a number"):
        regretlab.simulate(A, Unsure(), 100, 10)
