"""Reading and writing tables, where each run may ask for a different arm.

No index, NaN included, reaches outside its table. In a user's code a negative one counts from the
end, and any other that does not fit is a fault.
"""

import math
import operator
from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from regretlab.lanes.layout import Variable
from regretlab.lanes.native.across import any_lane
from regretlab.lanes.native.vectors import (
    F64,
    HAS_MASK_REGISTERS,
    I32,
    I64,
    MASK,
    REAL,
    SINGLE,
    Lanes,
    in_users_code,
    llvm,
    real_kind,
    splat,
    teach,
)
from regretlab.lanes.primitives import WIDTH

# Up to here, masking every row is faster than addressing each run's own entry.
_MOST_MASKED_ROWS = 8 if HAS_MASK_REGISTERS else 4


class TableType(types.Type):
    """The addresses of its first entry and of a slot for faults, and its size in each dimension.

    A broadcast one also has the distance between its rows.
    """

    def __init__(self, variable: Variable, few_arms: int | None, refusal: str | None) -> None:
        self.shared, self.dtype = variable.storage == "shared", variable.dtype
        self.dimensions, self.broadcast = max(variable.dimensions, 1), variable.broadcast
        self.stored = stored_type(variable)
        few = variable.storage == "table" and (few_arms or math.inf) <= _MOST_MASKED_ROWS
        self.masked_rows = (few_arms or 0) if few else 0
        self.refusal = "a shared table can only be read" if self.shared else refusal
        name = f"table of {self.dimensions} dimensions"
        super().__init__(f"{name} <refused: {self.refusal}>" if self.refusal else name)

    @property
    def key(self) -> Any:
        return self.name, self.dtype, self.masked_rows, self.broadcast, self.stored


@register_model(TableType)
def _model(manager: Any, kind: TableType) -> Any:
    sizes = [I64] * (kind.dimensions + kind.broadcast)
    fields = ir.LiteralStructType([F64.as_pointer(), F64.as_pointer(), *sizes])
    return models.PrimitiveModel(manager, kind, fields)


def table_value(
    builder: ir.IRBuilder, first: ir.Value, fault: ir.Value, shape: list[ir.Value]
) -> ir.Value:
    return cgutils.make_anonymous_struct(builder, [first, fault, *shape])


def stored_type(variable: Variable) -> Lanes:
    """Whole numbers and conditions too are stored as reals."""
    return SINGLE if variable.single else REAL


def read_type(dtype: type, stored: Lanes) -> Lanes:
    return MASK if dtype is bool else stored


def as_read(builder: ir.IRBuilder, stored: ir.Value, dtype: type) -> ir.Value:
    return builder.fcmp_unordered("!=", stored, stored.type(None)) if dtype is bool else stored


def as_stored(builder: ir.IRBuilder, value: ir.Value, dtype: type) -> ir.Value:
    if dtype is bool:
        return builder.uitofp(as_read(builder, value, bool), value.type)
    return llvm(builder, "trunc", value) if dtype is int else value


def load_row(builder: ir.IRBuilder, rows: ir.Value, number: ir.Value, kind: Lanes) -> ir.Value:
    return builder.load(_row(builder, rows, number, kind.vector), align=8)


def store_row(builder: ir.IRBuilder, rows: ir.Value, number: ir.Value, value: ir.Value) -> None:
    # The fence keeps `x = where(c, y, x)` from becoming a masked store, which is slow on AVX2.
    fenced = llvm(builder, "arithmetic.fence", value)
    builder.store(fenced, _row(builder, rows, number, value.type), align=8)


def _row(builder: ir.IRBuilder, rows: ir.Value, number: ir.Value, vector: ir.Type) -> ir.Value:
    """Singles take the first half of it."""
    row = builder.gep(builder.bitcast(rows, REAL.vector.as_pointer()), [number])
    return builder.bitcast(row, vector.as_pointer())


def _inside(builder: ir.IRBuilder, arm: ir.Value, count: ir.Value) -> ir.Value:
    return builder.select(builder.icmp_unsigned("<", arm, count), arm, arm.type(None))


def _holds(table: TableType, builder: ir.IRBuilder, arm: ir.Value, number: int) -> ir.Value:
    if table.stored == SINGLE and arm.type == REAL.vector:  # a mask is of use only at one width
        arm = builder.fptrunc(arm, SINGLE.vector)
    return builder.fcmp_ordered("==", arm, ir.Constant(arm.type, float(number)))


class _Freeze(ir.Instruction):
    """Turns the undefined result of converting NaN into some fixed number."""

    def descr(self, text: list[str]) -> None:
        text.append(f"freeze {self.type} {self.operands[0].get_reference()}\n")


def _own_entries(
    table: TableType, builder: ir.IRBuilder, rows: ir.Value, count: ir.Value, arm: ir.Value
) -> Iterator[ir.Value]:
    """Each run's address. Plain loads and stores beat the CPU's gather and scatter."""
    kind = ir.VectorType(I32, WIDTH)
    builder._insert(whole := _Freeze(builder.block, kind, "freeze", [builder.fptosi(arm, kind)]))
    last = splat(builder, builder.trunc(builder.sub(count, I64(1)), I32))
    whole = builder.select(builder.icmp_unsigned("<", whole, last), whole, last)
    offsets = whole if table.shared else builder.mul(whole, splat(builder, I32(WIDTH)))
    for i in range(WIDTH):
        offset = builder.zext(builder.extract_element(offsets, I32(i)), I64)
        row = builder.bitcast(builder.gep(rows, [offset]), table.stored.vector.element.as_pointer())
        yield builder.gep(row, [I64(0 if table.shared else i)])


