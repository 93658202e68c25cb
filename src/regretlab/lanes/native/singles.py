"""Conversions to and from single precision."""

from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import types
from numba.core import cgutils

from regretlab.lanes import primitives
from regretlab.lanes.native.vectors import (
    BITS,
    I32,
    REAL,
    SINGLE,
    splat,
    teach,
)
from regretlab.lanes.primitives import ROOT_HALF_BITS, WIDTH


def _split_exponent(builder: Builder, x: ir.Value) -> ir.Value:
    root_half, fraction_bits = (splat(builder, I32(n)) for n in (ROOT_HALF_BITS, 23))
    bits = builder.bitcast(x, root_half.type)
    exponent = builder.ashr(builder.sub(bits, root_half), fraction_bits)
    mantissa = builder.sub(bits, builder.shl(exponent, fraction_bits))
    parts = builder.bitcast(mantissa, x.type), builder.sitofp(exponent, x.type)
    return cgutils.pack_array(builder, parts)


def _low_word(builder: Builder, bits: ir.Value) -> ir.Value:
    return builder.sitofp(builder.trunc(bits, ir.VectorType(I32, WIDTH)), SINGLE.vector)


teach(primitives.single, lambda x: SINGLE(REAL), lambda b, x: b.fptrunc(x, SINGLE.vector))
teach(primitives.double, lambda x: REAL(SINGLE), lambda b, x: b.fpext(x, REAL.vector))
teach(primitives.low_word, lambda bits: SINGLE(BITS), _low_word)
teach(primitives.split_exponent, lambda x: types.UniTuple(SINGLE, 2)(SINGLE), _split_exponent)
