"""A cell, and the steps at which it is recorded."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import is_
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from regretlab.lanes.primitives import WIDTH, Reals
from regretlab.lanes.tile import inputs_of, state_size
from regretlab.model.metrics.base import Metric, NamedMetric
from regretlab.model.metrics.probes import Objective, Probe
from regretlab.model.metrics.standard import STANDARD
from regretlab.model.metrics.stopping import OF_STOPPING
from regretlab.model.policies.base import Policy
from regretlab.model.policies.schedules import Formula, Schedule
from regretlab.model.problems.base import Problem
from regretlab.model.settings import SettingError, Settings, refuse
from regretlab.model.stopping.applying import as_played
from regretlab.support.digests import code_digest, digest
from regretlab.support.limits import MOST_METRICS, MOST_REMEMBERED_STEPS, MOST_STATE, MOST_STEPS
from regretlab.support.origins import is_built_in

_MOST_RECORDED_STEPS, _MOST_CHECKPOINTS = 2000, 64
_MOST_DIGESTED_STEPS = 10**6


class Cell(Settings):
    problem: Problem
    policy: Policy
    horizon: int = Field(ge=1, le=MOST_STEPS)
    scouts: bool = True
    metrics: tuple[NamedMetric, ...] = Field(
        default=(), max_length=MOST_METRICS, validate_default=True
    )  # beyond the standard
    probes: tuple[Probe, ...] = ()  # beyond each metric's value for the whole run

    @property
    def playing_policy(self) -> Policy:
        """It is remembered with what it follows from, since a copy of the cell may change that."""
        parts = self.policy, self.problem, self.horizon
        known, played = vars(self).get("_played", ((None,) * 3, None))
        if not all(map(is_, known, parts)):
            played = as_played(*parts)
            vars(self)["_played"] = parts, played
        return cast(Policy, played)

    @property
    def stops(self) -> bool:
        return self.policy.stopping_rule is not None

    @property
    def playing_metrics(self) -> list[Metric]:
        return [metric.facing(self.problem, self.horizon) for metric in self.metrics]

    @property
    def state_size(self) -> int:
        """The numbers that the policy and the metrics declare for each run."""
        parts = self.playing_policy, *self.playing_metrics
        return sum(state_size(part, self.problem.arm_count) for part in parts)

    @property
    def all_metrics(self) -> list[Metric]:
        """The rows of the engine's readings."""
        return [*STANDARD.values(), *self.metrics]

    @property
    def all_probes(self) -> list[Probe]:
        """The rows of a tally's values for each run."""
        return [
            *(Probe.of_whole_run(each, self.horizon) for each in self.all_metrics),
            *self.probes,
        ]

    @property
    def divisors(self) -> Reals:
        """[probe, 1]"""
        whole = (self.horizon if each.scope == "mean" else 1 for each in self.all_metrics)
        return np.array([*whole, *(probe.divisor for probe in self.probes)], float)[:, None]

    def measuring(self, probes: Iterable[Probe]) -> Self:
        """A cell that has these too. It is this one, if that has them already."""
        probes = list(probes)
        for probe in probes:
            if reason := _misfit(probe.metric, self.problem):
                raise SettingError(("metrics",), reason)
        known = {_place(probe) for probe in self.all_probes}
        new = {place: probe for probe in probes if (place := _place(probe)) not in known}
        if not new:
            return self
        metrics = *self.metrics, *(probe.metric for probe in new.values())
        wider = self.parse(
            dict(self, metrics=list({repr(each): each for each in metrics}.values()))
        )
        known = {_place(probe) for probe in wider.all_probes}
        further = [probe for place, probe in new.items() if place not in known]
        if further and self.stops:
            cause = "a stopping rule ends runs at different steps, so measure it over the whole run"
            raise SettingError(("metrics",), f"{further[0].metric.column}: {cause}")
        return wider.model_copy(update={"probes": (*self.probes, *further)})

    def with_objective(self, objective: Objective) -> Self:
        try:
            return self.measuring([objective.probe_for(self.horizon)])
        except SettingError as fault:
            key = () if fault.key == ("metrics",) else fault.key
            raise SettingError(("objective", *key), fault.cause) from None

    def rows_of(self, probes: Iterable[Probe]) -> list[int]:
        rows = {_place(probe): row for row, probe in enumerate(self.all_probes)}
        return [rows[_place(probe)] for probe in probes]

    @property
    def key(self) -> str:
        """A digest of the settings, and of the code and data that they depend on."""
        parts = self.problem, self.policy, *self.metrics
        described = [(part.described(), part.identity) for part in parts]
        sizes = self.horizon, self.scouts, [*map(_place, self.probes)]
        return digest(described, list(self._plugin_values()), sizes, engine_digest())

    def _plugin_values(self) -> Iterator[object]:
        """What reaches the engine from users' code, which may have loaded it from anywhere."""
        parts = self.problem, self.policy, *self.metrics
        if all(is_built_in(type(each)) for part in parts for each in part.all_parts()):
            return
        yield self.problem.given_means, self.problem.reward_range
        for part in (self.problem, self.playing_policy, *self.playing_metrics):
            for value in inputs_of(part, self.problem.arm_count):
                if isinstance(value, Schedule):
                    # Of a very long one, the later steps are only sampled.
                    t = np.append(
                        np.arange(1.0, min(self.horizon, _MOST_DIGESTED_STEPS)), self.steps
                    )
                    value = value.tabulate(t, self.problem.arm_count, self.horizon)
                yield hashlib.sha256(np.asarray(value, float).tobytes()).hexdigest()

    @field_validator("metrics")
    @classmethod
    def _without_the_standard(cls, metrics: tuple[Metric, ...], info: Any) -> tuple[Metric, ...]:
        for metric in metrics if "problem" in info.data else ():
            if reason := _misfit(metric, info.data["problem"]):
                raise ValueError(reason)
        own = tuple(metric for metric in metrics if metric not in STANDARD.values())
        own = with_stopping(own, [info.data["policy"]] if "policy" in info.data else [])
        columns = [*STANDARD, *(metric.column for metric in own)]
        for column in (column for column in columns if columns.count(column) > 1):
            raise ValueError(f"two metrics would have the column {column!r}")
        return own

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        rule = self.policy.stopping_rule
        if rule and (reason := rule.objection(self.problem)):
            raise refuse("policy", f"{rule.title} cannot go with {self.problem.title}: {reason}")
        if rule and self.problem.is_log:
            raise refuse("policy", f"{rule.title} cannot go with a log; use the family empirical")
        if reason := self.problem.horizon_objection(self.horizon):
            raise refuse("horizon", reason)
        if reason := self.policy.objection(self.problem):
            raise refuse(
                "policy", f"{self.policy.title} cannot play {self.problem.title}: {reason}"
            )
        for key, value in self.policy:
            if isinstance(value, Formula):
                values = value.at(self.steps.astype(float), self.problem.arm_count, self.horizon)
                for step in self.steps[np.isnan(np.broadcast_to(values, self.steps.shape))][:1]:
                    raise refuse("policy", f"{key} {value.formula!r} has no value at step {step:,}")
        if (size := self.state_size) > MOST_STATE:
            cause = f"keeps {size:,} numbers for each run here, and the limit is {MOST_STATE:,}"
            raise refuse("policy", f"{self.policy.title} {cause}; lower the horizon or the arms")
        if self.problem.pending_rewards(self.horizon) > MOST_REMEMBERED_STEPS:
            raise refuse("problem", f"delay plus batch must be at most {MOST_REMEMBERED_STEPS:,}")
        if (size := self.problem.context_size(self.horizon)) > MOST_STATE:
            cause = f"a run keeps {size:,} features here, and the limit is {MOST_STATE:,}"
            raise refuse("problem", f"{cause}; lower the arms, the dimension or any delay")
        return self

    @property
    def steps(self) -> NDArray[np.int64]:
        """Where the curves are recorded."""
        return _spread_steps(self.horizon, _MOST_RECORDED_STEPS)

    @property
    def checkpoints(self) -> NDArray[np.int64]:
        """Where quantiles, pulls and the regret split are, which cost too much for every step."""
        return _spread_steps(self.horizon, min(_MOST_CHECKPOINTS, max(24, self.horizon // 15)))

    @property
    def batch_runs(self) -> int:
        """Runs in a thread's unit of work. It follows from the cell alone, and so do all sums."""
        arms, cost = self.problem.arm_count, self.problem.step_cost
        brief = min(
            2**22 // self.horizon,
            2**27 // (self.horizon * cost),
            2**20 // (arms + len(self.probes)),
            2**14,
        )
        full_tile = min(max(2**29 // (self.horizon * cost), 32), 128)  # unless that takes too long
        if self.stops:  # the horizon is only a limit, and tiles empty as their runs stop
            full_tile = min(max(2**13 // cost, 32), 256)
        kept = self.state_size + self.problem.context_size(self.horizon)
        return min(1 << (max(brief, full_tile).bit_length() - 1), runs_in_memory(kept))

    @property
    def shard_runs(self) -> int:
        """Runs in one cached file: at most seconds of work, and a few megabytes."""
        arms = self.problem.arm_count
        runs = min(2**28 // self.horizon, 2**32 // (self.horizon * self.problem.step_cost), 2**15)
        runs = min(runs, 2**21 // (arms + len(self.probes)))
        return max(1, runs // self.batch_runs) * self.batch_runs


def with_stopping(metrics: Sequence[Metric], policies: Iterable[Policy]) -> tuple[Metric, ...]:
    """If any of the policies has a stopping rule, all get its metrics, and so the same columns."""
    if not any(policy.stopping_rule for policy in policies):
        return tuple(metrics)
    return *OF_STOPPING, *(metric for metric in metrics if metric not in OF_STOPPING)


def engine_digest() -> tuple[str, int]:
    return code_digest("regretlab.engine.simulation"), WIDTH


def _misfit(metric: Metric, problem: Problem) -> str | None:
    reason = metric.objection(problem)
    return reason and f"{metric.column} cannot go with {problem.title}: {reason}"


def _place(probe: Probe) -> tuple[str, int, int]:
    """What tells it from a cell's other probes."""
    return probe.metric.column + str(vars(probe.metric)), probe.first, probe.last


@lru_cache(maxsize=256)
def _spread_steps(horizon: int, most: int) -> NDArray[np.int64]:
    """Every step if there are few; else half evenly on a linear axis, and half on a log axis."""
    if horizon <= most:
        return np.arange(1, horizon + 1)
    decades = 10 ** np.arange(len(str(horizon)))
    linear = horizon * np.arange(1, most // 2 + 1) // (most // 2)
    logarithmic = np.geomspace(1, horizon, most // 2 - len(decades)).round().astype(np.int64)
    return np.unique(np.concatenate([decades, linear, logarithmic]))


def runs_in_memory(state_size: int) -> int:
    """How many may pause together, as a power of two."""
    return 1 << (max(2**24 // (state_size + 1), 16).bit_length() - 1)
