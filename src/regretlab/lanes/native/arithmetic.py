"""Python's operators and our primitives, as vector instructions."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import types

from regretlab.lanes import primitives
from regretlab.lanes.native.vectors import (
    BITS,
    F64,
    I64,
    MASK,
    ONE_SINGLE,
    REAL,
    SINGLE,
    Lanes,
    OneSingle,
    llvm,
    real_kind,
    teach,
)
from regretlab.lanes.primitives import WIDTH

Emit = Callable[..., ir.Value]
_PAIRS = (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)
_COMPARISONS = dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=")
_TRUTH_PAIRS = (Lanes, types.Boolean), (types.Boolean, Lanes)


def _kind_of(given: tuple[types.Type, ...]) -> Lanes:
    return BITS if BITS in given else real_kind(given)


def _keeping_kind(given: types.Type) -> Any:
    return _kind_of((given,))(_kind_of((given,)))


def _binary(function: Any, emitters: dict[Lanes, Emit], result: Lanes | None = None) -> None:
    if REAL in emitters:
        emitters = emitters | {SINGLE: emitters[REAL]}

    def signature_for(*given: types.Type) -> Any:
        truths = all(kind == MASK or isinstance(kind, types.Boolean) for kind in given)
        kind = MASK if truths and MASK in emitters else _kind_of(given)
        mixed = kind == BITS and (REAL in given or SINGLE in given)
        return (result or kind)(kind, kind) if kind in emitters and not mixed else None

    def emit(builder: Builder, x: ir.Value, y: ir.Value) -> ir.Value:
        return next(e for kind, e in emitters.items() if kind.vector == x.type)(builder, x, y)

    teach(function, signature_for, emit, *_PAIRS, *_TRUTH_PAIRS)


def _compare(symbol: str, builder: Builder, x: ir.Value, y: ir.Value) -> ir.Value:
    return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, x, y)


def _keep(symbol: str, builder: Builder, x: ir.Value, y: ir.Value) -> ir.Value:
    """Python's min and max: the first argument unless the second beats it."""
    return builder.select(builder.fcmp_ordered(symbol, y, x), y, x)


_OPERATORS: dict[str, dict[Lanes, Emit]] = {
    "add": {REAL: Builder.fadd, BITS: Builder.add},
    "sub": {REAL: Builder.fsub, BITS: Builder.sub},
    "mul": {REAL: Builder.fmul, BITS: Builder.mul},
    "truediv": {REAL: Builder.fdiv},
    "pow": {REAL: lambda builder, x, y: llvm(builder, "pow", x, y)},
    "and": {MASK: Builder.and_, BITS: Builder.and_},
    "or": {MASK: Builder.or_, BITS: Builder.or_},
    "xor": {MASK: Builder.xor, BITS: Builder.xor},
    "lshift": {BITS: Builder.shl},
    "rshift": {BITS: Builder.lshr},
}
for _name, _emitters in _OPERATORS.items():
    _binary(getattr(operator, f"__{_name}__"), _emitters)
    _binary(getattr(operator, f"__i{_name}__"), _emitters)
for _name, _symbol in _COMPARISONS.items():
    _binary(getattr(operator, _name), {REAL: partial(_compare, _symbol)}, MASK)
_binary(min, {REAL: partial(_keep, "<")})
_binary(max, {REAL: partial(_keep, ">")})
teach(operator.neg, _keeping_kind, Builder.fneg, (Lanes,))
teach(abs, _keeping_kind, lambda builder, x: llvm(builder, "fabs", x), (Lanes,))
teach(operator.invert, lambda x: MASK(MASK), Builder.not_, (Lanes,))


def _on_singles(function: Any, emit: Emit, result: types.Type = ONE_SINGLE) -> None:
    pairs = (
        (OneSingle, OneSingle),
        *(p for n in (types.Float, types.Integer) for p in ((OneSingle, n), (n, OneSingle))),
    )
    teach(function, lambda *_: result(ONE_SINGLE, ONE_SINGLE), emit, *pairs)


for _name in ("add", "sub", "mul", "truediv"):
    _on_singles(getattr(operator, _name), _OPERATORS[_name][REAL])
    _on_singles(getattr(operator, f"i{_name}"), _OPERATORS[_name][REAL])
for _name, _symbol in _COMPARISONS.items():
    _on_singles(getattr(operator, _name), partial(_compare, _symbol), types.boolean)
_on_singles(max, partial(_keep, ">"))
_on_singles(min, partial(_keep, "<"))
teach(operator.neg, lambda x: x(x), Builder.fneg, (OneSingle,))
teach(primitives.whole, lambda x: x(x) if x == REAL else types.int64(types.int64), lambda _, x: x)


def _primitive(function: Any, result: Lanes, arguments: list[Lanes], emit: Emit) -> None:
    """A function that gives a plain number for plain numbers, and a per-run value otherwise."""

    def signature_for(*given: types.Type) -> Any:
        if result == REAL and real_kind(given) == SINGLE:
            return SINGLE(*(SINGLE if kind == REAL else kind for kind in arguments))
        if ONE_SINGLE in given:
            return ONE_SINGLE(*(ONE_SINGLE for _ in arguments))
        if any(isinstance(kind, Lanes) for kind in given):
            return result(*arguments)
        return result.scalar(*(kind.scalar for kind in arguments))

    teach(function, signature_for, emit)


def _reinterpret(element: ir.Type, builder: Builder, x: ir.Value) -> ir.Value:
    per_run = isinstance(x.type, ir.VectorType)
    return builder.bitcast(x, ir.VectorType(element, WIDTH) if per_run else element)


_primitive(primitives.where, REAL, [MASK, REAL, REAL], Builder.select)
_primitive(primitives.sqrt, REAL, [REAL], lambda b, x: llvm(b, "sqrt", x))
_primitive(primitives.floor, REAL, [REAL], lambda b, x: llvm(b, "floor", x))
_primitive(primitives.fma, REAL, [REAL] * 3, lambda b, *args: llvm(b, "fma", *args))
_primitive(primitives.as_bits, BITS, [REAL], partial(_reinterpret, I64))
_primitive(primitives.as_real, REAL, [BITS], partial(_reinterpret, F64))
