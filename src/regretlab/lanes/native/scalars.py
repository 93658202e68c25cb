"""`min` and `max` of two plain numbers. numba's own compile a function for each pair of types."""

import operator
from itertools import product
from typing import Any

from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin

_NUMBERS = types.Integer, types.Float


def _teach(function: Any, beats: Any) -> None:
    class Template(AbstractTemplate):
        key = function
        metadata = {"target": "cpu"}  # noqa: RUF012  (narrower than numba's, and so tried first)

        def generic(self, args: Any, keywords: Any) -> Any:
            plain = len(args) == 2 and all(isinstance(each, _NUMBERS) for each in args)
            return self.context.unify_types(*args)(*args) if plain and not keywords else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return do_minmax(context, builder, signature.args, args, beats)

    infer_global(function, types.Function(Template))
    for pair in product(_NUMBERS, repeat=2):
        lower_builtin(function, *pair)(lower)


_teach(min, operator.lt)
_teach(max, operator.gt)
