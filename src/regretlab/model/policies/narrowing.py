"""Plays a policy in single precision, where the cell's settings show that this cannot matter.

Only what the policy keeps and compares is rounded. Draws, rewards and the engine's accounts stay in
doubles, so it meets the same luck as any other policy, and its regret is exact.
"""

import math
from inspect import isfunction
from numbers import Real
from typing import ClassVar

from regretlab.lanes.layout import View, per_arm
from regretlab.lanes.primitives import single
from regretlab.lanes.tile import seen_through
from regretlab.model.policies.base import Policy
from regretlab.model.run import Pull, Recalled, Run, as_run
from regretlab.support.errors import PluginError
from regretlab.support.origins import origin_of

LONGEST_HORIZON = 10**5  # so that a single holds any count, and still tells 1/√n from 1/√(n + 1)
_ROUNDING = 2.0**-23  # of a single, as a share of its size
_TOLERANCE = 2.0**-10  # as a share of an arm's standard error at the horizon
LEAST_SD = 2.0**-40  # so that no score, nor the square of one, is too small for a single


class Narrowed(Policy):
    """Shows the policy its rewards and estimates as singles, in which its state is kept too."""

    single_state: ClassVar[bool] = True

    policy: Policy

    estimate = per_arm()

    def start(self, run: Run) -> None:
        self.policy.start(run)
        for arm in range(run.arms):
            self.estimate[arm] = run.estimate[arm]

    def choose(self, run: Run) -> float:
        return self.policy.choose(self.rounded(run))

    def revise(self, run: Run, pull: Pull) -> float:
        return self.policy.revise(self.rounded(run), pull)

    def learn(self, run: Run, pull: Pull) -> None:
        arm, pulls, estimate = pull.arm, single(pull.pulls), single(pull.estimate)
        self.estimate[arm] = estimate
        rounded = Pull(arm, single(pull.reward), pulls, single(pull.total), estimate, pull.chance)
        self.policy.learn(self.rounded(run), rounded)

    def recommend(self, run: Run) -> float:
        return self.policy.recommend(self.rounded(run))

    def rounded(self, run: Run) -> Run:
        estimate = seen_through(self, _READING).estimate
        return as_run(Recalled(run.t, run.horizon, run.pulls, run.total, estimate, run))


_READING = View("a policy", Narrowed)


def may_run_narrow(policy: Policy) -> bool:
    """Whether rounding moves a score by a thousandth of an arm's standard error at most.

    A subclass may score or pay in any way, so each class must answer for itself.
    """
    asks = isfunction(vars(type(policy)).get("largest_bonus"))
    known = "size_and_sd" in vars(type(policy.problem))
    if not (asks and known) or policy.stopping_rule or policy.horizon > LONGEST_HORIZON:
        return False
    (size, sd), bonus = policy.problem.size_and_sd(), policy.largest_bonus()
    if not (isinstance(bonus, Real) and bonus >= 0):
        cause = f"largest_bonus must return a number from 0, not {bonus!r}"
        raise PluginError(f"{origin_of(type(policy))}: {cause}")
    allowed = _TOLERANCE * sd / math.sqrt(policy.horizon)
    return sd >= LEAST_SD and _ROUNDING * (size + bonus) <= allowed
