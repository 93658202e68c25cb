"""Python's operators and our primitives, as vector instructions."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import types
from numba.core import cgutils

from regretlab.lanes import primitives
from regretlab.lanes.native.vectors import (
    BITS,
    F64,
    HAS_MASK_REGISTERS,
    I32,
    I64,
    MASK,
    REAL,
    SINGLE,
    Lanes,
    splat,
    llvm,
    teach,
)
from regretlab.lanes.primitives import ROOT_HALF_BITS, WIDTH

Emit = Callable[..., ir.Value]
_PAIRS = (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)
_TRUTH_PAIRS = (Lanes, types.Boolean), (types.Boolean, Lanes)


def _kind_of(given: tuple[types.Type, ...]) -> Lanes:
    return BITS if BITS in given else SINGLE if SINGLE in given else REAL


def _binary(function: Any, emitters: dict[Lanes, Emit], result: Lanes | None = None) -> None:
    if REAL in emitters:
        emitters = emitters | {SINGLE: emitters[REAL]}

    def signature_for(*given: types.Type) -> Any:
        truths = all(kind == MASK or isinstance(kind, types.Boolean) for kind in given)
        kind = MASK if truths and MASK in emitters else _kind_of(given)
        mixed = kind != REAL and REAL in given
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
for _name, _symbol in dict(lt="<", le="<=", gt=">", ge=">=", eq="==", ne="!=").items():
    _binary(getattr(operator, _name), {REAL: partial(_compare, _symbol)}, MASK)
_binary(min, {REAL: partial(_keep, "<")})
_binary(max, {REAL: partial(_keep, ">")})
teach(operator.neg, lambda x: _kind_of((x,))(_kind_of((x,))), Builder.fneg, (Lanes,))
teach(operator.invert, lambda x: MASK(MASK), Builder.not_, (Lanes,))
teach(abs, lambda x: REAL(REAL), lambda builder, x: llvm(builder, "fabs", x), (Lanes,))


def _primitive(function: Any, result: Lanes, arguments: list[Lanes], emit: Emit) -> None:
    """A function that gives a plain number for plain numbers, and a per-run value otherwise."""

    def signature_for(*given: types.Type) -> Any:
        if SINGLE in given:
            return SINGLE(*(SINGLE if kind == REAL else kind for kind in arguments))
        if any(isinstance(kind, Lanes) for kind in given):
            return result(*arguments)
        return result.scalar(*(kind.scalar for kind in arguments))

    teach(function, signature_for, emit)


def _reinterpret(element: ir.Type, builder: Builder, x: ir.Value) -> ir.Value:
    per_run = isinstance(x.type, ir.VectorType)
    return builder.bitcast(x, ir.VectorType(element, WIDTH) if per_run else element)


def _halves(builder: Builder, x: ir.Value) -> list[ir.Value]:
    half = x.type.count // 2
    parts = (ir.VectorType(I32, half)(list(range(at, at + half))) for at in (0, half))
    return [builder.shuffle_vector(x, x, part) for part in parts]


def _any(builder: Builder, mask: ir.Value) -> ir.Value:
    if not HAS_MASK_REGISTERS:
        # Left to itself, LLVM packs the comparisons into bytes, which takes three times as long.
        wide = llvm(
            builder, "arithmetic.fence", _reinterpret(F64, builder, builder.sext(mask, BITS.vector))
        )
        signs = _reinterpret(I64, builder, wide)
        while signs.type.count > 4:
            signs = builder.or_(*_halves(builder, signs))
        mask = builder.icmp_signed("<", signs, signs.type(None))
    packed = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, packed), packed(0))


def _halving_sum(builder: Builder, x: ir.Value) -> ir.Value:
    while x.type.count > 1:
        x = builder.fadd(*_halves(builder, x))
    return builder.extract_element(x, I32(0))


def _split_exponent(builder: Builder, x: ir.Value) -> ir.Value:
    root_half, fraction_bits = (splat(builder, I32(n)) for n in (ROOT_HALF_BITS, 23))
    bits = builder.bitcast(x, root_half.type)
    exponent = builder.ashr(builder.sub(bits, root_half), fraction_bits)
    mantissa = builder.sub(bits, builder.shl(exponent, fraction_bits))
    parts = builder.bitcast(mantissa, x.type), builder.sitofp(exponent, x.type)
    return cgutils.pack_array(builder, parts)


def _low_word(builder: Builder, bits: ir.Value) -> ir.Value:
    return builder.sitofp(builder.trunc(bits, ir.VectorType(I32, WIDTH)), SINGLE.vector)


def _put(builder: Builder, x: ir.Value, array: ir.Value, row: ir.Value, column: ir.Value) -> None:
    data, shape = (builder.extract_value(array, field) for field in (4, 5))
    start = builder.add(builder.mul(row, builder.extract_value(shape, 1)), column)
    stored = ir.VectorType(data.type.pointee, WIDTH)
    values = x if stored == x.type else builder.fptosi(x, stored)
    builder.store(values, builder.bitcast(builder.gep(data, [start]), stored.as_pointer()), align=4)


def _lane(builder: Builder, x: ir.Value, number: ir.Value) -> ir.Value:
    return builder.extract_element(x, builder.urem(number, I64(WIDTH)))


_primitive(primitives.where, REAL, [MASK, REAL, REAL], Builder.select)
_primitive(primitives.sqrt, REAL, [REAL], lambda b, x: llvm(b, "sqrt", x))
_primitive(primitives.floor, REAL, [REAL], lambda b, x: llvm(b, "floor", x))
_primitive(primitives.fma, REAL, [REAL] * 3, lambda b, *args: llvm(b, "fma", *args))
_primitive(primitives.as_bits, BITS, [REAL], partial(_reinterpret, I64))
_primitive(primitives.as_real, REAL, [BITS], partial(_reinterpret, F64))
teach(primitives.single, lambda x: SINGLE(REAL), lambda b, x: b.fptrunc(x, SINGLE.vector))
teach(primitives.double, lambda x: REAL(SINGLE), lambda b, x: b.fpext(x, REAL.vector))
teach(primitives.low_word, lambda bits: SINGLE(BITS), _low_word)
teach(primitives.split_exponent, lambda x: types.UniTuple(SINGLE, 2)(SINGLE), _split_exponent)
teach(primitives.some, lambda mask: types.boolean(MASK), _any)
teach(primitives.block_sum, lambda x: types.float64(REAL), _halving_sum)
teach(primitives.lane, lambda x, number: types.float64(REAL, types.int64), _lane)
teach(primitives.lane_number, REAL, lambda _: REAL.vector([float(i) for i in range(WIDTH)]))
teach(primitives.put, lambda x, into, *_: types.none(REAL, into, types.int64, types.int64), _put)
