"""Lets compiled code call plain Python functions and methods, which need no decorator.

Each is lowered to LLVM's intermediate form and inlined into its caller. numba's `overload` would
also optimise it and emit machine code that nothing calls, which doubles the time to compile.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import infer_getattr, lower_builtin, lower_cast, models, register_model

# These teach numba.
from regretlab.lanes.native import across, arithmetic, forwarding, scalars, singles  # noqa: F401
from regretlab.lanes.native.blocks import BlockType
from regretlab.lanes.native.linking import Fragment
from regretlab.lanes.native.lowering import VectorFunction, compiling, signature_of_call
from regretlab.lanes.native.mistakes import explain, refuse_calls_into_python
from regretlab.lanes.native.rewriting import UsersPipeline, with_super_resolved
from regretlab.lanes.native.vectors import I64, teach
from regretlab.lanes.primitives import checksum
from regretlab.support.origins import is_built_in

_OPTIONS = {"error_model": "numpy", "nopython": True, "forceinline": True}
_allocating = False  # vector code never does, and so has no references to count


class _NameType(types.Type):
    """A string literal as its checksum, so that a function is not compiled anew for each one."""


_NAME = _NameType("name")
register_model(_NameType)(lambda manager, kind: models.PrimitiveModel(manager, kind, I64))
lower_cast(types.StringLiteral, _NameType)(
    lambda context, builder, literal, *_: I64(int(checksum(literal.literal_value)))
)
teach(checksum, lambda _: types.uint64(_NAME), lambda builder, name: name)


@cache
def _admit(function: Callable[..., Any]) -> types.Function:
    """Make `function` callable from compiled code."""
    parameters = inspect.signature(function)

    class Template(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, args: Any, keywords: Any) -> Any:
            try:
                bound = parameters.bind(*args, **keywords)
            except TypeError:
                return None
            bound.apply_defaults()
            kinds = tuple(map(_parameter_type, bound.args))
            return lowered(function, kinds).signature.replace(pysig=parameters)

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        body = lowered(function, signature.args)
        context.add_linking_libs([body.library])
        return context.call_internal(builder, body.fndesc, signature, args)

    infer_global(function, kind := types.Function(Template))
    cpu_target.target_context.refresh()
    return kind


def _is_known(function: Callable[..., Any]) -> bool:
    """Whether numba compiles it already, as it does our primitives."""
    try:
        return cpu_target.typing_context.resolve_value_type(function) is not None
    except ValueError:
        return False


def _parameter_type(given: Any) -> Any:
    if isinstance(given, types.StringLiteral):
        return _NAME
    if isinstance(given, types.Type):
        return types.unliteral(given)
    return cpu_target.typing_context.resolve_value_type(given)  # a default value


@contextmanager
def allocating(allowed: bool) -> Iterator[None]:
    global _allocating
    _allocating = allowed
    try:
        yield
    finally:
        _allocating = False


def lowered(function: Any, kinds: tuple[types.Type, ...]) -> Any:
    return _lowered(function, kinds, _allocating)


@cache
def _lowered(function: Any, kinds: tuple[types.Type, ...], allocates: bool) -> Any:
    typing, target, ours = (
        cpu_target.typing_context,
        cpu_target.target_context,
        is_built_in(function),
    )
    target.refresh()  # so that it knows our primitives
    if not ours:
        refuse_calls_into_python(function, one_run=allocates)
    function = with_super_resolved(
        function, getattr(kinds[0], "instance_class", None) if kinds else None
    )
    for callee in _named_in(function):
        if inspect.isfunction(callee) and not _is_known(callee):
            _admit(callee)
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(
        flags, {**_OPTIONS, "_nrt": allocates, "boundscheck": not ours}
    )
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    if ours and not allocates:
        return VectorFunction(function, kinds, flags)
    library = Fragment(target.codegen(), function.__qualname__)
    pipeline = compiler.Compiler if ours else UsersPipeline
    try:
        with compiling(function, flags):
            return compiler.compile_extra(
                typing, target, function, kinds, None, flags, {}, library, pipeline
            )
    except (NumbaError, UnsupportedBytecodeError, NotImplementedError) as error:
        if ours:
            raise
        raise explain(error, function, kinds) from None


def _named_in(function: Any) -> list[Any]:
    """What it may call, directly or as in `regretlab.log`."""
    names = function.__code__.co_names
    named = [*map(function.__globals__.get, names)]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    packages = (each for each in named if inspect.ismodule(each) and each.__name__ == "regretlab")
    return named + [vars(package).get(name) for package in packages for name in names]


def forget_lowered_functions() -> None:
    """They hold the values that global names had then, which a user may since have changed."""
    _lowered.cache_clear()
    signature_of_call.cache_clear()


class _Method(types.BoundFunction):
    """A call of a plain function, with the receiver as its first argument."""

    def __init__(self, function: types.Function, receiver: types.Type) -> None:
        super().__init__(function.templates[0], receiver)
        self.function = function

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return self.function.get_call_type(context, (self.this, *args), keywords).as_method()


register_model(_Method)(lambda manager, kind: manager[kind.this])


class _Methods(AttributeTemplate):
    def generic_resolve(self, receiver: Any, name: str) -> _Method | None:
        function = getattr(receiver.instance_class, name, None)
        return _Method(_admit(function), receiver) if inspect.isfunction(function) else None


for _receiver in (BlockType, types.BaseNamedTuple):
    infer_getattr(type("Methods", (_Methods,), {"key": _receiver}))
