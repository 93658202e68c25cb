"""One run of a bandit: what a policy may observe of it, and the whole truth."""

from typing import Any, NamedTuple

import numpy as np

from regretlab.lanes.draws import Draw, split_mix
from regretlab.lanes.layout import Table, View, broadcast, per_arm, per_run
from regretlab.lanes.maths import INTEGERS
from regretlab.lanes.primitives import Bits, as_bits, as_real, checksum, fma


class Pull(NamedTuple):
    """A reward, with what is known of its arm now that it is counted."""

    arm: float
    reward: float
    pulls: float
    total: float
    estimate: float
    chance: float  # what the policy put in `run.chance` when it chose


class Context(NamedTuple):
    """The form of what a problem shows before each choice."""

    dimension: int = 0  # the features of an arm; 0 if it shows nothing
    shared: bool = False  # whether all arms have the same features
    fresh: bool = False  # whether they are new at each step

    def size(self, arms: int) -> int:
        return self.dimension * (1 if self.shared else arms)


NO_CONTEXT = Context()
NO_ROW = -1.0  # as `logged_arm`: the run waits for a log's next row
CONTEXT_SETTINGS: dict[str, type] = {
    "dimension": int,
    "shared_context": bool,
    "fresh_context": bool,
}


class Run:
    """What a policy sees."""

    t: int  # from 1: the step being played, or in `learn` the step of the pull
    horizon: int
    arms: int
    rng: np.random.Generator  # this run's own, for code that plays one run at a time
    dimension: int  # these three are the problem's Context
    shared_context: bool
    fresh_context: bool

    context = broadcast(lambda run: run.context_shape)  # [arm, feature], at step t
    pulls = per_arm()
    total = per_arm()  # of the rewards
    estimate = per_arm()  # the sample average, unless the policy revises it
    exploring = per_run()  # a policy sets 1 when it picks an arm blindly
    chance = per_run()  # a policy may note here how likely its choice was
    number = per_run()
    _key = per_run()  # 64 random bits

    @staticmethod
    def setting_types() -> dict[str, type]:
        return {"t": int, "horizon": int} | CONTEXT_SETTINGS

    def draw(self, purpose: str, index: int = 0) -> Draw:
        """This step's draw for a purpose, named by a literal; `index` gives one for each arm."""
        name = checksum(purpose)
        # A policy that happens on one of the problem's purposes must not get the problem's luck.
        taken = name == checksum("arm mean") or name == checksum("drift")
        taken = taken or name == checksum("context")
        return _draw(self, name + Bits(taken), index)


class Truth(Run):
    """What problems, metrics and the engine see."""

    true_mean = per_arm()
    best_mean = per_run()
    noise = per_run()  # 64 random bits
    arm = per_run()  # these four are of the latest pull
    arm_mean = per_run()
    arm_pulls = per_run()
    reward = per_run()
    regret = per_run()
    explore_regret = per_run()
    best_total = per_run()  # these two are kept only where the means move
    optimal_pulls = per_run()
    halfway_pulls = per_arm()
    recommended = per_run()  # kept only for a metric's `final`
    stopped = per_run()  # 1 once a stopping rule has ended the run
    logged_arm = per_run()  # on a log: that of the row shown
    fault_step = per_run()
    fault_arm = per_run()

    def __init__(
        self, horizon: int = 0, moving: bool = False, context: Context = NO_CONTEXT, arms: int = 1
    ) -> None:
        self.t, self.horizon, self.moving, self.keeps_estimates = 0, horizon, moving, True
        make_room(self, context, arms)

    @staticmethod
    def setting_types() -> dict[str, type]:
        return Run.setting_types() | {"moving": bool, "keeps_estimates": bool}

    def problem_draw(self, purpose: str, index: int = 0) -> Draw:
        return _draw(self, checksum(purpose), index)

    def set_key(self, seed: int, number: float) -> None:
        stream = split_mix(checksum("runs"), Bits(seed))
        self.number = number
        self._key = as_real(split_mix(stream, as_bits(number + INTEGERS)))

    def set_noise(self, arm: float, pull: float) -> None:
        """The luck of an arm's n-th pull is the same for every policy, whenever it makes it."""
        counter = as_bits(fma(arm, 2.0**32, pull + INTEGERS))
        self.noise = as_real(split_mix(as_bits(self._key), counter))

    def find_best_mean(self) -> None:
        best = self.true_mean[0]
        for arm in range(1, self.arms):
            best = max(best, self.true_mean[arm])
        self.best_mean = best

    def is_optimal(self, arm: float) -> bool:
        return self.true_mean[arm] == self.best_mean


class Recalled(NamedTuple):
    """A run as an inner policy sees it. Its draws are still those of the true step."""

    t: float
    horizon: int
    pulls: Table
    total: Table
    estimate: Table
    outer: Run

    def draw(self, purpose: str, index: int = 0) -> Draw:
        return self.outer.draw(purpose, index)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.outer, name)

    def __setattr__(self, name: str, value: float) -> None:
        setattr(self.outer, name, value)  # which refuses all but `exploring` and `chance`


def as_run(recalled: Recalled) -> Run:
    return recalled  # type: ignore[return-value]


def make_room(run: Run, context: Context, arms: int) -> None:
    run.dimension, run.shared_context, run.fresh_context = context
    vars(run)["context_shape"] = 1 if context.shared else arms, context.dimension


def copy_context(source: Run, target: Run) -> None:
    for arm in range(1 if source.shared_context else source.arms):
        for j in range(source.dimension):
            target.context[arm, j] = source.context[arm, j]


def _draw(run: Run, purpose: Bits, index: int) -> Draw:
    return Draw(split_mix(as_bits(run._key) + split_mix(purpose, Bits(index)), Bits(run.t)))


PLAYING = View("a policy", Run, ("exploring", "chance"))
STARTING = View("a policy", Run, ("exploring", "chance", "estimate"))
MEASURING = View("a metric", Truth)
