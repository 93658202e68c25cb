"""What to simulate is decided in rounds, each of which may look at the shards of those before."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from regretlab.engine.cell import Cell
from regretlab.plan.experiments import Shard
from regretlab.store.parsing import parsed_cell
from regretlab.store.shards import fill_in
from regretlab.support.files import replacing
from regretlab.support.threads import Progress, no_progress


class Decision(NamedTuple):
    """Where one of an experiment's cells stands."""

    runs: int  # for each seed
    settled: bool
    winner: int | None = None  # of a tuned policy's candidates
    tried: tuple[tuple[float, float], ...] = ()  # each candidate's mean regret and objective
    precision_reached: bool = False
    cutoff: float | None = None  # of the calibrated z-test


@dataclass(frozen=True)
class Round:
    settings: dict[str, dict[str, Any]]  # of each cell, by its key
    shards: list[Shard]  # all that the results rest on, as far as is known
    last: bool
    decisions: list[Decision] = field(default_factory=list)
    bundles: list[list[Shard]] = field(default_factory=list)  # the missing shards, dealt into jobs

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return {key: parsed_cell(key, settings) for key, settings in self.settings.items()}

    def fill_in(self, threads: int = 1, progress: Progress = no_progress) -> None:
        fill_in(self.cells, self.shards, threads, progress)

    def repair(self, progress: Progress = no_progress) -> None:
        """Once the bundles are simulated. Their shards are new, so only the others are read."""
        new = {shard for bundle in self.bundles for shard in bundle if Path(shard.path).exists()}
        fill_in(self.cells, (shard for shard in self.shards if shard not in new), 1, progress)

    def write(self, file: Path) -> None:
        with replacing(file) as draft:
            draft.write_bytes(_JSON.dump_json(self))

    @staticmethod
    def read(file: Path) -> "Round":
        return _JSON.validate_json(file.read_bytes())


_JSON = TypeAdapter(Round)
Decider = Callable[[Round | None], Round]  # given the round before, whose shards are all there


def play_rounds(decide: Decider, threads: int = 1, progress: Progress = no_progress) -> Round:
    """For a caller that has no workflow to do it."""
    current = None
    while not (current and current.last):
        current = decide(current)
        current.fill_in(threads, progress)
    return current


def replay_rounds(decide: Decider) -> Round:
    """From the cached shards alone."""
    current = decide(None)
    while not current.last:
        current = decide(current)
    return current
