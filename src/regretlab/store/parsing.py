"""Parses each cell once, since for a small cell that takes as long as its runs."""

from typing import Any

from regretlab.engine.cell import Cell

_parsed: dict[tuple[str, str], Cell] = {}


def parsed_cell(key: str, settings: dict[str, Any]) -> Cell:
    """`key` must cover the code and data that the settings name."""
    known = key, repr(settings)
    if known not in _parsed:
        _parsed[known] = Cell.parse(settings)
    return _parsed[known]
