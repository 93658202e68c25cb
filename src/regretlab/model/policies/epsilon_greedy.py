import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from regretlab.lanes.draws import Draw
from regretlab.lanes.layout import per_run
from regretlab.lanes.primitives import like, some, where
from regretlab.model.policies.action_values import ActionValues
from regretlab.model.policies.base import Policy
from regretlab.model.policies.ranking import find_lead
from regretlab.model.policies.schedules import AfterRandomStep, Constant, Schedule
from regretlab.model.problems.base import Problem
from regretlab.model.run import Pull, Run
from regretlab.model.settings import refuse


class BlindExploration(Policy):
    """For a policy that pulls a random arm with the chance that its schedule gives."""

    shorthands = ("epsilon",)

    schedule: Schedule

    def dice(self, run: Run) -> Draw:
        """The coin and the explored arm. A replay takes them from another source's stream."""
        return run.draw("exploration")

    @model_validator(mode="wrap")
    @classmethod
    def _read_epsilon(cls, given: Any, validate: Any) -> Any:
        settings = dict(given) if isinstance(given, Mapping) else {}
        if "epsilon" not in settings or "epsilon" in cls.model_fields:  # as a subclass may have
            return validate(given)
        if "schedule" in settings:
            example = "schedule: {name: linear, epsilon: 1}"
            raise refuse("epsilon", f"cannot go beside schedule; put it inside, as in {example}")
        settings["schedule"] = Constant(epsilon=settings.pop("epsilon"))
        return validate(settings)


class EpsilonGreedy(BlindExploration, ActionValues):
    """With probability εₜ pull any of the K arms, else the one with the best estimate.
    In place of a schedule, `epsilon` gives a constant εₜ.

    Sutton and Barto (2018), section 2.2.
    """

    name = "epsilon_greedy"
    caption = "ε-greedy"
    count_based = True

    random_first_step: bool = False
    each_arm_first: bool = False
    explore_others: bool = False

    # While the leader's estimate beats a ceiling on all the others, no scan of the arms is needed.
    leader, top, ceiling = per_run(), per_run(), per_run()

    def choose(self, run: Run) -> float:
        if some(self.top <= self.ceiling):
            self.leader, self.top, self.ceiling = find_lead(run.estimate, run, self.random_ties)
        if self.each_arm_first and some(run.t <= run.arms):
            run.exploring = 1
            return run.t - 1
        dice = self.dice(run)
        run.exploring = exploring = dice.uniform() < self.schedule  # type: ignore[operator]
        if self.explore_others and run.arms > 1:
            other = dice.below(run.arms - 1)
            return where(exploring, other + (other >= self.leader), self.leader)
        return where(exploring, dice.below(run.arms), self.leader)

    def learn(self, run: Run, pull: Pull) -> None:
        arm = like(self.leader, pull.arm)
        led = arm == self.leader
        challenger = where(led, -math.inf, pull.estimate)
        top = where(led, pull.estimate, self.top)
        self.leader = where(challenger > top, arm, self.leader)
        self.top, self.ceiling = max(top, challenger), max(self.ceiling, min(top, challenger))

    def largest_bonus(self) -> float:
        """An estimate that is built on the one before would gather its rounding errors."""
        return math.inf if self.step_size or self.incremental else abs(self.initial)

    def why_not_forget(self, problem: Problem) -> str | None:
        if self.each_arm_first:
            return "each_arm_first goes by the step, and not by the counts"
        return super().why_not_forget(problem)

    def facing(self, problem: Problem, horizon: int) -> Self:
        schedule = AfterRandomStep(then=self.schedule) if self.random_first_step else self.schedule
        return super().facing(problem, horizon).model_copy(update={"schedule": schedule})

    @property
    def title(self) -> str:
        own = self.caption != EpsilonGreedy.caption  # as a subclass has
        return f"{self.caption}, {self.schedule.title}" if own else self.schedule.title

    @model_validator(mode="after")
    def _check_opening(self) -> Self:
        if self.random_first_step and self.each_arm_first:
            raise refuse(
                "random_first_step", "cannot go with each_arm_first, which takes that step"
            )
        return self
