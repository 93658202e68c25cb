"""Spares a process that is ours alone most of the time that Python spends looking for garbage."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's own is 700 or 2,000


def collect_seldom() -> None:
    """Libraries and the compiler make millions of objects that live until the process ends."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # the system frees them sooner than a last collection would
