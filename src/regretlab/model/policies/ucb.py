import math

from pydantic import Field

from regretlab.lanes.layout import Table, per_arm
from regretlab.lanes.maths import log
from regretlab.lanes.primitives import like, sqrt
from regretlab.model.policies.shortlist import BoundedIndex
from regretlab.model.run import Pull, Run
from regretlab.support.limits import LARGEST_VALUE


class UCB(BoundedIndex):
    """mean + c·√(ln t / n). Sutton and Barto (2018), section 2.7."""

    name = "ucb"
    caption = "UCB"
    count_based = True

    c: float = Field(default=2.0, ge=0, le=LARGEST_VALUE)

    spread = per_arm()  # 1/√n: a root for each pull, not for each arm at each step

    def index(self, run: Run, arm: int) -> float:
        spread = self.spread[arm]
        return run.estimate[arm] + like(spread, self.c * sqrt(log(run.t))) * spread

    def learn(self, run: Run, pull: Pull) -> None:
        self.spread[pull.arm] = 1 / sqrt(pull.pulls)

    def largest_bonus(self) -> float:
        return self.c * math.sqrt(math.log(self.horizon))

    def arm_tables(self) -> tuple[Table, ...]:
        return (self.spread,)
