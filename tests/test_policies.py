"""Each policy against its formula, worked out here with numpy and scipy along one of its runs."""

import itertools
import math
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special, stats
from support import TESTBED, A, B, LaneFunction, assert_agrees, greedy

import regretlab
from regretlab.engine.batch import Batch
from regretlab.engine.cell import Cell
from regretlab.lanes.maths import log
from regretlab.model.policies import narrowing
from regretlab.model.policies.bayes_ucb import beta_quantile
from regretlab.model.policies.kl_bounds import highest_plausible_mean

T = 300
SMOOTH = {"family": "beta", "means": [0.3, 0.5, 0.7]}  # continuous rewards leave no ties


def states(problem, policy, name, horizon=T):
    """The trace of run 0, and the policy's table of this name after each step, in doubles."""
    cell, tables = {"problem": problem, "policy": policy, "horizon": horizon}, []
    with patch.object(narrowing, "LONGEST_HORIZON", 0):
        batch = Batch(Cell.parse(cell), 0, range(1))
        for t in range(1, horizon + 1):
            batch.advance(range(1), range(t, t + 1))
            tables.append(batch.stages.policy.tile.first_run(name).copy())
        return regretlab.trace(problem, policy, horizon), np.array(tables)


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def kl_index(p, budget):
    top = 1 - 1e-15
    return 1 if kl(p, top) <= budget else optimize.brentq(lambda q: kl(p, q) - budget, p, top)


def beta_root(share, a, b):
    return optimize.brentq(lambda x: special.betainc(a, b, x) - share, 0, 1)


def tuned(r, t, best):
    level = math.log(t - 1) / len(r)
    return r.mean() + math.sqrt(level * min(0.25, r.var() + math.sqrt(2 * level)))


def ucb_v(r, t, best):
    level = 1.2 * math.log(t) / len(r)
    return r.mean() + math.sqrt(2 * r.var() * level) + 3 * level


@pytest.mark.parametrize(
    ("problem", "name", "index"),
    [
        (B, "ucb", lambda r, t, best: r.mean() + 2 * math.sqrt(math.log(t) / len(r))),
        (B, "ucb1", lambda r, t, best: r.mean() + math.sqrt(2 * math.log(t - 1) / len(r))),
        (SMOOTH, "ucb1_tuned", tuned),
        (SMOOTH, "ucb_v", ucb_v),
        (
            A,
            "moss",
            lambda r, t, best: r.mean() + math.sqrt(max(math.log(T / 3 / len(r)), 0) / len(r)),
        ),
        (A, "kl_ucb", lambda r, t, best: kl_index(r.mean(), math.log(t - 1) / len(r))),
        (B, "kl_ucb", lambda r, t, best: r.mean() + 1.5 * math.sqrt(2 * math.log(t - 1) / len(r))),
        (A, "bayes_ucb", lambda r, t, best: stats.beta.isf(1 / t, 1 + r.sum(), 1 + (1 - r).sum())),
        (B, "bayes_ucb", lambda r, t, best: stats.norm.isf(1 / t, r.mean(), 1.5 / len(r) ** 0.5)),
        (SMOOTH, "imed", lambda r, t, best: -len(r) * kl(r.mean(), best) - math.log(len(r))),
        (B, "imed", lambda r, t, best: -len(r) * (best - r.mean()) ** 2 / 4.5 - math.log(len(r))),
    ],
)
def test_an_index_follows_its_formula(problem, name, index):
    steps, scores = states(problem, {"name": name}, "score")
    opening = 3 if problem is B or name != "bayes_ucb" else 0  # a proper prior needs none
    assert steps.arm[:opening].is_unique
    assert_array_equal(scores[steps.index, steps.arm][opening:], scores.max(axis=1)[opening:])
    first = steps.drop_duplicates("arm").t.iloc[2] + 1
    for t in range(first, T + 1, 7):
        rewards = [steps.reward[(steps.t < t) & (steps.arm == arm)].to_numpy() for arm in range(3)]
        best = max(each.mean() for each in rewards)
        assert_allclose(scores[t - 1], [index(each, t, best) for each in rewards], atol=1e-7)


def level(run):
    return log(run.t) * 1.0125  # as far from ln t as a series is ever trusted


def trusted(series, run):
    return series.about(level(run)).at(log(run.t))


