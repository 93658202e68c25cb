"""Has Hydra compose the config folder and the overrides into one tree.

Every file of a group appears in it as GROUP.NAME, which is also how an override names it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from regretlab.errors import InputError, suggest
from regretlab.settings import Key, SettingError
from regretlab.study.reading import TEXT_KEYS, decimal_comma, read_yaml
from regretlab.study.schema import Preset

GROUPS = ("problem", "policy", "schedule", "experiment")
_RESOLVERS = ("oc.env", "oc.decode", "oc.create", "now", "hydra", "python_version")


@dataclass(frozen=True)
class Composed:
    tree: dict[str, Any]
    files: dict[Key, Path]  # by where they stand in the tree
    overrides: list[str]

    def blame(self, fault: SettingError) -> InputError:
        """Name the override or the file that a key of the tree came from."""
        dotted = ".".join(map(str, fault.key))
        for override in reversed(self.overrides):
            if f"{dotted}.".startswith(_key_of(override) + "."):
                return InputError(f"override {override!r}: {fault}")
        top = max((key for key in self.files if fault.key[: len(key)] == key), key=len)
        return InputError(f"{self.files[top]}: {SettingError(fault.key[len(top) :], fault.cause)}")


def compose(folder: Path, overrides_text: str) -> Composed:
    files: dict[Key, Path] = {(): folder / "config.yaml"}
    for group in (*GROUPS, "preset"):
        files |= group_files(folder, group)
    contents = {key: _escape_text(read_yaml(file)) for key, file in files.items()}
    contents[()] = dict.fromkeys(Preset.model_fields) | contents[()]  # so that each can be set
    overrides = list(_split(overrides_text))
    for override in overrides:
        _check_override(override, contents)

    # Hydra's file reader would trip on a byte-order mark or on `${` in a title, so we feed it.
    store, members = ConfigStore.instance(), [key for key in files if key and key[0] in GROUPS]
    main = contents[()]
    defaults = [{f"{group}@{group}.{name}": name} for group, name in members]
    contents[()] = main | {"defaults": [*defaults, *_own_defaults(main, files[()])]}
    for group in (*GROUPS, "preset"):
        store.repo.pop(group, None)
    for key, content in contents.items():
        try:
            group, name = map(str, key) if key else ("", "regretlab")
            store.store(name, content, group=group or None)
        except OmegaConfBaseException as error:
            raise InputError(f"{files[key]}: {error.full_key}: {_first_line(error)}") from None
    composed = Composed({}, files, overrides)
    try:
        with hydra.initialize(config_path=None, version_base="1.3"):
            for resolver in _RESOLVERS:  # a study must not depend on, or leak, its surroundings
                OmegaConf.clear_resolver(resolver)
            config = hydra.compose("regretlab", overrides)
        composed.tree.update(OmegaConf.to_container(config, resolve=True))  # type: ignore[arg-type]
    except OmegaConfBaseException as error:
        key = tuple(
            int(p) if p.isdigit() else p for p in re.findall(r"[^.\[\]]+", error.full_key or "")
        )
        raise composed.blame(SettingError(key, _first_line(error))) from None
    except (HydraException, ValueError, RecursionError) as error:
        source = f"{folder}, with overrides {overrides_text!r}" if overrides else folder
        raise InputError(f"{source}: {_first_line(error)}") from None
    return composed


def group_files(folder: Path, group: str) -> dict[Key, Path]:
    files: dict[Key, Path] = {}
    for file in sorted((folder / group).glob("[!.]*")):
        if file.suffix.lower() not in (".yaml", ".yml"):
            continue
        if not re.fullmatch(r"[A-Za-z][\w-]*", file.stem, re.ASCII):
            raise InputError(f"{file}: a name must be a letter, then letters, digits, _ or -")
        if (group, file.stem) in files:
            raise InputError(f"{file}: has the same name as {files[group, file.stem]}")
        files[group, file.stem] = file
    return files


def _own_defaults(main: dict[str, Any], file: Path) -> list[Any]:
    defaults = main.get("defaults", [])
    if not isinstance(defaults, list):
        raise InputError(f"{file}: defaults: must be a list")
    return defaults if "_self_" in defaults else [*defaults, "_self_"]


def _escape_text(node: Any, key: str = "") -> Any:
    if isinstance(node, dict):
        return {
            name: _escape_text(value, key if key in TEXT_KEYS else name)
            for name, value in node.items()
        }
    if isinstance(node, list):
        return [_escape_text(item) for item in node]
    is_text = key in TEXT_KEYS and isinstance(node, str)
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", node) if is_text else node


def _split(text: str) -> Iterator[str]:
    """At spaces, except within brackets or quotes."""
    override, depth = "", 0
    for piece in re.findall(r"""'[^']*'|"[^"]*"|\s+|.""", text):
        depth += (piece in "[{(") - (piece in "]})")
        if not piece.isspace() or depth > 0:
            override += piece
        elif override:
            yield override
            override = ""
    if override:
        yield override


def _key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _check_override(override: str, contents: dict[Key, dict[str, Any]]) -> None:
    key, value = _key_of(override), override.partition("=")[2]
    try:
        parsed = OverridesParser.create().parse_override(override)
    except HydraException:
        fault: str | None = "expected KEY=VALUE, as in runs=500 or experiments=[testbed,schedules]"
    else:
        if parsed.is_sweep_override():
            fault = decimal_comma(key, "{" + value) or "gives several values; a list needs brackets"
        else:
            fault = decimal_comma(key, value) if parsed.value_type and value[:1] == "[" else None
        fault = fault or _unknown_key(key, value, override.startswith("+"), contents)
    if fault:
        raise InputError(f"override {override!r}: {fault}")


def _unknown_key(key: str, value: str, adds: bool, contents: dict[Key, Any]) -> str | None:
    if key == "preset":
        presets = [str(name[1]) for name in contents if name[:1] == ("preset",)]
        return None if value in presets else f"unknown preset; {suggest(value, presets)}"
    if key in GROUPS:
        return f"name one {key} and its key, as in {key}.NAME.KEY=VALUE, or set experiments=[NAME]"
    node: Any = dict(contents[()])
    for (group, name), content in filter(lambda item: item[0], contents.items()):
        node[group] = node.get(group, {}) | {name: content}
    parts = key.split(".")
    for depth, part in enumerate(parts):
        if not isinstance(node, dict) or (depth and "defaults" in node):
            return None  # Hydra will judge list items and inherited keys
        if part not in node:
            if adds and depth >= 2:
                return None
            hint = "; put + before a key that the file does not set" if depth >= 2 else ""
            return f"unknown key {part!r}; {suggest(part, set(node) - {'defaults'})}{hint}"
        node = node[part]
    return None


def _first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
