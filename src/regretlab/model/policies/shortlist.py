"""Makes an index policy's very choices among many arms, from a short list of them.

Each arm gets a ceiling, which its index cannot pass before some step unless it is pulled. The arms
with the highest ceilings are listed, and the highest ceiling among the others is the *bar*. While
the best listed index is above the bar, no other arm can win or tie.
"""

import math
from abc import abstractmethod
from typing import Any

from regretlab.lanes.layout import Table, per_arm, per_run
from regretlab.lanes.primitives import floor, fma, some, sqrt, where
from regretlab.model.policies.base import IndexPolicy, Policy
from regretlab.model.policies.skipping import Skipping
from regretlab.model.run import Pull, Recalled, Run, as_run

FEWEST_ARMS = 64
_FEWEST_ROUNDS = 4  # the horizon over the arms; a shorter run is mostly its opening round
_LONGEST_LIST = 0.5  # as a share of the arms
# Each step earns a credit, and each list costs some. Without enough, all arms are scanned a while.
_LIST_COST, _FIRST_CREDIT, _MOST_CREDIT, _PAUSE = 4, 12, 64, 256


class BoundedIndex(IndexPolicy):
    """An index that reads no more of an arm than its estimate and its entries in `arm_tables`."""

    @abstractmethod
    def arm_tables(self) -> tuple[Table, ...]: ...

    def prepare_ceilings(self, run: Run, until: float) -> None:
        """Work out what all the ceilings share."""

    def index_ceiling(self, run: Run, arm: Any, until: float) -> float:
        """What the index cannot pass up to that step, unless the arm gets a reward.

        This one serves an index that never falls as `run.t` grows, and needs no `prepare`.
        """
        later = Recalled(until, run.horizon, run.pulls, run.total, run.estimate, run)
        return self.index(as_run(later), arm)

    def prepare_copy(self, run: Run, copy: Any, estimates: Table, size: float) -> bool:
        """In place of `prepare`, for the copy that holds the listed arms.

        Returns whether the ceilings have ceased to hold before their time.
        """
        return False

    def with_skipping(self) -> Policy:
        arms = self.problem.arm_count
        if arms < FEWEST_ARMS or self.horizon < _FEWEST_ROUNDS * arms:
            return self
        return Shortlisted.model_construct(policy=self, listed=self)


