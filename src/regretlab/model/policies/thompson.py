import math
from typing import Self

from pydantic import model_validator

from regretlab.lanes.layout import per_arm, shared
from regretlab.lanes.primitives import fma, sqrt, where
from regretlab.model.policies.assumptions import has_gamma_prior
from regretlab.model.policies.base import Policy
from regretlab.model.policies.likelihoods import FEWEST_REWARDS, EstimatedSd
from regretlab.model.policies.posterior import Bayesian, Scale
from regretlab.model.policies.thinning import ThinnedBeta, ThinnedNormal
from regretlab.model.problems.base import FAR, Problem
from regretlab.model.run import Pull, Run
from regretlab.model.settings import refuse


class Thompson(Bayesian, EstimatedSd):
    """Pull the arm whose draw from its posterior is largest. Thompson (1933).

    The rate of a Poisson or an exponential arm has the prior Gamma(prior_shape, prior_rate), or by
    default Jeffreys', as in Korda, Kaufmann and Munos (2013). With unknown_sd the prior is flat in
    the mean and the sd, which is α = −½ in Honda and Takemura (2014).
    """

    name = "thompson"
    caption = "Thompson sampling"
    count_based = True
    prior_keys = (*Bayesian.prior_keys, "prior_shape", "prior_rate")

    each_arm_first: bool = False
    prior_shape: Scale = None
    prior_rate: Scale = None

    # Jeffreys' prior is Gamma(½, 0) for Poisson rewards, and Gamma(0, 0) for exponential ones.
    first_shape = shared(lambda policy: policy.each(policy.prior_shape or policy.poisson / 2))
    first_rate = shared(lambda policy: policy.each(policy.prior_rate or 0.0))
    luck = per_arm()

    def prepare(self, run: Run) -> None:
        if self.gaussian:
            for pair in range((run.arms + 1) // 2):
                first, second = run.draw("posterior", pair).normals()
                self.luck[min(2 * pair + 1, run.arms - 1)] = second
                self.luck[2 * pair] = first
        if not self.bounded and not self.known_sd:
            for arm in range(run.arms):
                self.luck[arm] = self.draw_with_gamma(run, arm)

    def index(self, run: Run, arm: int) -> float:
        if self.bounded:
            a, b = self.shapes(run, arm)
            return run.draw("posterior", arm).beta(a, b)
        luck = self.luck[arm]
        return fma(self.spread[arm], luck, run.estimate[arm]) if self.known_sd else luck

    def draw_with_gamma(self, run: Run, arm: int) -> float:
        """A mean from any of the three posteriors that rest on a gamma draw."""
        pulls, total = run.pulls[arm], run.total[arm]
        if self.unknown_sd:
            shape = max(pulls - 2, 1.0) / 2
        else:
            shape = self.first_shape[arm] + (total if self.poisson else pulls)
        gamma = run.draw("posterior rate", arm).gamma(shape)
        if self.poisson:
            return gamma / (self.first_rate[arm] + pulls)
        if self.exponential:
            return (self.first_rate[arm] + total) / max(gamma, 1e-100)
        student = self.luck[arm] / sqrt(2 * gamma)  # Student's t, over the root of its n − 2
        return where(
            pulls < FEWEST_REWARDS, math.inf, fma(self.spread[arm], student, run.estimate[arm])
        )

    def learn(self, run: Run, pull: Pull) -> None:
        if self.bounded or self.known_sd:
            self.update_posterior(run, pull)
        elif self.unknown_sd:
            self.spread[pull.arm] = sqrt(self.new_variance(run, pull))

    def largest_bonus(self) -> float:
        if not self.known_sd:
            return math.inf
        widest = max(self.each(self.prior_sd or 0.0))
        return FAR * widest + max(map(abs, self.each(self.prior_mean)))

    def with_skipping(self) -> Policy:
        noisy = self.known_sd and min(getattr(self.problem, "sds", [0])) > 0
        thinned = ThinnedBeta if self.bounded else ThinnedNormal
        if (self.bounded or noisy) and self.problem.arm_count >= thinned.fewest_arms:
            return thinned.model_construct(policy=self)
        return self

    def objection(self, problem: Problem) -> str | None:
        other_prior = (self.alpha, self.beta, self.prior_mean, self.prior_sd) != (1, 1, 0, None)
        if has_gamma_prior(problem) and other_prior:
            return "these rewards need a gamma prior; set prior_shape and prior_rate"
        if self.prior_shape and not has_gamma_prior(problem):
            return "a gamma prior needs Poisson or exponential rewards"
        return super().objection(problem)

    @property
    def untried_first(self) -> bool:
        return self.each_arm_first or not (self.bounded or self.prior_sd or self.prior_shape)

    @model_validator(mode="after")
    def _check_priors(self) -> Self:
        if (self.prior_shape is None) != (self.prior_rate is None):
            missing = "prior_shape" if self.prior_shape is None else "prior_rate"
            raise refuse(missing, "is required, since a gamma prior has a shape and a rate")
        if self.unknown_sd and (self.prior_sd or self.prior_mean):
            raise refuse("unknown_sd", "has a flat prior, so it cannot go with a normal one")
        return self
