"""Loads seaborn without scipy, which it treats as optional and which doubles its start-up.

No figure here needs it. Only workflow jobs import this: a user's own plots might.
"""

import sys
from importlib import import_module
from typing import Any

_modules: dict[str, Any] = sys.modules
_barred = [name for name in ("scipy.stats", "scipy.cluster") if name not in _modules]
_modules.update(dict.fromkeys(_barred))  # importing one of them now raises ImportError
try:
    import_module("seaborn")
finally:
    for name in _barred:
        del _modules[name]
