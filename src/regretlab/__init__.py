"""Reproducible experiments on K-armed bandits."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regretlab.public import *  # noqa: F403


def __getattr__(name: str) -> object:
    """The public names load on first use, so that a workflow with nothing to do starts at once."""
    if name.isidentifier() and find_spec(f"regretlab.{name}"):
        return import_module(f"regretlab.{name}")
    globals()[name] = getattr(import_module("regretlab.public"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(import_module("regretlab.public").__all__)
