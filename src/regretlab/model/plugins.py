"""Finds and loads users' own policies, schedules, reward families, metrics and bounds."""

import linecache
import sys
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path
from types import ModuleType

from regretlab.support.digests import digest, files_digest
from regretlab.support.errors import PluginError
from regretlab.support.origins import located

FOLDER, _PREFIX = Path("plugins"), "regretlab_plugin_"


def plugin_files(folder: Path = FOLDER) -> list[Path]:
    """A file whose name starts with _ is a helper, for the others to import."""
    return sorted(folder.glob("[!_.]*.py"))


@cache
def installed() -> EntryPoints:
    return entry_points(group="regretlab.plugins")


@cache
def load_installed() -> None:
    for entry in installed():
        try:
            entry.load()
        except Exception as error:
            raise PluginError(f"the installed plug-in {entry.value} fails: {error}") from error


def any_present() -> bool:
    return bool(plugin_files() or installed())


def load_all() -> None:
    load_installed()
    for file in plugin_files():
        load_plugin(file)


def loaded_files() -> list[str]:
    """For another process to load the same."""
    modules = (module for name, module in [*sys.modules.items()] if name.startswith(_PREFIX))
    return [str(module.__file__) for module in modules if Path(str(module.__file__)).is_file()]


def load_plugin(file: str | Path) -> ModuleType:
    """Run a plug-in file, after which its classes can be named."""
    file = Path(file)
    module = ModuleType(_PREFIX + file.stem)
    if (folder := str(file.parent.resolve())) not in sys.path:
        sys.path.append(folder)  # last, so that a helper named random.py hides nothing
    try:
        source = file.read_bytes()
        vars(module).update(__file__=str(file), __source_digest__=digest(source))
        # Any helper may be imported at any time, even inside a property.
        helpers = [*file.parent.glob("_*.py"), *file.parent.glob("_*/**/*.py")]
        vars(module).update(__helpers_digest__=files_digest(helpers))
        sys.modules[module.__name__] = module
        linecache.checkcache(str(file))
        # From the source itself: Python's bytecode cache misses a second edit within a second.
        exec(compile(source, file, "exec"), vars(module))
    except Exception as error:
        sys.modules.pop(module.__name__, None)  # or each worker process would fail on it too
        if isinstance(error, SyntaxError):
            raise PluginError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
        raise located(error, file) from None
    return module