def test_the_two_root_finders_hold_at_the_extremes():
    counts = [1, 2, 30, 1000, 10**6]
    a, b = np.transpose([*itertools.product([0.5, *counts], repeat=2)])
    quantile = LaneFunction.of(
        lambda self, run: trusted(beta_quantile(self.x, self.y, level(run)), run)
    )
    highest = LaneFunction.of(
        lambda self, run: trusted(highest_plausible_mean(self.x, self.y, level(run)), run)
    )
    means = [0, 1e-9, 1e-4, *np.linspace(0.01, 0.99, 50), 1 - 1e-6, 1]
    p, n = np.transpose([*itertools.product(means, [1, 2, 3, 5, 10, 30, 100, 10**4, 10**9])])
    for t in (2, 10, 10**4, 10**9):
        assert_allclose(
            quantile(a, b, t=t), [*map(partial(beta_root, 1 / t), a, b)], atol=5e-8, rtol=0
        )
        expected = [*map(kl_index, p, math.log(t) / n)]
        assert_allclose(highest(p, n, t=t), expected, atol=5e-8, rtol=0)


def test_a_beta_quantile_holds_under_any_prior_allowed():
    shapes = [1e-6, 1e-3, 0.1, 1, 50, 1e9]
    a, b = np.transpose([*itertools.product(shapes, repeat=2)])
    quantile = LaneFunction.of(
        lambda self, run: beta_quantile(self.x, self.y, log(run.t)).at(log(run.t))
    )
    for t in (3, 10, 10**4, 10**9):
        assert_allclose(quantile(a, b, t=t), [*map(partial(beta_root, 1 / t), a, b)], atol=1e-4)


def test_kl_ucb_never_leaves_an_arm_that_always_pays_the_most():
    noiseless = {"family": "uniform", "means": [0, 0.99, 1], "width": 0}
    assert (regretlab.simulate(noiseless, {"name": "kl_ucb"}, 100, 20).runs.pulls_2 == 98).all()


def test_explore_then_commit_favours_no_arm_when_it_has_heard_from_none():
    policy = {"name": "explore_then_commit", "pulls": 1}
    summary = regretlab.simulate(A | {"delay": 99}, policy, 10, 5000).summary
    assert_agrees(summary["regret"], 10 * 0.2, summary["regret_se"])


def softmax_rule(temperature):
    def rule(steps):
        before = steps.filter(like="estimate").shift(fill_value=0).to_numpy()
        yield from special.softmax(before / temperature(steps.t.to_numpy()[:, None]), axis=1)

    return rule


def pursuit_rule(steps):
    p = np.full(3, 1 / 3)
    for estimates in steps.filter(like="estimate").to_numpy():
        p = p + 0.05 * (np.eye(3)[estimates.argmax()] - p)
        yield p  # the table holds the next step's


def comparison_rule(steps):
    preference, reference = np.zeros(3), 1
    for arm, reward in zip(steps.arm, steps.reward, strict=True):
        yield special.softmax(preference)
        preference[arm] += 0.5 * (reward - reference)
        reference = 0.8 * reference + 0.2 * reward


def gradient_rule(baseline):
    def rule(steps):
        preference, means = np.zeros(3), steps.reward.expanding().mean() * baseline
        for arm, reward, mean in zip(steps.arm, steps.reward, means, strict=True):
            yield (p := special.softmax(preference))
            preference += 0.1 * (reward - mean) * (np.eye(3)[arm] - p)

    return rule


def exp3_rule(steps):
    weights = np.ones(3)
    for arm, reward in zip(steps.arm, steps.reward, strict=True):
        yield (p := 0.8 * weights / weights.sum() + 0.2 / 3)
        weights[arm] *= math.exp(0.2 * reward / p[arm] / 3)


def tsallis_rule(steps):
    loss = np.zeros(3)
    for t, arm, reward in zip(steps.t, steps.arm, steps.reward, strict=True):
        eta = 2 / math.sqrt(t)

        def chances(x, eta=eta):
            return 4 / (eta * (loss - x)) ** 2

        x = optimize.brentq(lambda x: chances(x).sum() - 1, loss.min() - 1e4, loss.min() - 1e-3)
        yield (p := chances(x))
        loss[arm] += (1 - reward) / p[arm]


