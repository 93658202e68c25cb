"""What the engine asks of a policy. Each method that takes `run` is compiled for many runs."""

import inspect
import math
from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from regretlab.lanes.layout import FEW_ARMS, Table, per_arm, per_run
from regretlab.lanes.primitives import some, where
from regretlab.model.participants import Participant
from regretlab.model.policies.ranking import best_tried, find_lead
from regretlab.model.problems.base import Problem
from regretlab.model.run import Pull, Run
from regretlab.model.settings import refuse
from regretlab.model.stopping.base import NamedRule, StoppingRule


class Policy(Participant):
    kind = "policy"
    namesakes: ClassVar[dict[str, tuple[str, ...]]] = {
        "start": ("reset", "init", "initialize", "initialise", "setup", "startGame"),
        "choose": ("index", "select", "select_arm", "select_action", "act", "choice", "pull"),
        "learn": ("update", "observe", "getReward", "partial_fit", "fit", "feedback", "receive"),
        "revise": (),
        "recommend": (),
    }
    # Whether all that it learns follows from each arm's count and total, so that a wrapper may
    # change those. A subclass must say so again.
    count_based: ClassVar[bool] = False
    needs_own_choices: ClassVar[bool] = False  # as one does that weighs rewards by their chances

    applies_its_rule: ClassVar[bool] = False  # or else the engine asks the rule itself

    ties: Literal["random", "first"] = "random"
    stop: NamedRule | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        if "stop" in vars(cls) and "stop" not in inspect.get_annotations(cls):
            # A plug-in's own method or state of this name is no setting.
            cls.__annotations__ = {**inspect.get_annotations(cls), "stop": ClassVar[Any]}
        super().__init_subclass__(**options)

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

    def recount(self, run: Run, pull: Pull) -> None:
        """In place of `learn`, when a wrapper has set an arm's count, perhaps to 0, and total."""
        self.learn(run, pull)

    def reopen(self, emptied: bool) -> None:
        """Where `emptied`, such a wrapper has just made an arm untried again."""

    def counted(self, run: Run, reward: float) -> float:
        """What such a wrapper is to remember of a reward."""
        return reward

    def recommend(self, run: Run) -> float:
        """The arm to name as best at the end: of those tried, the one with the best estimate."""
        return best_tried(run, self.random_ties, False)

    def stopping_rule_holds(self, run: Run) -> bool:
        """Whether the run ends here. The engine asks only if there is a `stop`."""
        return False

    def best_arm(self, run: Run, scores: Table) -> float:
        return find_lead(scores, run, self.random_ties)[0]

    def knowledge(self, problem: Problem) -> str | None:
        """What it is told of the problem beyond the number of arms, for the report."""
        return None

    def why_not_forget(self, problem: Problem) -> str | None:
        """Why a wrapper cannot change its counts and totals, if it cannot."""
        if vars(type(self)).get("count_based"):
            return None
        return "it is not count_based: it may rest on more than each arm's count and total"

    def why_true_steps(self, problem: Problem, clock_stops: bool) -> str | None:
        """Why a wrapper cannot set its `run.t` back, or also hold it still, if it cannot."""
        return None

    def largest_bonus(self) -> float:
        """How far a score can lie from its arm's average reward.

        A class that writes this itself asks for single precision, wherever that cannot matter.
        """
        return math.inf

    def with_skipping(self) -> "Policy":
        """What plays as it does on `self.problem`, but faster. Only a built-in one is asked."""
        return self

    @property
    def random_ties(self) -> bool:
        return self.ties == "random"

    @property
    def stopping_rule(self) -> StoppingRule | None:
        return self.stop if isinstance(self.stop, StoppingRule) else None

    @model_validator(mode="after")
    def _check_inner_rules(self) -> Self:
        for key, value in self:
            held = value if isinstance(value, list | tuple) else [value]
            if any(isinstance(each, Policy) and each.stopping_rule for each in held):
                raise refuse(key, "has a stopping rule, which only the outermost policy may have")
        return self


class IndexPolicy(Policy):
    """Pulls the arm with the largest index, and any arm not yet heard from before that."""

    score = per_arm()
    # The arms in a shuffled order, of which those before `arms_heard` have been heard from.
    arm_order = per_arm(start=lambda policy: range(policy.problem.arm_count))
    arms_heard = per_run()

    @abstractmethod
    def index(self, run: Run, arm: int) -> float: ...

    def prepare(self, run: Run) -> None:
        """Work out what all of this step's indices share."""

    def choose(self, run: Run) -> float:
        self.prepare(run)
        opening = self.untried_first and some(self.arms_heard < run.arms)
        if opening:
            self.draw_newcomer(run)
            # Not with few arms: the compiler lifts shared work, such as ln t, if never skipped.
            if run.arms > FEW_ARMS and not some(self.arms_heard == run.arms):
                return self.arm_order[self.arms_heard]
        for arm in range(run.arms):
            self.score[arm] = self.index(run, arm)
        best = self.best_arm(run, self.score)
        if opening:
            return where(self.arms_heard < run.arms, self.arm_order[self.arms_heard], best)
        return best

    def reopen(self, emptied: bool) -> None:
        self.arms_heard = where(emptied, 0.0, self.arms_heard)

    def draw_newcomer(self, run: Run) -> None:
        """Bring an arm not yet heard from to the place `arms_heard`, after Fisher and Yates."""
        for attempt in range(run.arms + 1):
            place = self.arms_heard
            heard = (place < run.arms) & (run.pulls[self.arm_order[place]] > 0)
            if attempt and not some(heard):
                break
            self.arms_heard = place = place + heard
            drawn = run.draw("newcomer", attempt).below(run.arms - place) * self.random_ties
            other = place + where(heard | (attempt == 0), drawn, 0.0)
            newcomer = self.arm_order[other]
            self.arm_order[other] = self.arm_order[place]
            self.arm_order[place] = newcomer

    @property
    def untried_first(self) -> bool:
        return True
