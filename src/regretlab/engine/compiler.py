"""Compiles the loop and the stages, and keeps the machine code between processes.

numba's own cache would miss an edit to a policy, and would run a damaged file. Ours is named by a
digest of all the source, and a process that finds its code there does not load numba at all.
"""

import ctypes
import gc
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

import platformdirs
from llvmlite import binding as llvm

from regretlab.engine.cell import engine_digest
from regretlab.lanes.arguments import ENTRY, Kind, word_count, words_of
from regretlab.lanes.layout import Layout
from regretlab.model.fingerprints import fingerprint
from regretlab.support.digests import digest
from regretlab.support.errors import Forbidden, PluginError
from regretlab.support.files import replacing
from regretlab.support.origins import is_built_in, origin_of
from regretlab.support.threads import IMPORTING

_SEAL_BYTES, _FAILED = 32, b"failed: "
_linked: dict[object, "Compiled"] = {}
_lock = Lock()


class Compiled:
    """Machine code in memory. A call frees the GIL."""

    def __init__(self, code: bytes, kinds: tuple[Kind, ...]) -> None:
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
        self._memory = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._memory.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._memory.finalize_object()
        self.address: int = self._memory.get_function_address(ENTRY)
        words = [ctypes.c_int64] * word_count(kinds)
        self._call = ctypes.CFUNCTYPE(ctypes.c_int64, *words)(self.address)

    def __call__(self, *arguments: Any) -> int:
        return int(self._call(*words_of(arguments)))


def compiled_stage(stage: Callable[..., None], *layouts: Layout) -> Compiled:
    """`stage`, compiled for tiles of these layouts. The first is that of its problem or policy."""
    return compiled(stage, (int, int, *layouts), tuple(layouts[0].owners()))


def compiled(
    function: Callable[..., Any], kinds: tuple[Kind, ...], owners: tuple[type, ...] = ()
) -> Compiled:
    """`owners` are the classes whose methods the function calls."""
    key = function, kinds, *map(fingerprint, owners)
    if key not in _linked:
        with _lock, collector_paused():
            if key not in _linked:
                _linked[key] = Compiled(_machine_code(function, kinds, owners), kinds)
    return _linked[key]


@contextmanager
def collector_paused() -> Iterator[None]:
    """For imports and compiling, whose many new objects it would search again and again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def cache_folder() -> Path:
    return Path(os.environ.get("REGRETLAB_CACHE") or platformdirs.user_cache_dir("regretlab"))


def _machine_code(
    function: Callable[..., Any], kinds: tuple[Kind, ...], owners: tuple[type, ...]
) -> bytes:
    source = function.__name__, fingerprint(function), *map(fingerprint, owners)
    plugins = [owner for owner in owners if not is_built_in(owner)]
    places = [*map(origin_of, plugins)]  # a failure names its file and line
    name = digest(_toolchain(), source, places, repr(kinds))
    file = cache_folder() / f"{name}.code"
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:_SEAL_BYTES] == _seal(name, stored[_SEAL_BYTES:]):
            if stored[_SEAL_BYTES:].startswith(_FAILED):
                raise PluginError(stored[_SEAL_BYTES:].removeprefix(_FAILED).decode())
            # Such code may call numba's helpers, as for math.gamma or to allocate an array.
            if plugins or any(getattr(kind, "addressing", "") == "run" for kind in kinds):
                _numba()
            return stored[_SEAL_BYTES:]
    try:
        code, portable = _numba().object_code(function, kinds, plugins)
    except PluginError as error:
        if not isinstance(error, Forbidden):
            _keep(file, name, _FAILED + str(error).encode())
        raise
    if portable:
        _keep(file, name, code)
    return bytes(code)


def _keep(file: Path, name: str, content: bytes) -> None:
    """A folder that is full or read-only costs only the time to compile again."""
    with suppress(OSError), replacing(file) as draft:
        draft.write_bytes(_seal(name, content) + content)


def _numba() -> Any:
    with IMPORTING:
        from regretlab.lanes.native import objects
    return objects


def _seal(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


@cache
def _toolchain() -> str:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features()
    options = {name: value for name, value in os.environ.items() if name.startswith("NUMBA_")}
    return digest(engine_digest(), cpu, options, version("numba"), version("llvmlite"), sys.version)
