"""What a run has to simulate, for the progress bar and the dry run."""

import math

from regretlab.audit import judging
from regretlab.audit.own_claims import load_claims
from regretlab.engine.cell import Cell
from regretlab.store import deciding
from regretlab.support.english import counted
from regretlab.workflow.costs import Stopwatch, Work, later_work, missing_work, total_steps
from regretlab.workflow.internals import Snakemake
from regretlab.workflow.study import CLAIMS, Study

_START_SECONDS, _PICTURE_SECONDS, _CELL_SECONDS = 3.0, 0.25, 0.005


class Workload:
    def __init__(self, study: Study, snakemake: Snakemake) -> None:
        self._snakemake = snakemake
        self._experiments = [study.experiment(job) for job in snakemake.due("tables")]
        rounds = {each.name: deciding.decide(each, None) for each in self._experiments}
        for job in snakemake.due("audit"):
            audit = study.audit(job.audit)
            rounds[f"audit/{job.audit}"] = judging.decide(audit, audit.claims, None)
        self._first = {target: missing_work(decided) for target, decided in rounds.items()}
        for each in map(study.experiment, snakemake.due("_claims")):
            audit, own = load_claims(each).audit, self._first.get(each.name, {})
            work = missing_work(judging.decide(audit, audit.claims, None))
            self._first[CLAIMS + each.name] = {s: w for s, w in work.items() if s not in own}
        self._later = {each.name: later_work(each) for each in self._experiments}

    def first_cells(self) -> list[Cell]:
        missing = (each for own in self._first.values() for each in own.items())
        return list({shard.cell: work.cell for shard, work in missing}.values())

    def by_target(self) -> dict[str, list[Work]]:
        return {
            name: [*own.values(), *self._later.get(name, ())] for name, own in self._first.items()
        }

    def forecast(self, stopwatch: Stopwatch, cores: int) -> str:
        if not self._snakemake.due():
            return "Steps to simulate: 0. Everything is up to date."
        known = list({k: work for own in self._first.values() for k, work in own.items()}.values())
        later = [work for own in self._later.values() for work in own]
        on_cluster = self._snakemake.on_cluster

        def duration(work: list[Work], with_scouts: bool = False) -> str:
            sharing, cells = (
                1 if on_cluster else cores,
                sum(len(e.cells) for e in self._experiments),
            )
            simulating = stopwatch.seconds(work, with_scouts) / sharing
            drawing = _PICTURE_SECONDS * len(self._snakemake.due("figure")) / min(sharing, 2)
            return _in_words(_START_SECONDS + simulating + _CELL_SECONDS * cells + drawing)

        where = "of one core" if on_cluster else f"on {counted(cores, 'core')}"
        lines = [f"Steps to simulate: {total_steps(known):,}, in {counted(len(known), 'shard')}."]
        lines += [f"Time: about {duration(known)} {where}."]
        if (most := duration(known, with_scouts=True)) != duration(known):
            lines += [f"If every cell needs all its scouts, about {most}."]
        if later:
            lines += [
                f"Tuned policies and precision may add {total_steps(later):,} steps, which would "
                f"make it {duration(known + later)}, or with scouts up to "
                f"{duration(known + later, with_scouts=True)}."
            ]
        return "\n".join(lines)


def _in_words(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{math.ceil(seconds)} seconds"
