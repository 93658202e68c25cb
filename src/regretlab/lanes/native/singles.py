"""Conversions to and from single precision."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import types
from numba.core import cgutils

from regretlab.lanes import primitives
from regretlab.lanes.native.vectors import (
    BITS,
    F32,
    I32,
    ONE_SINGLE,
    REAL,
    SINGLE,
    Lanes,
    real_kind,
    teach,
)
from regretlab.lanes.primitives import ROOT_HALF_BITS, WIDTH


def _as_many(x: ir.Value, element: ir.Type) -> ir.Type:
    return ir.VectorType(element, WIDTH) if isinstance(x.type, ir.VectorType) else element


def _split_exponent(builder: Builder, x: ir.Value) -> ir.Value:
    words = _as_many(x, I32)
    root_half, fraction_bits = (ir.Constant(words, n) for n in (ROOT_HALF_BITS, 23))
    bits = builder.bitcast(x, words)
    exponent = builder.ashr(builder.sub(bits, root_half), fraction_bits)
    mantissa = builder.sub(bits, builder.shl(exponent, fraction_bits))
    parts = builder.bitcast(mantissa, x.type), builder.sitofp(exponent, x.type)
    return cgutils.pack_array(builder, parts)


def _low_word(builder: Builder, bits: ir.Value) -> ir.Value:
    return builder.sitofp(builder.trunc(bits, _as_many(bits, I32)), _as_many(bits, F32))


def _either(per_run: Any, plain: Any) -> Callable[[Any], Any]:
    return lambda given: per_run if isinstance(given, Lanes) else plain


def _precision_of(model: types.Type, _: types.Type) -> Any:
    kind = real_kind((model,)) if isinstance(model, Lanes) else types.float64
    return kind(model, kind)


# Casting the argument does all the work.
teach(primitives.single, _either(SINGLE(SINGLE), ONE_SINGLE(ONE_SINGLE)), lambda _, x: x)
teach(primitives.double, _either(REAL(REAL), types.float64(types.float64)), lambda _, x: x)
teach(primitives.like, _precision_of, lambda _, model, x: x)
teach(primitives.low_word, _either(SINGLE(BITS), ONE_SINGLE(types.uint64)), _low_word)
teach(primitives.split_exponent, lambda x: types.UniTuple(x, 2)(x), _split_exponent)
