"""The primitives that look across the runs of a block."""

from llvmlite import ir
from llvmlite.ir import IRBuilder as Builder
from numba import types
from numba.core import cgutils

from regretlab.lanes import primitives
from regretlab.lanes.native.vectors import (
    BITS,
    HAS_MASK_REGISTERS,
    I32,
    I64,
    MASK,
    REAL,
    Lanes,
    llvm,
    teach,
)
from regretlab.lanes.primitives import WIDTH


def _halves(builder: Builder, x: ir.Value) -> list[ir.Value]:
    half = x.type.count // 2
    parts = (ir.VectorType(I32, half)(list(range(at, at + half))) for at in (0, half))
    return [builder.shuffle_vector(x, x, part) for part in parts]


def any_lane(builder: Builder, mask: ir.Value) -> ir.Value:
    if not isinstance(mask.type, ir.VectorType):
        return mask
    if not HAS_MASK_REGISTERS:
        # Left to itself, LLVM packs the comparisons into bytes, which takes three times as long.
        wide = builder.bitcast(builder.sext(mask, BITS.vector), REAL.vector)
        signs = builder.bitcast(llvm(builder, "arithmetic.fence", wide), BITS.vector)
        while signs.type.count > 4:
            signs = builder.or_(*_halves(builder, signs))
        mask = builder.icmp_signed("<", signs, signs.type(None))
    packed = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, packed), packed(0))


def _halving_sum(builder: Builder, x: ir.Value) -> ir.Value:
    while x.type.count > 1:
        x = builder.fadd(*_halves(builder, x))
    return builder.extract_element(x, I32(0))


def _side_by_side(builder: Builder, array: ir.Value, row: ir.Value, column: ir.Value) -> ir.Value:
    data, shape = (builder.extract_value(array, field) for field in (4, 5))
    start = builder.add(builder.mul(row, builder.extract_value(shape, 1)), column)
    stored = ir.VectorType(data.type.pointee, WIDTH)
    return builder.bitcast(builder.gep(data, [start]), stored.as_pointer())


def _put(builder: Builder, x: ir.Value, *place: ir.Value) -> None:
    address = _side_by_side(builder, *place)
    stored = address.type.pointee
    builder.store(x if stored == x.type else builder.fptosi(x, stored), address, align=4)


def _get(builder: Builder, *place: ir.Value) -> ir.Value:
    return builder.load(_side_by_side(builder, *place), align=8)


def _copy_bytes(builder: Builder, *args: ir.Value) -> None:
    source, start, target, to, count = args
    first, first_written = (
        builder.gep(builder.extract_value(array, 4), [offset])
        for array, offset in ((source, start), (target, to))
    )
    cgutils.raw_memmove(builder, first_written, first, count, 1)


def _lane(builder: Builder, x: ir.Value, number: ir.Value) -> ir.Value:
    return builder.extract_element(x, builder.urem(number, I64(WIDTH)))


teach(
    primitives.some,
    lambda x: types.boolean(MASK if isinstance(x, Lanes) else types.boolean),
    any_lane,
)
teach(primitives.block_sum, lambda x: types.float64(REAL), _halving_sum)
teach(primitives.lane, lambda x, number: types.float64(REAL, types.int64), _lane)
teach(primitives.lane_number, REAL, lambda _: REAL.vector([float(i) for i in range(WIDTH)]))
teach(primitives.put, lambda x, into, *_: types.none(REAL, into, types.int64, types.int64), _put)
teach(primitives.get, lambda source, *_: REAL(source, types.int64, types.int64), _get)
teach(
    primitives.copy_bytes,
    lambda source, _, target, *__: types.none(
        source, types.int64, target, types.int64, types.int64
    ),
    _copy_bytes,
)
