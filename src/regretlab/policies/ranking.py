"""Finding the arm with the best score."""

import math

from regretlab.lanes.layout import Table
from regretlab.lanes.primitives import some, where
from regretlab.run import Run


def find_lead(scores: Table, run: Run, random_ties: bool) -> tuple[float, float, float]:
    """The best arm, its score, and the best score among the others.

    If any score is NaN so is the arm, for the engine to report.
    """
    top, runner_up = scores[0], -math.inf
    for i in range(1, run.arms):
        runner_up = max(runner_up, min(top, scores[i]))
        top = max(top, scores[i])
    # Each arm that is not beaten adds K and its number, so a sum below 2K names a clear winner.
    tally = 0.0
    for i in range(run.arms):
        tally += where(scores[i] < top, 0.0, run.arms + i)
    if some(tally >= 2 * run.arms) or run.arms == 1:
        return _break_tie(scores, top, run, random_ties), top, runner_up
    return tally - run.arms, top, runner_up


def _break_tie(scores: Table, top: float, run: Run, at_random: bool) -> float:
    tied = 0.0
    for i in range(run.arms):
        tied += where(scores[i] != scores[i], math.nan, scores[i] == top)
    to_skip = run.draw("tie").below(tied) if at_random else 0.0
    arm = 0.0 * tied
    for i in range(run.arms - 1):
        to_skip -= scores[i] == top
        arm += to_skip >= 0
    return arm
