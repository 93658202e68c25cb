"""The single runs that an experiment's trace figure shows."""

import numpy as np
import pandas as pd

from regretlab.analysis.tuning import with_winners
from regretlab.engine.cell import Cell
from regretlab.engine.trace import trace_run
from regretlab.study.plan import Experiment

_MOST_POLICIES, _MOST_STEPS = 4, 1000


def first_runs(experiment: Experiment, tuning: str) -> pd.DataFrame:
    """Run 0 of the first seed on the first problem, for a few policies from across the list."""
    experiment = with_winners(experiment, pd.read_parquet(tuning))
    cells = [cell for cell in experiment.cells if cell.problem == experiment.cells[0].problem]
    picks = np.unique(np.linspace(0, len(cells) - 1, _MOST_POLICIES).round().astype(int))
    seed, steps = experiment.seeds[0], range(1, min(experiment.horizon, _MOST_STEPS) + 1)
    traces = []
    for cell in (cells[i] for i in picks):
        columns = trace_run(Cell.parse(cell.settings), seed, 0, steps)
        head = {"problem": cell.problem, "policy": cell.policy, "seed": seed, "run": 0}
        traces.append(pd.DataFrame(head | columns))
    return pd.concat(traces, ignore_index=True)
