"""One run of the workflow, from taking the folder to the last job."""

import atexit
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Event, Lock, Semaphore
from typing import Any

from regretlab.config.schema import StudyFile, parameters
from regretlab.config.snakefiles import has_own_rules, keys_read
from regretlab.model import plugins
from regretlab.plan.paths import SCRATCH
from regretlab.store.shards import rehearse
from regretlab.support.errors import EXPECTED, InputError, explain
from regretlab.support.interrupts import ending_at_ctrl_c, first_at_ctrl_c
from regretlab.support.progress import progress_bar
from regretlab.support.threads import Progress, cores, no_progress
from regretlab.workflow import folder
from regretlab.workflow.bundles import Bundling
from regretlab.workflow.compiling import later_kinds
from regretlab.workflow.costs import Stopwatch, total_steps
from regretlab.workflow.garbage import collect_seldom
from regretlab.workflow.internals import Snakemake
from regretlab.workflow.messages import MESSAGES, JobFailed
from regretlab.workflow.planning import CheckedPlan, checked_plan
from regretlab.workflow.study import Study
from regretlab.workflow.workers import FigureWorkers

_HANDOVER = SCRATCH / "plan.json"  # so that no job plans again, or sees an edit made meanwhile


@cache
def hold_study(dry_run: bool) -> None:
    """Until this process ends. A dry run may go alongside another."""
    held = ExitStack()
    atexit.register(held.close)
    held.enter_context(ending_at_ctrl_c())
    if not dry_run:
        held.enter_context(folder.locked())
        folder.require_space()
    elif SCRATCH.exists():
        with suppress(InputError), folder.locked():  # which tidies up after an interruption
            pass


planned = cache(checked_plan)  # `regretlab run` asks first, to check its targets


