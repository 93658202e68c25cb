"""Finding the arm with the best score."""

import math

from regretlab.lanes.layout import FEW_ARMS, Table
from regretlab.lanes.primitives import double, floor, fma, like, some, sqrt, where
from regretlab.model.run import Run

_MARK = FEW_ARMS**2  # more than the sum of the arms' numbers


def find_lead(
    scores: Table, run: Run, random_ties: bool, use: int = 0
) -> tuple[float, float, float]:
    """The best arm, its score, and the best score among the others.

    If any score is NaN so is the arm, for the engine to report. A step's second `use` breaks its
    ties by other draws.
    """
    if run.arms > FEW_ARMS:
        return _lead_of_many(scores, run, random_ties, use)
    top, runner_up = scores[0], -math.inf
    for i in range(1, run.arms):
        top, runner_up = _rank(scores[i], top, runner_up)
    # Each arm that is not beaten adds a mark and its number, so a single mark names a clear winner.
    tally = nothing = like(top, 0.0)
    for i in range(run.arms):
        tally += where(scores[i] < top, nothing, _MARK + i)
    if not some(tally >= 2 * _MARK) and run.arms > 1:
        return tally - _MARK, top, runner_up
    unbeaten = floor(tally * (1 / _MARK))
    to_skip = run.draw("tie", use).below(unbeaten) if random_ties else 0.0
    arm, tied = _skip_ties(scores, 0, run.arms, top, to_skip)
    return where(tied == unbeaten, arm, math.nan), top, runner_up


def best_estimate(run: Run) -> float:
    """Among the arms that have been heard from."""
    top = -math.inf
    for arm in range(run.arms):
        top = max(top, where(run.pulls[arm] > 0, run.estimate[arm], -math.inf))
    return top


def best_tried(run: Run, random_ties: bool, by_sample_mean: bool) -> float:
    """Of the arms that have been heard from, the one with the best estimate or sample mean."""
    best, top, tied = 0.0, -math.inf, 0.0
    for arm in range(run.arms):
        value = run.total[arm] / max(run.pulls[arm], 1) if by_sample_mean else run.estimate[arm]
        score = where(run.pulls[arm] > 0, value, -math.inf)
        if some(score >= top):
            tied = where(score > top, 1.0, tied + (score == top))
            # The n-th of equals takes over with chance 1/n, which gives all the same chance.
            lucky = run.draw("recommendation", arm).uniform() * tied < 1
            wins = (score >= top) & (lucky if random_ties else tied == 1)
            best, top = where(wins, arm, best), max(top, score)
    return best


def _lead_of_many(
    scores: Table, run: Run, random_ties: bool, use: int
) -> tuple[float, float, float]:
    """One light pass finds the best group of √K arms, and each run then looks into its own."""
    size = int(sqrt(run.arms))
    # The sum of squares is the cheapest way to notice a NaN.
    group, top, runner_up, squares = like(scores[0], 0.0), -math.inf, -math.inf, 0.0
    for first in range(0, run.arms, size):
        highest = -math.inf
        for i in range(first, min(first + size, run.arms)):
            highest, squares = max(scores[i], highest), fma(scores[i], scores[i], squares)
        group = where(highest > top, first, group)
        top, runner_up = _rank(highest, top, runner_up)
    if random_ties and some(runner_up == top):
        group = _any_tied_group(scores, run, size, top, use)

    arm, best = group, -math.inf
    for i in range(size):
        score = where(group + i < run.arms, scores[group + i], -math.inf)
        arm = where(score > best, group + i, arm)
        best, runner_up = _rank(score, best, runner_up)
    if random_ties and some(runner_up == top):
        tied = like(top, 0.0)
        for i in range(size):
            tied += (scores[group + i] == top) & (group + i < run.arms)
        arm = _skip_ties(scores, group, size, top, run.draw("tie", use).below(tied))[0]
    return where(squares >= 0, arm, math.nan), top, runner_up


def _any_tied_group(scores: Table, run: Run, size: int, top: float, use: int) -> float:
    """The first arm of a group, drawn with a chance in proportion to its arms at the top."""
    group, so_far = like(top, 0.0), 0.0
    for first in range(0, run.arms, size):
        tied = like(top, 0.0)
        for i in range(first, min(first + size, run.arms)):
            tied += scores[i] == top
        so_far += double(tied)
        group = where(
            run.draw("tied group", first + use * run.arms).uniform() * so_far < tied, first, group
        )
    return group


def _rank(score: float, top: float, runner_up: float) -> tuple[float, float]:
    return max(top, score), max(runner_up, min(top, score))


def _skip_ties(
    scores: Table, first: float, count: int, top: float, to_skip: float
) -> tuple[float, float]:
    """Of so many arms from the first: the next at the top after `to_skip`, and how many are."""
    arm, tied = like(top, first), like(top, 0.0)
    to_skip = like(top, to_skip)
    for i in range(count):
        tied += scores[first + i] == top
        arm += tied <= to_skip
    return arm, tied
