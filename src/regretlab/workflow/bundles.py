"""Deals the shards that are still missing into jobs, since Snakemake's cost is for each job."""

from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from regretlab.study.plan import Experiment, Shard
from regretlab.workflow.folder import SCRATCH

RECEIPT = f"{SCRATCH.as_posix()}/{{bundle}}.done"  # Snakemake would delete shards before a rerun


class Sizing(NamedTuple):
    seconds: Callable[[Shard], float]
    least_seconds: float  # of a bundle
    most_bundles: int  # of an experiment, give or take


class Bundles:
    def __init__(self) -> None:
        self.shards: dict[str, list[Shard]] = {}  # by the bundle's name
        self.awaited: dict[str, list[str]] = {}  # by the experiment's name
        self._homes: dict[Shard, str] = {}

    def deal(self, experiment: Experiment, sizing: Sizing) -> list[str]:
        """The bundles that the experiment waits for. A shard that two need is in one alone."""
        if experiment.name not in self.awaited:
            needed = dict.fromkeys(experiment.needed_shards)
            new = [s for s in needed if s not in self._homes and not Path(s.path).exists()]
            names = (f"{experiment.name}-{number}" for number in count())
            # A dry run leaves the receipts of an interrupted run where they are.
            unused = (name for name in names if not Path(RECEIPT.format(bundle=name)).exists())
            for shards, name in zip(_cut(new, sizing), unused, strict=False):
                self.shards[name] = shards
                self._homes |= dict.fromkeys(shards, name)
            homes = (self._homes[shard] for shard in needed if shard in self._homes)
            self.awaited[experiment.name] = list(dict.fromkeys(homes))
        return self.awaited[experiment.name]


def _cut(shards: list[Shard], sizing: Sizing) -> Iterator[list[Shard]]:
    costs = list(map(sizing.seconds, shards))
    enough = max(sizing.least_seconds, sum(costs) / sizing.most_bundles)
    first, gathered = 0, 0.0
    for stop, cost in enumerate(costs, 1):
        gathered += cost
        if gathered >= enough or stop == len(shards):
            yield shards[first:stop]
            first, gathered = stop, 0.0