def _checked(builder: ir.IRBuilder, index: ir.Value, size: ir.Value, fault: ir.Value) -> ir.Value:
    if index.type == I64:
        negative = builder.icmp_signed("<", index, I64(0))
        index = builder.select(negative, builder.add(index, size), index)
        wrong = builder.icmp_unsigned(">=", index, size)
    else:
        size = splat(builder, builder.sitofp(size, index.type.element))
        negative = builder.fcmp_ordered("<", index, index.type(None))
        index = builder.select(negative, builder.fadd(index, size), index)
        # Only a whole number from 0 comes through this unchanged.
        rounded = llvm(builder, "floor", llvm(builder, "fabs", index))
        outside = builder.fcmp_unordered(">=", index, size)
        wrong = any_lane(
            builder, builder.or_(outside, builder.fcmp_unordered("!=", rounded, index))
        )
    with builder.if_then(wrong, likely=False):
        builder.store(F64(1), fault)
    return index


def _flattened(
    kind: TableType, builder: ir.IRBuilder, table: ir.Value, index: ir.Value
) -> tuple[ir.Value, ir.Value, ir.Value]:
    """The first row, the number of rows, and the index among them."""
    rows, fault, *shape = (builder.extract_value(table, i) for i in range(2 + kind.dimensions))
    indices = [index] if len(shape) == 1 else cgutils.unpack_tuple(builder, index)
    if in_users_code():
        indices = [
            _checked(builder, i, size, fault) for i, size in zip(indices, shape, strict=True)
        ]
    (place, *others), (count, *sizes) = indices, shape
    for other, size in zip(others, sizes, strict=True):
        if kind.broadcast:
            last_row = builder.mul(builder.sub(count, I64(1)), builder.extract_value(table, 4))
            count = builder.add(last_row, size)
            count = builder.select(builder.icmp_signed(">", count, I64(0)), count, I64(1))
            size = builder.extract_value(table, 4)
        else:
            count = builder.mul(count, size)
        if place.type == I64:
            place = builder.add(builder.mul(place, size), other)
        else:
            place = llvm(builder, "fma", place, splat(builder, builder.sitofp(size, F64)), other)
    return rows, count, place


def _read(kind: TableType, builder: ir.IRBuilder, table: ir.Value, index: ir.Value) -> ir.Value:
    stored = _load(kind, builder, *_flattened(kind, builder, table, index))
    return as_read(builder, stored, kind.dtype)


def _load(
    kind: TableType, builder: ir.IRBuilder, rows: ir.Value, count: ir.Value, arm: ir.Value
) -> ir.Value:
    shared = kind.shared
    if arm.type == I64 and shared:
        return splat(builder, builder.load(builder.gep(rows, [_inside(builder, arm, count)])))
    if arm.type == I64:
        return load_row(builder, rows, _inside(builder, arm, count), kind.stored)
    if kind.masked_rows:
        values = load_row(builder, rows, I64(0), kind.stored)
        for i in range(1, kind.masked_rows):
            values = builder.select(
                _holds(kind, builder, arm, i), load_row(builder, rows, I64(i), kind.stored), values
            )
        return values
    values = kind.stored.vector(ir.Undefined)
    for i, address in enumerate(_own_entries(kind, builder, rows, count, arm)):
        values = builder.insert_element(values, builder.load(address), I32(i))
    return values


def _write(
    kind: TableType, builder: ir.IRBuilder, table: ir.Value, index: ir.Value, given: ir.Value
) -> None:
    rows, count, arm = _flattened(kind, builder, table, index)
    values = as_stored(builder, given, kind.dtype)
    if arm.type == I64:
        store_row(builder, rows, _inside(builder, arm, count), values)
    elif kind.masked_rows:
        for i in range(kind.masked_rows):
            old, own = load_row(builder, rows, I64(i), kind.stored), _holds(kind, builder, arm, i)
            store_row(builder, rows, I64(i), builder.select(own, values, old))
    else:
        for i, address in enumerate(_own_entries(kind, builder, rows, count, arm)):
            builder.store(builder.extract_element(values, I32(i)), address)


def _index(table: TableType, given: types.Type) -> Any:
    """Whole numbers, unless one of them differs from run to run. None if they do not fit."""
    each = list(given) if isinstance(given, types.BaseTuple) else [given]
    if len(each) != table.dimensions or (len(each) == 1 and each[0] is not given):
        return None
    kind = (
        types.int64 if all(isinstance(one, types.Integer) for one in each) else real_kind((given,))
    )
    return kind if len(each) == 1 else types.UniTuple(kind, len(each))


def _reading(table: TableType, given: types.Type) -> Any:
    index = _index(table, given)
    return None if index is None else read_type(table.dtype, table.stored)(table, index)


def _writing(table: TableType, given: types.Type, _: types.Type) -> Any:
    index = _index(table, given)
    return None if index is None or table.refusal else types.none(table, index, table.stored)


_INDICES = types.Number, Lanes, types.BaseTuple
teach(len, types.int64, lambda builder, table: builder.extract_value(table, 2), (TableType,))
teach(operator.getitem, _reading, _read, *((TableType, each) for each in _INDICES), typed=True)
teach(
    operator.setitem,
    _writing,
    _write,
    *((TableType, each, types.Type) for each in _INDICES),
    typed=True,
)