@pytest.mark.parametrize(
    ("policy", "rule"),
    [
        ({"name": "softmax", "temperature": 0.2}, softmax_rule(lambda t: 0.2)),
        (
            {"name": "softmax", "temperature": 3, "schedule": {"name": "inverse", "c": 5}},
            softmax_rule(lambda t: 15 / (5 + t)),
        ),
        ({"name": "pursuit", "beta": 0.05}, pursuit_rule),
        (
            {"name": "reinforcement_comparison", "alpha": 0.2, "beta": 0.5, "initial": 1},
            comparison_rule,
        ),
        ({"name": "gradient", "step_size": 0.1}, gradient_rule(True)),
        ({"name": "gradient", "step_size": 0.1, "baseline": False}, gradient_rule(False)),
        ({"name": "exp3", "gamma": 0.2}, exp3_rule),
        ({"name": "tsallis_inf"}, tsallis_rule),
    ],
)
def test_probabilities_follow_their_rule(policy, rule):
    steps, probabilities = states(SMOOTH, policy, "probability")
    assert_allclose(probabilities, list(rule(steps)), atol=1e-5)


def test_softmax_over_many_arms_keeps_no_outdated_weight():
    wide = {"family": "gaussian", "means": list(range(17)), "sd": 9}  # the offset moves often
    steps, probabilities = states(wide, {"name": "softmax", "temperature": 0.1}, "probability")
    assert_allclose(probabilities, list(softmax_rule(lambda t: 0.1)(steps)), atol=1e-12)


@pytest.mark.parametrize("name", ["kl_ucb", "bayes_ucb", "imed"])
def test_arms_with_the_same_rewards_tie_exactly(name):
    steps, scores = states(A | {"means": [0.1] * 3}, {"name": name}, "score")
    pulled = np.eye(3)[steps.arm]
    seen = np.cumsum(pulled + 1j * pulled * steps.reward.to_numpy()[:, None], axis=0)[3:-1]
    alike = seen == np.roll(seen, 1, axis=1)
    assert alike.sum() > 10
    assert_array_equal(scores[4:][alike], np.roll(scores[4:], 1, axis=1)[alike])


def test_exp3_starts_even_and_softmax_survives_large_values():
    assert_allclose(states(A, {"name": "exp3"}, "probability")[1][0], 1 / 3)
    large = {"family": "gaussian", "means": [1000, 999], "sd": 0}
    softmax = {"name": "softmax", "temperature": 1, "initial": 1000}
    assert_allclose(states(large, softmax, "probability")[1][-1], [0.731, 0.269], atol=5e-4)


def test_uniform_is_epsilon_greedy_that_always_explores():
    both = (regretlab.simulate(TESTBED, p, 50, 99).runs for p in ({"name": "uniform"}, greedy(1)))
    assert_array_equal(*both)


def test_explore_then_commit_has_its_exact_regret():
    problem = {"family": "gaussian", "means": [0, 0.5]}
    ours = regretlab.simulate(problem, {"name": "explore_then_commit", "pulls": 10}, 100, 10**5)
    expected = 0.5 * (10 + 80 * stats.norm.cdf(-0.5 / math.sqrt(2 / 10)))
    assert_agrees(ours.summary["regret"], expected, ours.summary["regret_se"])


@pytest.mark.parametrize("alpha", [0.001, 0.3, 1])
def test_ucb2_plays_the_papers_epochs(alpha):
    steps = regretlab.trace(SMOOTH, {"name": "ucb2", "alpha": alpha}, 1000)
    estimates, epochs, t = steps.filter(like="estimate").to_numpy(), np.zeros(3), 3
    assert set(steps.arm[:3]) == {0, 1, 2}
    while t < 1000:
        tau = np.ceil((1 + alpha) ** epochs)
        arm = np.argmax(
            estimates[t - 1] + np.sqrt((1 + alpha) * np.log(math.e * t / tau) / 2 / tau)
        )
        epochs[arm] += 1
        length = int(np.ceil((1 + alpha) ** epochs[arm]) - tau[arm])
        assert (steps.arm[t : t + length] == arm).all()
        t += length


def test_successive_elimination_drops_each_arm_when_its_radius_allows():
    def rounds(gap):
        return next(
            n for n in itertools.count(1) if 2 * math.sqrt(math.log(240 * n * n) / n) <= gap
        )

    noiseless = {"family": "uniform", "means": [0, 1, 0.5], "width": 0}
    runs = regretlab.simulate(noiseless, {"name": "successive_elimination"}, 5000, 1).runs
    assert (runs.pulls_0[0], runs.pulls_2[0]) == (rounds(1), rounds(0.5))


