"""Ordinary Python in a plug-in does what Python would, or stops at its line."""

import inspect
import math
import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import A, B, assert_agrees, greedy

import regretlab
from regretlab import UCB1, IndexPolicy, Policy, per_arm, per_run, some, where
from regretlab.engine.batch import ways_of
from regretlab.engine.cell import Cell
from regretlab.engine.ways import Way


class Plain(Policy):
    def choose(self, run):
        if run.rng.random() < 0.1:
            return run.rng.integers(0, run.arms)
        return run.rng.choice(np.flatnonzero(run.estimate == run.estimate.max()))


class Choosing(Policy):
    def choose(self, run):
        first = run.rng.integers(run.arms) + run.rng.choice(run.arms)
        weights = np.exp(run.estimate * first)
        return run.rng.choice(run.arms, p=weights / weights.sum())


class Branching(Policy):
    def choose(self, run):
        if run.rng.random() < 0.1:
            return run.rng.integers(0, run.arms)
        return np.argmax(run.estimate)


class Undeclared(Policy):
    def start(self, run):
        self.weights, self.steps, self.late_rewards = np.ones(run.arms), 0, 0

    def choose(self, run):
        self.chances = self.weights / self.weights.sum()
        return np.searchsorted(np.cumsum(self.chances), run.rng.random())

    def learn(self, run, pull):
        self.weights[pull.arm] *= math.exp(0.01 * pull.reward / self.chances[pull.arm])
        self.steps += 1
        if self.steps > 70:
            self.late_rewards += pull.reward


class Noisy(IndexPolicy):
    def index(self, run, arm):
        if run.pulls[arm] < 3:
            return 9
        return run.estimate[arm] + run.draw("x", arm).normal() / math.sqrt(run.pulls[arm])


class EveryDraw(Policy):
    def choose(self, run):
        draw = run.draw("x")
        value = draw.normal() + draw.exponential() + draw.gamma(0.5) + draw.beta(2, 0.7)
        if value > 2:
            return draw.heads(100) % 3
        return draw.below(run.arms)


class WithLists(Policy):
    def start(self, run):
        self.seen = [[0.0] for _ in range(run.arms)]

    def choose(self, run):
        if random.random() < 0.1:
            return np.random.randint(run.arms)
        means = [sum(each) / max(len(each) - 1, 1) for each in self.seen]
        return random.choice([arm for arm, mean in enumerate(means) if mean == max(means)])

    def learn(self, run, pull):
        self.seen[pull.arm].append(pull.reward)


class Child(UCB1):
    def index(self, run, arm):
        return 2 * super().index(run, arm)


class Holder(Policy):
    inner: Policy = UCB1()

    def start(self, run):
        self.inner.start(run)

    def choose(self, run):
        return self.inner.choose(run)

    def learn(self, run, pull):
        self.inner.learn(run, pull)


class Neighbourly(IndexPolicy):
    def index(self, run, arm):
        return arm if some(run.total[0] > 1) else -arm


def way_of(policy, problem=A, role="policy", **more):
    cell = Cell.parse({"problem": problem, "policy": policy, "horizon": 100, **more})
    return getattr(ways_of(cell), role)


def runs_of(policy, problem=A, horizon=100, runs=20, **options):
    return regretlab.simulate(problem, policy, horizon, runs, **{"scouts": False} | options).runs


def line_of(kind, text):
    lines, first = inspect.getsourcelines(kind)
    return f"test_ways.py, line {first + next(i for i, each in enumerate(lines) if text in each)},"


