import math

from regretlab.lanes.layout import Table, per_arm
from regretlab.lanes.maths import log
from regretlab.lanes.primitives import fma, sqrt
from regretlab.model.policies.shortlist import BoundedIndex
from regretlab.model.run import Pull, Run


class UCB1(BoundedIndex):
    """mean + √(2 ln(t − 1) / n). Auer, Cesa-Bianchi and Fischer (2002), Figure 1."""

    name = "ucb1"
    caption = "UCB1"
    count_based = True

    spread = per_arm()  # 1/√n

    def index(self, run: Run, arm: int) -> float:
        return fma(sqrt(2 * log(run.t - 1)), self.spread[arm], run.estimate[arm])

    def learn(self, run: Run, pull: Pull) -> None:
        self.spread[pull.arm] = 1 / sqrt(pull.pulls)

    def largest_bonus(self) -> float:
        return math.sqrt(2 * math.log(self.horizon))

    def arm_tables(self) -> tuple[Table, ...]:
        return (self.spread,)
