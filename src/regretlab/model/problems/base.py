"""What the engine, the policies and the bounds ask of a problem."""

import math
from abc import abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from regretlab.lanes.draws import Draw
from regretlab.lanes.layout import shared
from regretlab.model.registry import Part
from regretlab.model.run import NO_CONTEXT, Context, Truth
from regretlab.model.settings import refuse
from regretlab.support.limits import LARGEST_VALUE, MOST_STEPS

FAR = 6  # standard deviations, which a normal draw passes twice in 10⁹


def _as_text(given: Any) -> Any:
    return str(given) if type(given) in (int, float) else given


Texts = Annotated[
    tuple[Annotated[str, Field(min_length=1), BeforeValidator(_as_text)], ...], Field(min_length=1)
]


class Problem(Part):
    """`start`, `observe` and `reward` are written for one run and compiled for many."""

    kind = "problem"
    tag = "family"
    family: ClassVar[str]
    support: ClassVar[tuple[float, float]] = (-LARGEST_VALUE, LARGEST_VALUE)  # of a mean
    is_log: ClassVar[bool] = False  # which is replayed, and has no true means

    delay: int = Field(default=0, ge=0, le=MOST_STEPS)
    batch: int = Field(default=1, ge=1, le=MOST_STEPS)
    names: Texts | None = None

    given = shared(lambda problem: problem.given_means)

    @abstractmethod
    def reward(self, arm: float, mean: float, noise: Draw) -> float: ...

    def start(self, run: Truth) -> None:
        for arm in range(run.arms):
            run.true_mean[arm] = self.starting_mean(run, arm)
        run.find_best_mean()

    def observe(self, run: Truth) -> None:
        """Before each choice, if the context is fresh: set `run.context` and `run.true_mean`."""

    def starting_mean(self, run: Truth, arm: int) -> float:
        return self.given[arm]

    @property
    @abstractmethod
    def given_means(self) -> tuple[float, ...]:
        """At the first step; empty if they are drawn for each run."""

    @property
    def listed_means(self) -> tuple[float, ...]:
        """For the table of arms."""
        return self.given_means

    def horizon_objection(self, horizon: int) -> str | None:
        """Why it cannot last for so many steps, if it cannot."""
        return None

    @property
    def usable_rows(self) -> float:
        """Of a log: about how many would count in a run that went through all."""
        return math.inf

    @property
    def arm_count(self) -> int:
        return len(self.given_means)

    @property
    def arm_names(self) -> tuple[str, ...]:
        return self.names or tuple(map(str, range(self.arm_count)))

    def has_names(self) -> bool:
        """Other than the arms' numbers."""
        return any(name != str(arm) for arm, name in enumerate(self.arm_names))

    @property
    def observations(self) -> tuple[int, ...]:
        """Of each real arm: how many recorded rewards its mean rests on."""
        return ()

    @property
    def data_files(self) -> list[Path]:
        return []

    @property
    def data_lines(self) -> list[int]:
        """If each step shows a row of a file, which it keeps as `row`: the line of each."""
        return []

    @property
    def feature_scales(self) -> list[tuple[str, float, float]]:
        """Of each feature from a file: its name, its centre and its unit."""
        return []

    @property
    def context(self) -> Context:
        return NO_CONTEXT

    @property
    def moves(self) -> bool:
        return self.context.fresh

    @property
    def reward_family(self) -> str | None:
        """The family whose arms pay around their means as these do."""
        return getattr(self, "family", None)

    @property
    def step_cost(self) -> int:
        """Roughly, in arms without context."""
        return self.arm_count * (1 + self.context.dimension**2 // 8)

    @property
    def reward_range(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def variance_proxy(self) -> float | None:
        """A σ² for which the rewards are sub-Gaussian; by default from Hoeffding's lemma."""
        low, high = self.reward_range
        return (high - low) ** 2 / 4 if math.isfinite(high - low) else None

    def divergence(self, arm: int, other_mean: float) -> float | None:
        """The Kullback–Leibler divergence of an arm from itself with another mean, if known."""
        return None

    def size_and_sd(self) -> tuple[float, float]:
        """How far from 0 an arm's average reward may lie, and the least noise that blurs it."""
        return math.inf, 0.0

    def pending_rewards(self, horizon: int) -> int:
        """The most that await delivery at once, leaving out those that never arrive."""
        return max(1, min(self.delay + self.batch, horizon - self.delay))

    def context_size(self, horizon: int) -> int:
        """The features that a run keeps: this step's, and those of pulls that await a reward."""
        copies = 2 + self.pending_rewards(horizon) * self.context.fresh if self.is_late else 1
        return copies * self.context.size(self.arm_count)

    @property
    def is_late(self) -> bool:
        return bool(self.delay) or self.batch > 1

    @property
    def caption(self) -> str:
        return getattr(self, "family", type(self).__name__).capitalize().replace("_", " ")

    @property
    def title(self) -> str:
        delay = f", delay {self.delay:,}" if self.delay else ""
        batches = f", batches of {self.batch:,}" if self.batch > 1 else ""
        return self.arms_in_words + delay + batches

    @property
    def arms_in_words(self) -> str:
        if not 0 < len(self.given_means) <= 5:
            return f"{self.arm_count} {self.caption} arms"
        return f"{self.caption} " + ", ".join(f"{mean:.6g}" for mean in self.given_means)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.names and not len(self.names) == len(set(self.names)) == self.arm_count:
            raise refuse("names", f"must list {self.arm_count} different names, one for each arm")
        return self
