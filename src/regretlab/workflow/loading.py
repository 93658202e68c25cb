"""Large libraries load only when a job needs them, so a run with nothing to do needs none."""

from functools import cache
from importlib import import_module
from typing import Any

from regretlab.study.plan import PlannedCell
from regretlab.threads import IMPORTING


@cache
def load(module: str) -> Any:
    with IMPORTING:
        return import_module(f"regretlab.{module}")


def cell_of(planned: PlannedCell) -> Any:
    return load("engine.cell").Cell.parse(planned.settings)