class Shortlisted(Skipping):
    """Each run's listed arms are copied side by side, so one instruction still serves all runs."""

    policy: BoundedIndex
    listed: BoundedIndex  # a second copy of the policy, whose arms are the places in the list

    arm_at, estimate = per_arm(), per_arm()  # by place
    place_of = per_arm()  # −1 if not listed
    size, bar = per_run(), per_run()
    since, until, span = per_run(), per_run(), per_run()  # of the ceilings; until is 0 if void
    credit, paused_until = per_run(start=_FIRST_CREDIT), per_run()
    group_end = per_run(shape=lambda self: self.group_size + 2)  # a place
    ties_before = per_run(shape=lambda self: self.problem.arm_count + 1)  # each place
    maxima = per_run(shape=lambda self: 2 * self.wanted)

    def choose(self, run: Run) -> float:
        policy, needed = self.policy, math.inf
        opening = policy.untried_first and some(policy.arms_heard < run.arms)
        self.credit = min(self.credit + 1, _MOST_CREDIT)
        while not opening and not some(run.t < self.paused_until):
            if some(run.t > self.until) and not self.make_list(run, needed):
                self.paused_until, self.credit = run.t + _PAUSE, _FIRST_CREDIT - _PAUSE
                break
            void = policy.prepare_copy(run, self.listed, self.estimate, self.size)
            arm, top = self.best_listed(run)
            if not some(void | ~(top > self.bar)):  # type: ignore[arg-type]
                return arm
            # Shorter ceilings are tighter. After a list that failed at once, take all that may win.
            life = run.t - self.since
            needed, self.span, self.until = where(life > 0, math.inf, top), 0.75 * life, 0.0
        self.until = 0.0
        return policy.choose(run)

    def learn(self, run: Run, pull: Pull) -> None:
        self.policy.learn(run, pull)
        if not some(self.until > 0):
            return
        place = self.place_of[pull.arm]
        if some(place < 0):  # a late reward, of an arm that has since left the list
            ceiling = self.policy.index_ceiling(run, pull.arm, self.until)
            self.bar = where((place >= 0) | (ceiling <= self.bar), self.bar, ceiling)
            place = where(place < 0, self.size, place)  # which is spare
        self.copy_arm(run, pull.arm, place)

    def best_listed(self, run: Run) -> tuple[float, float]:
        """The arm and its index, which is NaN if any is."""
        listed, size = self.listed, self.size
        seen = as_run(Recalled(run.t, run.horizon, run.pulls, run.total, self.estimate, run))
        arm, top, runner_up, squares, length = 0.0, -math.inf, -math.inf, 0.0, 0
        while some(length < size):
            listed.score[length] = score = where(
                length < size, listed.index(seen, length), -math.inf
            )
            arm = where(score > top, self.arm_at[length], arm)
            top, runner_up = max(top, score), max(runner_up, min(top, score))
            squares, length = fma(score, score, squares), length + 1
        if self.policy.random_ties and some(runner_up == top):
            arm = self.any_tied_arm(run, top, length)
        return arm, where(squares >= 0, top, math.nan)

    def any_tied_arm(self, run: Run, top: float, length: int) -> float:
        """The one that `find_lead` takes, by the same draws: first a group, and then one of its."""
        so_far = 0.0
        for place in range(length):
            so_far += self.listed.score[place] == top
            self.ties_before[place + 1] = so_far
        before, to_skip, among = 0.0, 0.0, 0.0
        for group, first in enumerate(range(0, run.arms, self.group_size)):
            so_far = self.ties_before[self.group_end[group]]
            wins = run.draw("tied group", first).uniform() * so_far < so_far - before
            to_skip, among = where(wins, before, to_skip), where(wins, so_far - before, among)
            before = so_far
        to_skip += run.draw("tie").below(among)
        chosen = 0.0
        for place in range(length):
            chosen += self.ties_before[place + 1] <= to_skip
        return self.arm_at[chosen]

    def make_list(self, run: Run, needed: float) -> bool:
        """It has every arm whose ceiling reaches `needed`. Returns false if it would not pay."""
        self.credit -= _LIST_COST
        if some(self.credit < 0):
            return False
        self.span = floor(max(min(2 * self.span, run.t / 16), self.wanted))
        self.since, self.until = run.t, (until := run.t + self.span)
        ceilings = self.policy.score
        self.policy.prepare_ceilings(run, until)
        for arm in range(run.arms):
            ceilings[arm] = self.policy.index_ceiling(run, arm, until)
        self.list_arms(run, ceilings, min(needed, self.high_value(ceilings)))
        if some(self.size > run.arms * _LONGEST_LIST):
            return False
        place = 0
        while some(place < self.size):
            self.copy_arm(run, self.arm_at[place], place)
            place += 1
        return True

    def list_arms(self, run: Run, ceilings: Table, cut: float) -> None:
        size, saved, latest, bar = 0.0, 0.0, 0.0, -math.inf
        for group, first in enumerate(range(0, run.arms, self.group_size)):
            for arm in range(first, min(first + self.group_size, run.arms)):
                low = ceilings[arm] < cut
                # A write to each run's own place is slow, so it waits until one is overdue.
                if some(~low & (size > saved)):  # type: ignore[arg-type]
                    self.arm_at[max(size - 1, 0.0)], saved = latest, size
                self.place_of[arm] = where(low, -1.0, size)
                size, latest = where(low, size, size + 1), where(low, latest, arm)
                bar = max(bar, where(low, ceilings[arm], -math.inf))
            self.group_end[group] = size
        self.arm_at[max(size - 1, 0.0)] = latest
        self.size, self.bar = size, bar

    def high_value(self, values: Table) -> float:
        """One that about `wanted` of them reach: the median of the maxima of twice as many sets."""
        maxima, sets = self.maxima, len(self.maxima)
        for i in range(sets):
            top = -math.inf
            for arm in range(i, len(values), sets):
                top = max(top, values[arm])
            maxima[i] = top
        # Many arms may tie at the median. They are left out, unless lists are soon used up.
        crowd = where(self.span > 4 * self.wanted, 1.25 * self.wanted, sets - 1)
        median, above_crowd = -math.inf, math.inf
        for i in range(sets):
            reached = 0.0
            for j in range(sets):
                reached += maxima[j] >= maxima[i]
            median = max(median, where(reached >= self.wanted, maxima[i], -math.inf))
            above_crowd = min(above_crowd, where(reached <= crowd, maxima[i], math.inf))
        return where(above_crowd < math.inf, max(median, above_crowd), median)

    def copy_arm(self, run: Run, arm: float, place: float) -> None:
        self.estimate[place] = run.estimate[arm]
        originals, copies = self.policy.arm_tables(), self.listed.arm_tables()
        for i in range(len(originals)):
            copies[i][place] = originals[i][arm]

    @property
    def group_size(self) -> int:
        """As in `find_lead`."""
        return int(sqrt(self.problem.arm_count))

    @property
    def wanted(self) -> int:
        """The length of a list that balances the work of reading it and of making it."""
        return round(math.pow(self.problem.arm_count, 0.55))
