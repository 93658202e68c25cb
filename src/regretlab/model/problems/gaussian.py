import math
from typing import Annotated, Self

from pydantic import model_validator

from regretlab.lanes.draws import Draw
from regretlab.lanes.layout import shared
from regretlab.lanes.primitives import fma
from regretlab.model.problems.arm_values import ArmValues, between, for_each_arm
from regretlab.model.problems.base import FAR
from regretlab.model.problems.drawn_means import NormalLaw
from regretlab.model.problems.family import RewardFamily
from regretlab.model.settings import refuse
from regretlab.support.limits import LARGEST_VALUE


class Gaussian(RewardFamily):
    """A pull pays the arm's mean plus normal noise, whose sd may be given for each arm."""

    family = "gaussian"

    sd: Annotated[ArmValues, between(0, LARGEST_VALUE)] = 1.0

    own_sd = shared(lambda problem: problem.sds)

    def reward(self, arm: float, mean: float, noise: Draw) -> float:
        return fma(self.own_sd[arm] if self.sd_varies else self.own_sd[0], noise.normal(), mean)

    @property
    def sd_varies(self) -> bool:
        return isinstance(self.sd, tuple)

    @property
    def sds(self) -> tuple[float, ...]:
        return for_each_arm(self.sd, self.arm_count)

    @property
    def variance_proxy(self) -> float | None:
        return max(self.sds) ** 2

    def size_and_sd(self) -> tuple[float, float]:
        size = max(map(abs, self.mean_range))
        if isinstance(self.law, NormalLaw) and not self.moves:
            size = abs(self.shift + self.law.first) + FAR * self.law.second
        return size + FAR * max(self.sds), min(self.sds)

    def divergence(self, arm: int, other_mean: float) -> float | None:
        variance = self.sds[arm] ** 2
        return (self.given_means[arm] - other_mean) ** 2 / (2 * variance) if variance else math.inf

    @model_validator(mode="after")
    def _check_sd(self) -> Self:
        if len(self.sds) != self.arm_count:
            raise refuse("sd", f"must be one number, or one for each of {self.arm_count} arms")
        return self
