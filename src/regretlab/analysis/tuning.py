"""Fair tuning: each policy's parameters are chosen on seeds that it is not reported on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regretlab.analysis.columns import REGRET
from regretlab.engine.cell import Cell
from regretlab.lanes.primitives import Reals
from regretlab.study.cache import Cache
from regretlab.study.labels import in_words
from regretlab.study.plan import Experiment, PlannedCell, Shard
from regretlab.study.shards import fetch_shards

_COLUMNS = {"problem": "str", "policy": "str", "setting": "str", "regret": float, "chosen": bool}


def tune(experiment: Experiment, cache: Cache) -> pd.DataFrame:
    """A row for each candidate, with its mean regret on the tuning seeds."""
    rows = []
    for cell in experiment.cells:
        regrets = [_mean_regret(experiment, candidate, cache) for candidate in cell.candidates]
        for i, candidate in enumerate(cell.candidates):
            own = {key: value for key, value in candidate.swept.items() if key not in cell.swept}
            setting = ", ".join(f"{key} = {in_words(value)}" for key, value in own.items())
            rows.append((cell.problem, cell.policy, setting, regrets[i], i == np.argmin(regrets)))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def with_winners(experiment: Experiment, tuning: pd.DataFrame) -> Experiment:
    """The experiment with each tuned cell replaced by its chosen candidate."""
    chosen = iter(tuning.chosen)
    cells = []
    for cell in experiment.cells:
        winners = [candidate for candidate in cell.candidates if next(chosen)]
        cells += winners or [cell]
    return replace(experiment, cells=cells)


def final_regrets(cell: Cell, shards: list[Shard], cache: Cache) -> Reals:
    # Copies, since a row would keep all of its shard's values alive.
    tallies = fetch_shards(cell, shards, cache)
    return np.concatenate([tally.finals[REGRET].copy() for tally in tallies])


def _mean_regret(experiment: Experiment, cell: PlannedCell, cache: Cache) -> float:
    shards = experiment.shards(cell, experiment.tuning_seeds)
    return float(final_regrets(Cell.parse(cell.settings), shards, cache).mean())