def test_a_flat_prior_sd_2_and_four_rewards_leave_a_variance_of_1():
    one_arm = {"family": "gaussian", "means": [3], "sd": 2}
    assert states(one_arm, {"name": "thompson"}, "spread", 4)[1][-1] ** 2 == 1
    steps, spread = states(
        one_arm, {"name": "thompson", "prior_mean": 9, "prior_sd": 1}, "spread", 4
    )
    assert spread[-1] ** 2 == pytest.approx(1 / 2)  # precisions 1 and 4/2²
    assert steps.estimate_0.iloc[-1] == pytest.approx((9 + steps.reward.mean()) / 2)


def test_a_beta_prior_sets_the_second_choice():
    # After a win on one arm, it is kept with the chance that Beta(3, 5) beats Beta(2, 5).
    sure = {"family": "bernoulli", "means": [1, 1]}
    runs = regretlab.simulate(sure, {"name": "thompson", "alpha": 2, "beta": 5}, 2, 10**5).runs
    kept = runs.pulls_0 != 1
    assert_agrees(kept.mean(), stats.beta(3, 5).expect(stats.beta(2, 5).cdf), kept.sem())


def test_thompson_sampling_on_bounded_rewards_is_as_on_bernoulli_ones():
    smooth, binary = (
        regretlab.simulate(p, {"name": "thompson"}, 200, 20_000).summary for p in (SMOOTH, A)
    )
    assert_agrees(smooth["regret"], binary["regret"], smooth["regret_se"], binary["regret_se"])


@pytest.mark.parametrize(
    "policy",
    [
        {"name": "sliding_window_ucb", "window": T, "xi": 2},
        {"name": "discounted_ucb", "discount": 1, "xi": 0.5},
        {"name": "cusum_ucb", "threshold": 1e9, "alpha": 0, "xi": 2},
    ],
)
def test_a_policy_that_forgets_nothing_is_ucb1(policy):
    ours, ucb1 = (regretlab.simulate(B, each, T, 50).runs for each in (policy, {"name": "ucb1"}))
    assert_array_equal(ours.filter(like="pulls"), ucb1.filter(like="pulls"))


def test_undiscounted_thompson_sampling_is_thompson_sampling():
    both = {"name": "discounted_thompson", "discount": 1}, {"name": "thompson"}
    assert_array_equal(*(regretlab.simulate(A, each, T, 50).runs.regret for each in both))


def test_a_window_holds_the_last_rewards():
    steps, totals = states(B, {"name": "sliding_window_ucb", "window": 20}, "total")
    for arm in range(3):
        assert_allclose(
            totals[:, arm], (steps.reward * (steps.arm == arm)).rolling(20, 1).sum(), atol=1e-9
        )


def test_discounted_counts():
    problem = {"family": "bernoulli", "means": [0, 1]}
    policy = {"name": "discounted_ucb", "discount": 0.5, "xi": 0, "ties": "first"}
    steps, counts = states(problem, policy, "count", 3)
    assert list(steps.arm) == [0, 1, 1]
    assert list(counts[-1]) == [0.25, 1.5]
    steps, wins = states(A, {"name": "discounted_thompson", "discount": 0.9}, "policy.wins", 40)
    assert wins[-1].sum() == pytest.approx((steps.reward * 0.9 ** (40 - steps.t)).sum())


def test_cusum_restarts_an_arm_once_the_shortfall_adds_up():
    falling = {"family": "bernoulli", "means": [1], "changes": [{"after": 30, "means": [0]}]}
    policy = {"name": "cusum_ucb", "warm_up": 10, "tolerance": 0.25, "threshold": 3}
    counts = states(falling, policy, "count", 36)[1][:, 0]
    assert list(counts[-4:]) == [33, 0, 1, 2]  # 4 × (1 − 0.25) reaches 3 at step 34


def test_the_first_step_of_a_fair_policy_finds_one_good_arm_in_five():
    problem = {"family": "bernoulli", "means": [0, 0, 0, 0, 1]}
    first = regretlab.simulate(problem, greedy(0.1), 1, 10**5).curves.iloc[0]
    assert_agrees(first.optimal, 0.2, first.optimal_se)


def test_exploring_among_the_other_arms_never_takes_the_greedy_one():
    steps = regretlab.trace(B, greedy(0.5, explore_others=True, each_arm_first=True), 200)
    assert list(steps.arm[:3]) == [0, 1, 2]
    greedy_arm = steps.filter(like="estimate").shift().to_numpy()[3:].argmax(axis=1)
    assert_array_equal(steps.arm[3:] == greedy_arm, steps.decision[3:] == "exploit")
