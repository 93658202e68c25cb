"""Large libraries load only when a job needs them, so a run with nothing to do needs none."""

from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any

from regretlab.study.plan import PlannedCell

_importing = Lock()


@cache
def load(module: str) -> Any:
    """One thread at a time: large packages do not survive a race."""
    with _importing:
        return import_module(f"regretlab.{module}")


def cell_of(planned: PlannedCell) -> Any:
    return load("engine.cell").Cell.parse(planned.settings)