class Session:
    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        collect_seldom()
        self.snakemake = snakemake = Snakemake(workflow)
        with folder.stopping_at_faults():
            checked = self._open(config) if snakemake.is_main else self._take_over()
        self.study = Study(checked, may_write=snakemake.is_main and not snakemake.dry_run)
        config |= {
            k: v for k, v in checked.plan.own_keys.items() if k not in snakemake.typed_config
        }
        # With --cores above the machine's, more shards at once would only cost memory.
        self.cores = min(snakemake.cores or cores(), cores())
        self.workers, self.stopwatch = FigureWorkers(), Stopwatch()
        self._free_cores, self._simulating = Semaphore(self.cores), 0
        self._started, self._stopping, self._lock = False, Event(), Lock()
        self._bar = ExitStack()
        self._advance: Progress = no_progress
        self._steps_left: dict[str, int] = {}
        if snakemake.is_main:
            atexit.register(self._end, Path.cwd())  # the hooks are left to the study's Snakefile

    @contextmanager
    def job(self, log: str, digest: str | None = None) -> Iterator[None]:
        """A fault gets one message, and stops the other jobs of ours."""
        start = time.perf_counter()
        try:
            self._start()
            yield
            source = f" From the settings, data and code {digest}" if digest else ""
            Path(log).write_text(f"Done in {time.perf_counter() - start:.2f} s.{source}\n")
        except EXPECTED as error:
            with suppress(OSError):
                Path(log).write_text(f"{explain(error)}\n", encoding="utf-8")
            self._fail(explain(error))
            raise JobFailed from None

    @contextmanager
    def core(self) -> Iterator[Callable[[], int]]:
        """Wait for one. Yields the threads to use, since the last jobs share the idle cores."""
        with self._lock:
            self._simulating += 1
        try:
            with self._free_cores:
                yield (
                    lambda: max(1, self.cores // self._simulating) if self.snakemake.is_main else 1
                )
        finally:
            with self._lock:
                self._simulating -= 1

    def progress(self, target: str) -> Progress:
        def advance(steps: int) -> None:
            if self._stopping.is_set():
                raise JobFailed
            with self._lock:
                steps = min(steps, self._steps_left.get(target, 0))
                self._steps_left[target] = self._steps_left.get(target, 0) - steps
            self._advance(steps)

        return advance

    def finish_simulating(self, target: str) -> None:
        self.progress(target)(self._steps_left.get(target, 0))

    def bundling(self) -> Bundling:
        if self.snakemake.on_cluster:
            return Bundling.on_a_cluster(self.stopwatch)
        return Bundling.here(self.cores)

    def _open(self, config: dict[str, Any]) -> CheckedPlan:
        snakemake = self.snakemake
        hold_study(snakemake.dry_run)
        checked = planned(overrides_in(snakemake.typed_config, config))
        if not snakemake.dry_run:
            checked.write(_HANDOVER)
        if snakemake.on_cluster and not snakemake.dry_run:
            if " " in sys.executable:
                raise InputError(
                    f"{sys.prefix}: Snakemake cannot start jobs from a path with a space"
                )
            first_at_ctrl_c(snakemake.cancel_jobs)
        return checked

    def _take_over(self) -> CheckedPlan:
        plugins.load_all()
        return CheckedPlan.read(_HANDOVER)

    def _start(self) -> None:
        """Before the first job's work, and so in time to find a mistake in a plug-in."""
        with self._lock:
            if self._stopping.is_set():
                raise JobFailed
            if self._started or not self.snakemake.is_main:
                return
            self._started, snakemake = True, self.snakemake
            from regretlab.workflow.workload import Workload  # it loads the audits

            workload = Workload(self.study, snakemake)
            cells, ahead = workload.first_cells(), []
            if plugins.any_present():
                for cell in cells:
                    rehearse(cell)
            elif self.cores > 1 and not snakemake.on_cluster:
                ahead = later_kinds(cells)
            pictures = len(snakemake.due("figure") + snakemake.due("_figure_export"))
            self.workers.start(pictures, self.cores, ahead)
            for job in snakemake.due("tables"):
                self.study.remove_what_follows_from_tables(job.experiment)
            logging.raiseExceptions = False  # on a full disk, a page for each line of its log
            if not snakemake.on_cluster:
                self._steps_left = {
                    name: total_steps(work) for name, work in workload.by_target().items()
                }
                self._advance = self._bar.enter_context(
                    progress_bar(sum(self._steps_left.values()))
                )
                MESSAGES.quiet |= sys.stderr.isatty() and not snakemake.verbose

    def _fail(self, message: str) -> None:
        with self._lock:
            self._bar.close()
            if not self._stopping.is_set():
                MESSAGES.report(message, last=not self.snakemake.keeps_going)
            if not self.snakemake.keeps_going:
                self._stopping.set()

    def _end(self, study_folder: Path) -> None:
        self._bar.close()
        with chdir(study_folder):
            if self.snakemake.dry_run and self.snakemake.has_scheduled:
                from regretlab.workflow.workload import Workload

                try:
                    print(Workload(self.study, self.snakemake).forecast(self.stopwatch, self.cores))
                except EXPECTED as error:
                    MESSAGES.report(explain(error))
            elif self.snakemake.on_cluster:
                for log in map(Path, self.snakemake.failed_logs()):
                    said = log.read_text(encoding="utf-8").strip() if log.is_file() else ""
                    where = "SLURM's own logs are in .snakemake/slurm_logs"
                    MESSAGES.report(said or f"error: the job of {log} failed; {where}")


def overrides_in(typed: dict[str, str], config: dict[str, Any]) -> str:
    """Those of `--config set="…"`, and any other key that is not for the study's own rules."""
    ours, theirs = {*StudyFile.model_fields, *parameters()}, keys_read(Path())
    others = [key for key in typed if key not in {"set", *theirs}]
    if has_own_rules(Path()):  # which may read a key in some way that we cannot see
        others = [key for key in others if key in ours]
    given = typed.get("set") or str(config.get("set") or "")
    return " ".join([given, *(f"{key}={typed[key]}" for key in others)]).strip()
