"""The numba type that holds one number for each run of a block, and LLVM helpers for it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from regretlab.lanes.primitives import WIDTH
from regretlab.support.origins import is_built_in

I1, I32, I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
F32, F64 = ir.FloatType(), ir.DoubleType()
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
HAS_MASK_REGISTERS = "+avx512f" in _FEATURES
SCALAR = (types.Number, types.Boolean)


class Lanes(types.Type):
    def __init__(self, scalar: types.Type, element: ir.Type) -> None:
        self.scalar, self.vector = scalar, ir.VectorType(element, WIDTH)
        super().__init__(f"per-run {scalar}")

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        # So that a variable may start as 0.0 and go on to differ between runs.
        if self == MASK:
            return Conversion.safe if isinstance(other, types.Boolean) else None
        widens = other == MASK or (self, other) == (REAL, SINGLE)
        return Conversion.safe if isinstance(other, SCALAR) or widens else None


REAL, BITS, MASK = Lanes(types.float64, F64), Lanes(types.uint64, I64), Lanes(types.boolean, I1)
SINGLE = Lanes(types.float32, F32)


class OneSingle(types.Number):
    """A single-precision number of one run. Unlike numba's own, no constant makes it a double."""

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, SCALAR) else None

    def unify(self, context: Any, other: types.Type) -> Any:
        return self if isinstance(other, SCALAR) else None


ONE_SINGLE = OneSingle("single")
register_model(OneSingle)(lambda manager, kind: models.PrimitiveModel(manager, kind, F32))
lower_cast(OneSingle, types.float32)(lambda context, builder, given, kind, value: value)
lower_cast(OneSingle, types.float64)(lambda context, builder, given, kind, x: builder.fpext(x, F64))
for _given in (types.Float, types.Integer):
    lower_cast(_given, OneSingle)(
        lambda c, b, given, _, value: c.cast(b, value, given, types.float32)
    )
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def splat(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    first = builder.insert_element(ir.VectorType(scalar.type, WIDTH)(ir.Undefined), scalar, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, WIDTH)(None))


@lower_cast(types.Number, Lanes)
@lower_cast(types.Boolean, Lanes)
def _spread(context: Any, builder: ir.IRBuilder, given: Any, kind: Lanes, value: Any) -> ir.Value:
    return splat(builder, context.cast(builder, value, given, kind.scalar))


@lower_cast(Lanes, Lanes)
def _convert(context: Any, builder: ir.IRBuilder, given: Any, kind: Lanes, value: Any) -> ir.Value:
    if kind == MASK:  # a number as a condition
        return builder.fcmp_unordered("!=", value, value.type(None))
    if given == MASK:
        return builder.select(value, ir.Constant(kind.vector, 1.0), kind.vector(None))
    return (builder.fptrunc if kind == SINGLE else builder.fpext)(value, kind.vector)


def real_kind(given: tuple[types.Type, ...]) -> Lanes:
    """Singles stay so beside plain numbers and conditions, but not beside per-run doubles."""
    return SINGLE if SINGLE in given and REAL not in given else REAL


def llvm(builder: ir.IRBuilder, name: str, *args: ir.Value) -> ir.Value:
    """Call one of LLVM's own functions on reals, whether plain or per-run."""
    kind = args[0].type
    per_run = isinstance(kind, ir.VectorType)
    suffix = f"v{WIDTH}{kind.element.intrinsic_name}" if per_run else kind.intrinsic_name
    signature = ir.FunctionType(kind, [kind] * len(args))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, args)


def teach(
    function: Callable[..., Any],
    signature_for: Callable[..., Any],
    emit: Callable[..., Any],
    *patterns: tuple[Any, ...],
    typed: bool = False,
    lowered_for: list[tuple[Any, ...]] | None = None,
) -> None:
    """Compile calls of `function` whose arguments match a pattern (by default, all calls).

    `signature_for(*types)` gives the signature, or None to decline; numba casts the arguments to
    it, and `emit(builder, *values)` writes the instructions. If `typed`, it is first given the type
    of the first argument. With `lowered_for`, the exact types that the signatures have, it is
    given all that numba's own lowering functions are.
    """

    class Template(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, args: Any, keywords: Any) -> Any:
            fits = not patterns or any(_matches(args, pattern) for pattern in patterns)
            return signature_for(*args) if fits and not keywords else None

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        if lowered_for:
            value = emit(context, builder, signature, args)
        else:
            value = emit(signature.args[0], builder, *args) if typed else emit(builder, *args)
        return context.get_dummy_value() if signature.return_type == types.none else value

    infer_global(function, types.Function(Template))
    for pattern in lowered_for or patterns or [(types.VarArg(types.Any),)]:
        lower_builtin(function, *pattern)(lower)


def _matches(args: tuple[Any, ...], pattern: tuple[Any, ...]) -> bool:
    return len(args) == len(pattern) and all(map(isinstance, args, pattern))


BEING_COMPILED: list[Any] = []  # functions, each called by the one before


def in_users_code() -> bool:
    return not is_built_in(BEING_COMPILED[-1])
