"""Turns a function into machine code that takes whole numbers alone, and so needs no wrapper."""

import warnings
from collections.abc import Callable, Iterator
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning
from numba.core.registry import cpu_target

from regretlab.lanes.arguments import ENTRY, ArrayKind, Kind, word_count
from regretlab.lanes.layout import Layout
from regretlab.lanes.native.arrays import array_at
from regretlab.lanes.native.blocks import TileType, mark_fault
from regretlab.lanes.native.functions import allocating, forget_lowered_functions, lowered
from regretlab.lanes.native.linking import Program
from regretlab.lanes.native.vectors import F64, I64
from regretlab.support.errors import PluginError
from regretlab.support.origins import origin_of

cpu_target.target_context.refresh()  # it imports much, and offers its helpers to the linker


class ObjectCode(NamedTuple):
    code: bytes
    portable: bool  # false if it holds an address in this process, such as a large array's


def object_code(
    function: Callable[..., Any], kinds: tuple[Kind, ...], plugins: list[type]
) -> ObjectCode:
    """`plugins` are the users' classes whose methods it calls."""
    one_run = any(isinstance(kind, Layout) and kind.addressing != "vector" for kind in kinds)
    with global_compiler_lock, allocating(one_run):
        if not plugins:
            return _compile(function, kinds, one_run)
        forget_lowered_functions()
        try:
            with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                return _compile(function, kinds, one_run)
        except PluginError:
            raise
        except Exception as error:  # numba can raise almost anything
            # Each method compiled by itself, so the fault lies in how one fits the engine.
            cause = "a method takes other arguments than documented, or does not return a number"
            raise PluginError(f"{'; '.join(map(origin_of, plugins))}: {cause}") from error


def _compile(function: Callable[..., Any], kinds: tuple[Kind, ...], one_run: bool) -> ObjectCode:
    context, argument_types = cpu_target.target_context, tuple(map(_type, kinds))
    body = lowered(function, argument_types)
    library = Program(context.codegen(), ENTRY, allocates=one_run)
    module = library.create_ir_module(ENTRY)
    entry = ir.Function(module, ir.FunctionType(I64, [I64] * sum(map(word_count, kinds))), ENTRY)
    entry.attributes.add("nounwind")
    entry.attributes.alignstack = 64  # or the vectors that spill to it straddle cache lines
    builder, words = ir.IRBuilder(entry.append_basic_block()), iter(entry.args)
    arguments = [_assemble(builder, kind, words) for kind in argument_types]
    callee, returned = context.declare_function(module, body.fndesc), body.signature.return_type
    status, value = context.call_conv.call_function(
        builder, callee, returned, argument_types, arguments
    )
    for tile in [a for a, kind in zip(arguments, kinds, strict=True) if isinstance(kind, Layout)][
        :1
    ]:
        with builder.if_then(status.is_error, likely=False):
            mark_fault(builder, tile)
    builder.ret(value if value.type == I64 else I64(0))
    library.add_ir_module(module)
    library.add_linking_library(body.library)
    return ObjectCode(*library.emit())


def _type(kind: Any) -> types.Type:
    if isinstance(kind, ArrayKind):
        return types.Array(from_dtype(np.dtype(kind.dtype)), kind.dimensions, "C")
    if isinstance(kind, tuple):
        return types.BaseTuple.from_types([_type(part) for part in kind], type(kind))
    if kind is NoneType:
        return types.none
    return types.int64 if kind is int else TileType(kind)


def _assemble(builder: ir.IRBuilder, kind: Any, words: Iterator[ir.Value]) -> ir.Value:
    """The reverse of `arguments.words_of`."""
    context = cpu_target.target_context
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_assemble(builder, part, words) for part in kind])
    if kind == types.none:
        return context.get_dummy_value()
    if isinstance(kind, TileType):
        return builder.inttoptr(next(words), F64.as_pointer())
    if not isinstance(kind, types.Array):
        return next(words)
    data, shape = next(words), [next(words) for _ in range(kind.ndim)]
    first = builder.inttoptr(data, F64.as_pointer())
    return array_at(context, builder, kind, first, shape, kind.dtype.bitwidth // 8)
