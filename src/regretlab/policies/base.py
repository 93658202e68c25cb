"""What the engine asks of a policy. Each method that takes `run` is compiled for many runs."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal, Self

from pydantic import PrivateAttr

from regretlab.lanes.layout import Table, per_arm, per_run
from regretlab.lanes.primitives import some, where
from regretlab.policies.ranking import find_lead
from regretlab.problems.base import Problem
from regretlab.registry import Part
from regretlab.run import Pull, Run


class Policy(Part):
    kind = "policy"
    home = "regretlab.policies"
    name: ClassVar[str]
    caption: ClassVar[str] = ""  # the name in figures and prose

    ties: Literal["random", "first"] = "random"

    _problem: Problem = PrivateAttr()
    _horizon: int = PrivateAttr()

    def start(self, run: Run) -> None:
        """Prepare a run, before its first step."""

    @abstractmethod
    def choose(self, run: Run) -> float:
        """The arm to pull, from 0."""

    def revise(self, run: Run, pull: Pull) -> float:
        """The pulled arm's new estimate; `pull.estimate` offers the sample average."""
        return pull.estimate

    def learn(self, run: Run, pull: Pull) -> None:
        """Update the policy's own state."""

    def recommend(self, run: Run) -> float:
        """The arm to name as best at the end: of those tried, the one with the best estimate."""
        best, top, tied = 0.0, -math.inf, 0.0
        for arm in range(run.arms):
            score = where(run.pulls[arm] > 0, run.estimate[arm], -math.inf)
            if some(score >= top):
                tied = where(score > top, 1.0, tied + (score == top))
                # The n-th of equals takes over with chance 1/n, which gives all the same chance.
                lucky = run.draw("recommendation", arm).uniform() * tied < 1
                wins = (score >= top) & (lucky if self.random_ties else tied == 1)
                best, top = where(wins, arm, best), max(top, score)
        return best

    def best_arm(self, run: Run, scores: Table) -> float:
        return find_lead(scores, run, self.random_ties)[0]

    def objection(self, problem: Problem) -> str | None:
        """Why the policy cannot play this problem, if it cannot."""
        return None

    def facing(self, problem: Problem, horizon: int) -> Self:
        """A copy whose properties can read `problem` and `horizon`."""
        copy = self.model_copy()
        copy._problem, copy._horizon = problem, horizon
        return copy

    @property
    def problem(self) -> Problem:
        return self._problem

    @property
    def horizon(self) -> int:
        return self._horizon

    @property
    def title(self) -> str:
        return self.caption or getattr(self, "name", type(self).__name__)

    @property
    def random_ties(self) -> bool:
        return self.ties == "random"


class IndexPolicy(Policy):
    """Pulls the arm with the largest index, and any arm not yet heard from before that."""

    score = per_arm()
    all_tried = per_run()

    @abstractmethod
    def index(self, run: Run, arm: int) -> float: ...

    def prepare(self, run: Run) -> None:
        """Work out what all of this step's indices share."""

    def choose(self, run: Run) -> float:
        self.prepare(run)
        for arm in range(run.arms):
            self.score[arm] = self.index(run, arm)
        if self.untried_first and some(self.all_tried == 0):
            self.all_tried = 1
            for arm in range(run.arms):
                self.score[arm] = where(run.pulls[arm] > 0, self.score[arm], math.inf)
                self.all_tried = min(self.all_tried, run.pulls[arm])
        return self.best_arm(run, self.score)

    @property
    def untried_first(self) -> bool:
        return True
