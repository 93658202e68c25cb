"""A policy with its stopping rule and any faster stand-in, as one policy for the engine."""

from typing import Any

from regretlab.lanes.layout import FEW_ARMS
from regretlab.model.policies.base import Policy
from regretlab.model.policies.narrowing import Narrowed, may_run_narrow
from regretlab.model.problems.base import Problem
from regretlab.model.run import Pull, Run
from regretlab.support.origins import is_built_in


class WithRule(Policy):
    policy: Any

    def start(self, run: Run) -> None:
        self.policy.start(run)
        self.policy.stop.start(run)

    def choose(self, run: Run) -> Any:
        return self.policy.choose(run)

    def revise(self, run: Run, pull: Pull) -> Any:
        return self.policy.revise(run, pull)

    def learn(self, run: Run, pull: Pull) -> None:
        self.policy.learn(run, pull)
        self.policy.stop.learn(run, pull)

    def stopping_rule_holds(self, run: Run) -> Any:
        return self.policy.stop.stops(run)

    def recommend(self, run: Run) -> Any:
        """The rule's guarantee is for its own answer, and not for the policy's."""
        return self.policy.stop.recommend(run)


def as_played(policy: Policy, problem: Problem, horizon: int) -> Policy:
    policy = _with_skipping(policy, problem, horizon)
    if policy.stopping_rule and not policy.applies_its_rule:
        policy = WithRule.model_construct(policy=policy)
    policy = policy.facing(problem, horizon)
    if may_run_narrow(policy):
        return Narrowed.model_construct(policy=policy).facing(problem, horizon)
    return policy


def _with_skipping(policy: Policy, problem: Problem, horizon: int) -> Policy:
    """A subclass may change anything that the skipping relies on, and so goes without."""
    if problem.arm_count <= FEW_ARMS or not is_built_in(type(policy)):
        return policy
    alone = policy.model_copy(update={"stop": None}) if not policy.applies_its_rule else policy
    faced = alone.facing(problem, horizon)
    faster = faced.with_skipping()
    return policy if faster is faced else faster.model_copy(update={"stop": policy.stop})
