"""`regretlab trace`: one run of one of an experiment's cells, step by step."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from regretlab.analysis.precision import runs_for
from regretlab.analysis.tuning import final_regrets, tune, with_winners
from regretlab.api import cores, trace
from regretlab.engine.cell import Cell
from regretlab.errors import InputError
from regretlab.lanes.primitives import Reals
from regretlab.limits import LARGEST_SEED
from regretlab.progress import progress_bar
from regretlab.settings import SettingError
from regretlab.study.cache import Cache
from regretlab.study.plan import Experiment, Plan, PlannedCell
from regretlab.workflow.costs import later_work, shard_steps, total_steps

_STEPS_SHOWN = 1000  # unless the last is given


class Choice(NamedTuple):
    cell: int | None
    run: int | str  # or "worst"
    seed: int | None
    first: int
    last: int | None


def print_trace(plan: Plan, name: str, choice: Choice, as_csv: bool) -> None:
    experiment = plan.experiment(name)
    if choice.cell is None and len(experiment.cells) > 1:
        print(f"Choose one of the cells of {name} with --cell NUMBER:")
        for number, each in enumerate(experiment.cells, 1):
            print(f"{number:>5}  {each.policy}, on {each.problem}")
        return
    if (choice.cell or 1) > len(experiment.cells):
        raise InputError(f"--cell: {name} has cells 1 to {len(experiment.cells)}")
    if choice.first > experiment.horizon or (choice.last or 0) > experiment.horizon:
        raise InputError(f"--first and --last: {name} has steps 1 to {experiment.horizon:,}")
    if not 0 <= (choice.seed or 0) <= LARGEST_SEED:
        raise InputError(f"--seed: must be from 0 to {LARGEST_SEED}")

    seeds = experiment.seeds if choice.seed is None else [choice.seed]
    alone = replace(experiment, cells=[experiment.cells[(choice.cell or 1) - 1]])
    missing = (shard for shard in alone.needed_shards if not Path(shard.path).exists())
    steps = sum(shard_steps(plan, shard) for shard in missing) + total_steps(later_work(alone))
    with progress_bar(steps) as progress:
        cache = Cache(cores(), progress)
        tuning = tune(alone, cache)
        (cell,) = with_winners(alone, tuning).cells
        if isinstance(choice.run, int):
            seed, run, remark = seeds[0], choice.run, ""
        else:
            seed, run, remark = _worst(experiment, cell, seeds, cache)
    last = choice.last or min(experiment.horizon, choice.first + _STEPS_SHOWN - 1)
    try:
        table = trace(**cell.settings, run=run, seed=seed, first=choice.first, last=last)
    except SettingError as fault:
        raise InputError(f"--{fault}") from None

    policy = cell.policy + "".join(f" ({setting})" for setting in tuning.setting[tuning.chosen])
    span = f"Steps {choice.first:,} to {last:,} of {experiment.horizon:,}."
    heading = f"{policy}, on {cell.problem}: seed {seed}, run {run}{remark}. {span}"
    print(heading, file=sys.stderr if as_csv else sys.stdout)
    if as_csv:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        print(table.to_string(index=False, float_format="{:.4g}".format))


def _worst(
    experiment: Experiment, planned: PlannedCell, seeds: list[int], cache: Cache
) -> tuple[int, int, str]:
    """From the shards, and not from tables that other settings may have built."""
    cell, runs = Cell.parse(planned.settings), experiment.runs

    def regrets(runs: int, seeds: list[int] = experiment.seeds) -> Reals:
        return final_regrets(cell, experiment.shards(planned, seeds, runs), cache)

    if experiment.precision:
        runs, _ = runs_for(experiment.precision, regrets, runs, experiment.most_runs)
    finals = regrets(runs, seeds)
    place, run = divmod(int(finals.argmax()), runs)
    return seeds[place], run, f", the worst of {len(finals):,} with a regret of {finals.max():.6g}"
