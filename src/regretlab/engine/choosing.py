"""Finds the fastest way that works for each of a cell's parts, and says which that is."""

import sys
from collections.abc import Callable
from contextlib import suppress
from threading import RLock
from typing import Any

import numpy as np

from regretlab.engine.cell import Cell
from regretlab.engine.inferring import inferred, mentions, widened
from regretlab.engine.ways import Played, Way, Ways, compiled_tile
from regretlab.lanes.draws import Draw
from regretlab.lanes.layout import has_single_state
from regretlab.lanes.tile import state_size
from regretlab.lanes.uncompiled import CheckedDraw
from regretlab.model.registry import Part
from regretlab.support.errors import Forbidden, PluginError, SimulationError
from regretlab.support.limits import MOST_STATE
from regretlab.support.origins import is_built_in, origin_of

_REHEARSED_STEPS, _SLOW_STEPS = 200, 60
_DECLARED = {"vectorised": Way.VECTORISED, "compiled": Way.COMPILED, "interpreted": Way.INTERPRETED}
_chosen: dict[str, Ways] = {}
_said: set[str] = set()
_lock = RLock()
# Plays the first steps of one run in these ways, and returns its batch.
Rehearse = Callable[[Ways, int, int], Any]


def declared_ways(cell: Cell) -> Ways:
    """The fastest that the parts' classes allow."""
    parts = cell.playing_policy, cell.problem, cell.playing_metrics
    return Ways._make(
        Played(
            part,
            max((_DECLARED[each.fastest_way] for each in _members(part)), default=Way.VECTORISED),
        )
        for part in parts
    )


def interpreted_ways(cell: Cell) -> Ways:
    """For debugging: the policy, and whatever else is the user's own."""
    policy, *others = declared_ways(cell)
    others = [
        each._replace(way=Way.INTERPRETED) if _plugins(each.part) else each for each in others
    ]
    return Ways(policy._replace(way=Way.INTERPRETED), *others)


def fastest_ways(cell: Cell, rehearse: Rehearse) -> Ways:
    ways = declared_ways(cell)
    if not (plugins := [each for played in ways for each in _plugins(played.part)]):
        return ways
    key = repr(
        [
            [played.part for played in ways],
            cell.horizon,
            [(id(type(p)), p.identity) for p in plugins],
        ]
    )
    with _lock:
        if key not in _chosen:
            _chosen[key] = _choose(cell, ways, rehearse)
            for line in (line for line in notes(_chosen[key]) if line not in _said):
                _said.add(line)
                print(f"note: {line}", file=sys.stderr)
    # With this cell's own parts, which may have loaded other values.
    return Ways._make(
        found._replace(part=_with_state_of(found.part, own.part))
        for found, own in zip(_chosen[key], ways, strict=True)
    )


def notes(ways: Ways) -> list[str]:
    """A line for each plug-in that is not vectorised."""
    lines = []
    for part, way, reason in ways:
        if way is not Way.VECTORISED and (plugins := _plugins(part)):
            names = ", ".join(getattr(each, each.tag, type(each).__name__) for each in plugins)
            lines.append(f"{names} is {way.in_words}, because of {reason or 'its fastest_way'}")
    return lines