@pytest.mark.parametrize(
    ("kind", "way", "obstacle"),
    [
        (Child, Way.VECTORISED, None),
        (Holder, Way.VECTORISED, None),
        (Plain, Way.COMPILED, "run.rng.random()"),
        (Choosing, Way.COMPILED, "run.rng"),
        (Branching, Way.COMPILED, "run.rng.random()"),
        (Undeclared, Way.COMPILED, "self."),
        (Noisy, Way.COMPILED, "if run.pulls"),
        (EveryDraw, Way.COMPILED, "if value"),
        (Neighbourly, Way.COMPILED, "some("),
        (WithLists, Way.INTERPRETED, "self.seen ="),
    ],
)
def test_the_fastest_way_is_taken_and_gives_what_python_gives(kind, way, obstacle):
    played = way_of(kind())
    assert played.way is way
    assert bool(played.reason) == bool(obstacle)
    assert obstacle in (None, "self.") or line_of(kind, obstacle) in played.reason
    assert runs_of(kind()).equals(runs_of(kind(), compiled=False))


@pytest.mark.parametrize("kind", [Child, Holder])
def test_a_policy_built_on_another_makes_its_choices(kind):
    assert runs_of(kind(), B).equals(runs_of(UCB1(), B))


@pytest.mark.parametrize("kind", [Plain, WithLists])
def test_epsilon_greedy_in_plain_python_agrees_with_ours(kind):
    mine, ours = runs_of(kind(), runs=600).regret, runs_of(greedy(), runs=20_000).regret
    assert_agrees(mine.mean(), ours.mean(), mine.sem(), ours.sem())


@pytest.mark.parametrize("kind", [Undeclared, WithLists])
def test_a_run_is_the_same_on_any_threads_with_scouts_and_in_a_trace(kind):
    late = A | {"delay": 2, "batch": 3}
    alone = runs_of(kind(), late, runs=40, threads=1)
    assert alone.equals(runs_of(kind(), late, runs=40, threads=2))
    assert_array_equal(alone.regret, runs_of(kind(), late, runs=40, scouts=True).regret)
    assert regretlab.trace(late, kind(), 100, run=33).regret.iloc[-1] == alone.regret[33]


def test_the_global_generators_are_seeded_for_each_run_and_put_back():
    random.seed(1), np.random.seed(1)
    first = runs_of(WithLists(), threads=1)
    after = random.random(), np.random.random()
    assert after == (random.Random(1).random(), np.random.RandomState(1).random())
    assert first.equals(runs_of(WithLists(), threads=1))
    assert not first.equals(runs_of(WithLists(), seed=1))


class FromTheEnd(Policy):
    table = per_arm(start=[0, 1, 2])

    def choose(self, run):
        return self.table[-1]


class Reciprocal(Policy):
    def choose(self, run):
        return where(run.t**-1 > 0, 2, 0)


class OnANumber(Policy):
    def choose(self, run):
        return where(run.exploring, 0, 2)


@pytest.mark.parametrize("kind", [FromTheEnd, Reciprocal, OnANumber])
def test_compiled_code_means_what_python_means(kind):
    assert (runs_of(kind()).pulls_2 == 100).all()


def test_undeclared_state_may_turn_from_an_int_into_a_float_at_any_step():
    class Late(Policy):
        def start(self, run):
            self.x = 1

        def choose(self, run):
            if run.t > 250:
                self.x = self.x / 2 + 0.7
            return 2 if self.x > 1.1 else 0

    assert way_of(Late()).way is Way.COMPILED
    assert (runs_of(Late(), horizon=300).pulls_2 == 50).all()


def test_undeclared_state_has_the_same_limit_as_any():
    class Large(Branching):
        def start(self, run):
            self.history = np.zeros(5_000_000)

    with pytest.raises(regretlab.InputError, match="keeps 5,000,000 numbers for each run"):
        runs_of(Large())


