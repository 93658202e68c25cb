"""Makes a policy, problem or metric into an ordinary Python object that belongs to one run."""

import copy
from collections import deque
from functools import cache
from typing import Any

import numpy as np

from regretlab.lanes.layout import has_single_state, states_of
from regretlab.lanes.tile import shape_of, shared_values, start_of
from regretlab.lanes.uncompiled import entries
from regretlab.model.participants import Participant
from regretlab.model.registry import Part
from regretlab.support.origins import is_built_in


class _Declared:
    """A declared state keeps its type and its shape, whatever is assigned to it."""

    def __init__(self, name: str, dtype: type) -> None:
        self._name, self._convert = name, int if dtype is int else np.dtype(dtype).type

    def __set__(self, player: Any, value: Any) -> None:
        if isinstance(old := vars(player)[self._name], np.ndarray):
            old[...] = value
        else:
            vars(player)[self._name] = self._convert(value)


class Template:
    """Works out once what every run's object starts as."""

    def __init__(self, part: Any, arms: int, single: bool = False) -> None:
        single = single or has_single_state(part)
        self._part, self._kind = part, _unfrozen(part.__class__, tuple(states_of(part)), single)
        self._fixed = dict(vars(part)) | {n: getattr(part, n) for n in worked_out(part.__class__)}
        self._held = {
            name: _templates(value, arms) for name, value in self._fixed.items() if _holds(value)
        }
        self._held |= {
            name: Template(inner, arms, single) for name, inner in part.named_parts().items()
        }
        self._starts = {}
        for name, state in states_of(part).items():
            if state.scope == "shared":
                self._fixed[name] = entries(
                    shared_values(part, name), "a shared table can only be read"
                )
            else:
                shape = shape_of(part, name, arms)
                start: Any = start_of(part, name, shape).astype(_kept_as(state.dtype, single))
                self._starts[name] = np.broadcast_to(start, shape or (1,)), shape
        private = part.__pydantic_private__ or {}
        self._private = {
            k: v for k, v in private.items() if k not in Participant.__private_attributes__
        }

    def new(self) -> Any:
        player = object.__new__(self._kind)
        for name in ("__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__"):
            setattr(player, name, getattr(self._part, name))
        player._template = self
        self.fill(player)
        return player

    def fill(self, player: Any) -> None:
        own = vars(player)
        scheduled = {
            name: own[name] for name in self._fixed.keys() & own.keys() if name not in self._held
        }
        own.clear()
        own.update(self._fixed, _template=self)
        own.update(_own_copies(self._fixed), **copy.deepcopy(self._private))
        own.update({name: value for name, value in scheduled.items() if np.isscalar(value)})
        for name, held in self._held.items():
            own[name] = held.new() if isinstance(held, Template) else [each.new() for each in held]
        for name, (start, shape) in self._starts.items():
            own[name] = entries(start.copy()) if shape else start.flat[0]

    def added(self, player: Any) -> dict[str, Any]:
        """The attributes that the run's own code has given it."""
        known = {*self._fixed, *self._held, *self._starts, "_template"}
        return {name: value for name, value in vars(player).items() if name not in known}


class Snapshot:
    """Of a run's object and those of its inner parts: the attributes, and what any array, list,
    dict or set among them holds. Other objects may not allow a copy, and are left as they are."""

    def __init__(self, player: Any) -> None:
        self._player, self._attributes = player, dict(vars(player))
        values = [*self._attributes.values()]
        self._contents = [(each, copy.copy(each)) for each in values if _is_container(each)]
        held = (self._attributes[name] for name in player._template._held)
        parts = (part for each in held for part in (each if isinstance(each, list) else [each]))
        self._inner = [*map(Snapshot, parts)]

    def restore(self) -> None:
        vars(self._player).clear()
        vars(self._player).update(self._attributes)
        for container, contents in self._contents:
            if isinstance(container, np.ndarray):
                np.copyto(container, contents)
            else:
                container.clear()
                (container.update if hasattr(container, "update") else container.extend)(contents)
        for each in self._inner:
            each.restore()


def _is_container(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable
    return isinstance(value, list | dict | set | deque)


def _own_copies(settings: dict[str, Any]) -> dict[str, Any]:
    """What one run does to a list among its settings, the next must not see."""
    return {
        k: copy.deepcopy(v)
        for k, v in settings.items()
        if type(v) in (list, dict, set) and not _holds(v)
    }


def _holds(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(each, Participant) for each in value)


def _templates(parts: Any, arms: int) -> list[Template]:
    return [Template(part, arms) for part in parts]


@cache
def worked_out(kind: Any) -> tuple[str, ...]:
    """The properties that compiled code reads as settings, except a user's, which may vary."""
    properties = {name: getattr(kind, name, None) for name in kind.setting_types()}
    return tuple(
        name
        for name, each in properties.items()
        if isinstance(each, property)
        and (is_built_in(each.fget) or "Schedule" in str(each.fget.__annotations__))
    )


@cache
def _unfrozen(kind: type[Part], states: tuple[str, ...], single: bool) -> Any:
    members = {
        "__setattr__": object.__setattr__,
        "__module__": kind.__module__,
        "restore_state": _restore,
    }
    player: Any = type(
        kind.__name__, (kind,), members | {"__hash__": object.__hash__, "__eq__": object.__eq__}
    )
    for name in worked_out(kind):
        setattr(player, name, None)  # so that the object's own value shows
    for name in states:
        setattr(player, name, _Declared(name, _kept_as(getattr(kind, name).dtype, single)))
    return player


def _kept_as(dtype: type, single: bool) -> type:
    return np.float32 if single and dtype is float else dtype


def _restore(player: Any) -> None:
    player._template.fill(player)
