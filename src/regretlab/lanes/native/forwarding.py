"""A named tuple whose last field is `outer` takes the FORWARDED attributes from that."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import impl_ret_borrowed, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr

from regretlab.lanes.layout import FORWARDED


def forwards(kind: Any, name: str) -> bool:
    return bool(kind.fields[-1:] == ("outer",) and name in FORWARDED)


@infer_getattr
class _Forwarded(AttributeTemplate):
    key = types.NamedTuple

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return self.context.resolve_getattr(kind.types[-1], name) if forwards(kind, name) else None


def _get(name: str) -> Any:
    def get(context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> Any:
        outer, index = kind.types[-1], len(kind) - 1
        if not forwards(kind, name):
            index = kind.fields.index(name)
            return impl_ret_borrowed(
                context, builder, kind[index], builder.extract_value(value, index)
            )
        getter = context.get_getattr(outer, name)
        return getter(context, builder, outer, builder.extract_value(value, index), name)

    return get


for _name in FORWARDED:
    lower_getattr(types.NamedTuple, _name)(_get(_name))


@lower_setattr_generic(types.NamedTuple)
def _set(context: Any, builder: ir.IRBuilder, signature: Any, args: Any, name: str) -> Any:
    kind, given = signature.args
    if not forwards(kind, name):
        raise TypingError(f"cannot assign to {name}")
    setter = context.get_setattr(name, types.none(kind.types[-1], given))
    return setter(builder, [builder.extract_value(args[0], len(kind) - 1), args[1]])