def _choose(cell: Cell, ways: Ways, rehearse: Rehearse) -> Ways:
    arms, own = (
        cell.problem.arm_count,
        [role for role in ways._fields if _plugins(getattr(ways, role).part)],
    )
    slow = ways._replace(
        **{role: getattr(ways, role)._replace(way=Way.INTERPRETED) for role in own}
    )
    for role in own:
        played = getattr(ways, role)
        if played.way is Way.VECTORISED and (reason := _obstacle(role, played, arms)):
            ways = ways._replace(**{role: Played(played.part, Way.COMPILED, reason)})
    if has_single_state(ways.policy.part) and ways.policy.way is not Way.VECTORISED:
        blamed = origin_of(type(_plugins(ways.policy.part)[0]))
        cause = "largest_bonus asks for single precision, which only vectorised code can have"
        raise Forbidden(f"{blamed}: {cause}; {ways.policy.reason or 'see its fastest_way'}")
    plain = [role for role in own if getattr(ways, role).way is not Way.VECTORISED]
    if not plain:
        if any(
            mentions(type(each), _DRAWS)
            for role in own
            for each in _plugins(getattr(ways, role).part)
        ):
            # Only to find a draw that a loop uses again. Compiled, 1/0 is ∞ and stops nothing.
            with suppress(_Excusable):
                _rehearse_strictly(rehearse, slow)
        return ways

    slow = ways._replace(**{role: getattr(slow, role) for role in plain})
    objects = rehearse(slow, 0, _SLOW_STEPS).interpreter.objects
    for role in (role for role in plain if getattr(ways, role).way is Way.COMPILED):
        player = objects[role][0] if role == "policy" else objects[role]
        ways = ways._replace(
            **{role: _compiled_if_possible(role, getattr(ways, role), player, arms)}
        )
    compiled = [role for role in plain if getattr(ways, role).way is Way.COMPILED]
    steps = _REHEARSED_STEPS if compiled == plain else _SLOW_STEPS
    first, second, again = (_outcome(rehearse, slow, run, steps) for run in (0, 1, 0))
    blamed = origin_of(type(_plugins(getattr(ways, plain[0]).part)[0]))
    if first != again:
        cause = (
            "gives other results from the same seed; draw from run.rng, or seed your own from it"
        )
        raise Forbidden(f"{blamed}: {cause}, and keep nothing from one run to the next")
    with suppress(PluginError):
        if not compiled or [first, second] == [
            _outcome(rehearse, ways, run, steps) for run in (0, 1)
        ]:
            return ways
    reason = f"{blamed}: compiled, it does not do just what Python does"
    return ways._replace(**{role: getattr(slow, role)._replace(reason=reason) for role in compiled})


_DRAWS = {name for name in vars(CheckedDraw) if name in vars(Draw) and name[0] != "_"}


class _Excusable(Exception):
    pass


def _rehearse_strictly(rehearse: Rehearse, ways: Ways) -> None:
    try:
        rehearse(ways, 0, _SLOW_STEPS)
    except Forbidden:
        raise
    except (PluginError, SimulationError) as error:
        raise _Excusable from error


def _compiled_if_possible(role: str, played: Played, player: Any, arms: int) -> Played:
    try:
        part = inferred(played.part, player)
    except PluginError as error:
        return Played(played.part, Way.INTERPRETED, str(error))
    for each in _plugins(part):
        if (size := state_size(each, arms)) > MOST_STATE:
            cause = f"keeps {size:,} numbers for each run here, and the limit is {MOST_STATE:,}"
            raise Forbidden(f"{origin_of(type(each))}: {cause}")
    while reason := _obstacle(role, played._replace(part=part), arms):
        if not (part := widened(part, reason)):
            return Played(played.part, Way.INTERPRETED, reason)
    return played._replace(part=part)


def _obstacle(role: str, played: Played, arms: int) -> str:
    try:
        compiled_tile(role, played, arms, 1)
    except Forbidden:
        raise
    except (PluginError, AttributeError, TypeError) as error:  # or a property needs a run
        blamed = origin_of(type(_plugins(played.part)[0]))
        return str(error) if isinstance(error, PluginError) else f"{blamed}: {error}"
    return ""


def _outcome(rehearse: Rehearse, ways: Ways, run: int, steps: int) -> list[Any]:
    truth = rehearse(ways, run, steps).stages.runs
    # To twelve digits, since numpy and numba do not sum in the same order.
    return [
        f"{value:.12g}"
        for name in ("pulls", "total")
        for value in np.nan_to_num(truth.first_run(name))
    ]


def _with_state_of(found: Any, own: Any) -> Any:
    if isinstance(own, list):
        return list(map(_with_state_of, found, own))
    inner = {
        name: _with_state_of(found.named_parts()[name], each)
        for name, each in own.named_parts().items()
    }
    return own.with_inferred(found.inferred_state, inner)


def _members(part: Any) -> list[Part]:
    if isinstance(part, list | tuple):
        return [member for each in part for member in _members(each)]
    return [part, *_members(part.held_parts())]


def _plugins(part: Any) -> list[Part]:
    return [each for each in _members(part) if not is_built_in(type(each))]