class PastTheEnd(Policy):
    table = per_arm()

    def choose(self, run):
        return self.table[run.t // 300]  # fault


class PastTheEndPlainly(Policy):
    def choose(self, run):
        if run.rng.random() < 2:
            return 0 * run.pulls[run.t // 300]  # fault
        return 0


class LateAssertion(Policy):
    def choose(self, run):
        assert run.t < 900  # fault
        return 0


class SameDraw(IndexPolicy):
    def index(self, run, arm):
        total = 0.0
        for _ in range(5):
            total += run.draw("x", arm).uniform()  # fault
        return total


class Peeking(Policy):
    def choose(self, run):
        return int(stats.rankdata(run.true_mean)[-1]) - 1  # fault


@pytest.mark.parametrize("kind", [PastTheEnd, PastTheEndPlainly, LateAssertion, SameDraw, Peeking])
def test_a_mistake_stops_an_ordinary_run_at_its_line(kind):
    with pytest.raises(regretlab.InputError, match=re.escape(line_of(kind, "# fault"))):
        regretlab.simulate(A, kind(), 1000, 3)


def test_a_generator_that_the_seed_does_not_reach_is_refused():
    class Unseeded(Policy):
        def choose(self, run):
            return np.random.default_rng().integers(3)

    with pytest.raises(regretlab.InputError, match="other results from the same seed"):
        runs_of(Unseeded())


@pytest.mark.parametrize("name", ["update", "lean"])
def test_a_method_that_nothing_would_call_is_refused(name):
    with pytest.raises(regretlab.InputError, match=f"nothing calls {name}; did you mean learn"):
        type("Mine", (Policy,), {name: lambda self, run, pull: None, "__module__": __name__})


def test_an_index_on_a_policy_that_has_none_is_refused():
    with pytest.raises(regretlab.InputError, match="nothing calls index"):

        class Mine(regretlab.SlidingWindowUCB):
            def index(self, run, arm):
                return 0


class Coin(regretlab.RewardFamily):
    def reward(self, arm, mean, noise):
        if noise.rng.random() < mean:
            return 1.0
        return 0.0


class LibraryCoin(regretlab.RewardFamily):
    def reward(self, arm, mean, noise):
        return random.choices([1, 0], [mean, 1 - mean])[0]


@pytest.mark.parametrize(("kind", "way"), [(Coin, Way.COMPILED), (LibraryCoin, Way.INTERPRETED)])
def test_a_problem_may_be_plain_python(kind, way):
    problem = kind(means=A["means"])
    assert way_of(UCB1(), problem, "problem").way is way
    mine, ours = runs_of(UCB1(), problem, runs=400).reward, runs_of(UCB1(), runs=9000).reward
    assert_agrees(mine.mean(), ours.mean(), mine.sem(), ours.sem())


class Wins(regretlab.Metric):
    name = "plain_wins"
    count = per_run()

    def update(self, run, pull):
        if pull.reward > 0:
            self.count += 1

    def final(self, run):
        return self.count


class ArmsTried(regretlab.Metric):
    name = "arms_tried"

    def start(self, run):
        self.tried = set()

    def update(self, run, pull):
        self.tried.add(pull.arm)

    def final(self, run):
        return len(self.tried)


def test_a_metric_may_be_plain_python():
    runs = runs_of(greedy(), horizon=10, metrics=[Wins()])
    assert_allclose(runs.plain_wins, runs.filter(regex=r"^total_\d").sum(axis=1))
    runs = runs_of(greedy(), horizon=10, metrics=[ArmsTried()])
    assert_array_equal(runs.arms_tried, (runs.filter(regex=r"^pulls_\d") > 0).sum(axis=1))


def test_a_schedule_may_be_written_for_one_step_but_not_depend_on_luck():
    class Stepwise(regretlab.Schedule):
        def at(self, t, arms, horizon):
            return 1.0 if t < 3 else min(1, 1 / math.sqrt(t))

    class Lucky(regretlab.Schedule):
        def at(self, t, arms, horizon):
            return random.random()

    assert_allclose(Stepwise().tabulate(np.arange(1.0, 5), 3, 4), [1, 1, 3**-0.5, 0.5])
    with pytest.raises(regretlab.InputError, match="must depend on the step alone"):
        runs_of(greedy(schedule=Lucky()))


def test_our_functions_can_be_called_through_the_package():
    class Qualified(regretlab.IndexPolicy):
        def index(self, run, arm):
            return regretlab.logistic(run.estimate[arm]) + regretlab.exp(-run.pulls[arm])

    assert way_of(Qualified()).way is Way.VECTORISED
