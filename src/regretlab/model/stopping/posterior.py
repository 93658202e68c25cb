from typing import ClassVar, Self

from pydantic import Field

from regretlab.lanes.layout import per_run
from regretlab.lanes.primitives import some, where
from regretlab.model.policies.best_arm_posterior import BestArmPosterior
from regretlab.model.problems.base import Problem
from regretlab.model.run import Pull, Recalled, Run, as_run
from regretlab.model.stopping.base import StoppingRule
from regretlab.model.stopping.evidence import PairwiseEvidence


class _Posterior(BestArmPosterior):
    def index(self, run: Run, arm: int) -> float:
        return self.chance_best[arm]

    def count_in(self, run: Run, pull: Pull) -> None:
        """A bounded reward counts as its rescaled value, with no coin tossed."""
        if self.gaussian:
            self.spread[pull.arm] = self.posterior_sd(pull)
        else:
            self.wins[pull.arm] += self.rescaled(pull.reward)


class PosteriorRule(PairwiseEvidence, StoppingRule):
    """Stop once the posterior chance that some arm is the best reaches 1 − δ, and name that arm.

    The priors are uniform, or flat for Gaussian arms, and each arm must have been pulled. It errs
    at most δ of the time on average over the prior, but not on each problem.
    """

    name = "posterior"
    caption = "the posterior rule"
    posterior: ClassVar[_Posterior]

    delta: float = Field(default=0.05, ge=1e-4, lt=0.5)

    news, leader, sure = per_run(), per_run(), per_run()

    def learn(self, run: Run, pull: Pull) -> None:
        self.weigh(pull)
        self.posterior.count_in(run, pull)
        self.news = 1

    def stops(self, run: Run) -> bool:
        least = 1.0
        for arm in range(run.arms):
            least = min(least, run.pulls[arm])
        due = (self.news > 0) & (least > 0)
        if some(due):
            seen = Recalled(run.t, run.horizon, run.pulls, run.total, self.mean, run)
            self.posterior.integrate(as_run(seen))
            leader, top, total = 0.0, 0.0, 0.0
            for arm in range(run.arms):
                chance = self.posterior.chance_best[arm]
                leader, top = where(chance > top, arm, leader), max(top, chance)
                total += chance
            self.leader = where(due, leader, self.leader)
            # The rivals' small chances are known more exactly than the leader's large one.
            self.sure = where(due, total - top <= self.delta * total, self.sure)
        self.news = 0
        return self.sure > 0

    def recommend(self, run: Run) -> float:
        return where(self.sure > 0, self.leader, super().recommend(run))

    def objection(self, problem: Problem) -> str | None:
        return _Posterior().objection(problem) or super().objection(problem)

    def facing(self, problem: Problem, horizon: int) -> Self:
        posterior = _Posterior().facing(problem, horizon)
        return super().facing(problem, horizon).model_copy(update={"posterior": posterior})
