"""The tables of one cell."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from regretlab.analysis import columns
from regretlab.engine.cell import Cell
from regretlab.engine.tally import Tally


@dataclass(frozen=True)
class Result:
    """What `simulate` returns. Each table is built when it is first asked for."""

    cell: Cell
    tally: Tally = field(repr=False)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its final regret, averages over the horizon, and each arm's pulls."""
        return pd.DataFrame(columns.runs(self.tally))

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each recorded step: means over runs, with standard errors and intervals."""
        return pd.DataFrame(columns.curves(self.cell, self.tally))

    @cached_property
    def checkpoints(self) -> pd.DataFrame:
        """At fewer steps: quantiles of the regret, and its split by cause."""
        return pd.DataFrame(columns.checkpoints(self.cell, self.tally))

    @cached_property
    def pulls(self) -> pd.DataFrame:
        """A row for each checkpoint and arm: its mean number of pulls so far."""
        return pd.DataFrame(columns.pulls(self.cell, self.tally))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The cell in one row."""
        return columns.summary(self.cell, self.tally, lambda row: self.tally.finals[row])
