"""Bases for policies that are built on another."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Self

from pydantic import model_validator

from regretlab.lanes.layout import per_arm
from regretlab.lanes.tile import restart
from regretlab.model.policies.base import Policy
from regretlab.model.problems.base import Problem
from regretlab.model.run import Pull, Recalled, Run, as_run
from regretlab.model.settings import refuse


class Wrapper(Policy):
    wording: ClassVar[str]  # its title, with {} for that of the inner policy

    policy: Policy

    def knowledge(self, problem: Problem) -> str | None:
        return self.inner.knowledge(problem)

    def objection(self, problem: Problem) -> str | None:
        return self.inner.objection(problem)

    def within(self) -> Iterator[Policy]:
        """The inner policy, and any that this is built on in turn."""
        yield self.inner
        if isinstance(self.inner, Wrapper):
            yield from self.inner.within()

    @property
    def inner(self) -> Policy:
        return self.policy

    @property
    def title(self) -> str:
        return self.caption or self.wording.format(self.policy.title)

    @model_validator(mode="after")
    def _check_ties(self) -> Self:
        if not self.random_ties and "policy" in type(self).model_fields:
            raise refuse("ties", "are broken by the inner policy, so set it there")
        return self


class NamedWrapper(Wrapper):
    """A wrapper with a name of its own, which builds the inner policy from its own settings."""

    policy: ClassVar[Policy]  # type: ignore[misc]  # so that it is no setting

    recommend = Policy.recommend

    def facing(self, problem: Problem, horizon: int) -> Self:
        inner = self.inner.facing(problem, horizon)
        return super().facing(problem, horizon).model_copy(update={"policy": inner})

    @property
    @abstractmethod
    def inner(self) -> Policy: ...


class Bookkeeper(Wrapper):
    """Shows the inner policy counts, totals and estimates of its own, in place of the run's."""

    count, total, estimate = per_arm(dtype=int), per_arm(), per_arm()

    @abstractmethod
    def recalled(self, run: Run) -> Run: ...

    def books(self, run: Run, t: float, horizon: int) -> Run:
        return as_run(Recalled(t, horizon, self.count, self.total, self.estimate, run))

    def recommend(self, run: Run) -> float:
        return self.policy.recommend(self.recalled(run))

    def pass_on(self, run: Run, pull: Pull) -> float:
        """Do for the inner policy what the engine does for this one. Returns the new estimate."""
        arm, reward, seen = pull.arm, pull.reward, self.recalled(run)
        self.count[arm] = pulls = self.count[arm] + 1
        self.total[arm] = total = self.total[arm] + reward
        averaged = Pull(arm, reward, pulls, total, total / pulls, pull.chance)
        self.estimate[arm] = estimate = self.policy.revise(seen, averaged)
        self.policy.learn(seen, Pull(arm, reward, pulls, total, estimate, pull.chance))
        return estimate

    def start_afresh(self, run: Run) -> None:
        """In every run of the block."""
        restart(self.policy)
        for arm in range(run.arms):
            self.count[arm], self.total[arm], self.estimate[arm] = 0, 0.0, 0.0
        self.policy.start(self.recalled(run))
