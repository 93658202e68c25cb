import math

from regretlab.lanes.draws import Draw
from regretlab.lanes.primitives import where
from regretlab.model.problems.family import RewardFamily


class Bernoulli(RewardFamily):
    """A pull pays 1 with the probability given by the arm's mean, and 0 otherwise."""

    family = "bernoulli"
    support = (0.0, 1.0)

    def reward(self, arm: float, mean: float, noise: Draw) -> float:
        return where(noise.uniform() < mean, 1.0, 0.0)

    @property
    def reward_range(self) -> tuple[float, float]:
        return 0, 1

    def size_and_sd(self) -> tuple[float, float]:
        return 1.0, 0.5  # even where wins are rare, each moves the total by 1

    def divergence(self, arm: int, other_mean: float) -> float:
        mean = self.given_means[arm]
        shares = (mean, other_mean), (1 - mean, 1 - other_mean)
        return sum(p * math.log(p / q) if q else math.inf for p, q in shares if p)
