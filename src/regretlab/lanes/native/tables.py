"""Reading and writing tables, where each run may ask for a different arm.

No index, NaN included, reaches outside its table.
"""

import operator
from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from regretlab.lanes.native.vectors import (
    F64,
    HAS_MASK_REGISTERS,
    I32,
    I64,
    REAL,
    Lanes,
    llvm,
    splat,
    teach,
)
from regretlab.lanes.primitives import WIDTH

# Up to here, masking every row is faster than addressing each run's own entry.
_MOST_MASKED_ROWS = 12 if HAS_MASK_REGISTERS else 4
_FIELDS = ir.LiteralStructType([F64.as_pointer(), I64])


class TableType(types.Type):
    """The address of the first row, and the number of rows."""

    def __init__(self, few_arms: int | None) -> None:
        self.masked_rows = few_arms if few_arms and few_arms <= _MOST_MASKED_ROWS else 0
        super().__init__(f"table of {few_arms or 'many'} arms")


class DataType(TableType):
    """A table that all runs share: a plain array."""

    def __init__(self) -> None:
        self.masked_rows = 0
        types.Type.__init__(self, "shared table")


register_model(DataType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FIELDS))
register_model(TableType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FIELDS))


def load_row(builder: ir.IRBuilder, rows: ir.Value, number: ir.Value) -> ir.Value:
    return builder.load(_row(builder, rows, number), align=8)


def store_row(builder: ir.IRBuilder, rows: ir.Value, number: ir.Value, value: ir.Value) -> None:
    # The fence keeps `x = where(c, y, x)` from becoming a masked store, which is slow on AVX2.
    builder.store(llvm(builder, "arithmetic.fence", value), _row(builder, rows, number), align=8)


def _row(builder: ir.IRBuilder, rows: ir.Value, number: ir.Value) -> ir.Value:
    return builder.gep(builder.bitcast(rows, REAL.vector.as_pointer()), [number])


def _inside(builder: ir.IRBuilder, arm: ir.Value, count: ir.Value) -> ir.Value:
    return builder.select(builder.icmp_unsigned("<", arm, count), arm, arm.type(None))


def _holds(builder: ir.IRBuilder, arm: ir.Value, number: int) -> ir.Value:
    return builder.fcmp_ordered("==", arm, splat(builder, F64(number)))


class _Freeze(ir.Instruction):
    """Turns the undefined result of converting NaN into some fixed number."""

    def descr(self, text: list[str]) -> None:
        text.append(f"freeze {self.type} {self.operands[0].get_reference()}\n")


def _own_entries(
    builder: ir.IRBuilder, rows: ir.Value, count: ir.Value, arm: ir.Value, shared: bool = False
) -> Iterator[ir.Value]:
    """Each run's address. Plain loads and stores beat the CPU's gather and scatter."""
    kind = ir.VectorType(I32, WIDTH)
    builder._insert(whole := _Freeze(builder.block, kind, "freeze", [builder.fptosi(arm, kind)]))
    last = splat(builder, builder.trunc(builder.sub(count, I64(1)), I32))
    whole = builder.select(builder.icmp_unsigned("<", whole, last), whole, last)
    offsets = whole if shared else builder.mul(whole, splat(builder, I32(WIDTH)))
    for i in range(WIDTH):
        offset = builder.zext(builder.extract_element(offsets, I32(i)), I64)
        yield builder.gep(builder.gep(rows, [offset]), [I64(0 if shared else i)])


def _read(kind: TableType, builder: ir.IRBuilder, table: ir.Value, arm: ir.Value) -> ir.Value:
    rows, count = (builder.extract_value(table, field) for field in (0, 1))
    shared = isinstance(kind, DataType)
    if arm.type == I64 and shared:
        return splat(builder, builder.load(builder.gep(rows, [_inside(builder, arm, count)])))
    if arm.type == I64:
        return load_row(builder, rows, _inside(builder, arm, count))
    if kind.masked_rows:
        values = load_row(builder, rows, I64(0))
        for i in range(1, kind.masked_rows):
            values = builder.select(
                _holds(builder, arm, i), load_row(builder, rows, I64(i)), values
            )
        return values
    values = REAL.vector(ir.Undefined)
    for i, address in enumerate(_own_entries(builder, rows, count, arm, shared)):
        values = builder.insert_element(values, builder.load(address), I32(i))
    return values


def _write(
    kind: TableType, builder: ir.IRBuilder, table: ir.Value, arm: ir.Value, values: ir.Value
) -> None:
    rows, count = (builder.extract_value(table, field) for field in (0, 1))
    if arm.type == I64:
        store_row(builder, rows, _inside(builder, arm, count), values)
    elif kind.masked_rows:
        for i in range(kind.masked_rows):
            row = builder.select(_holds(builder, arm, i), values, load_row(builder, rows, I64(i)))
            store_row(builder, rows, I64(i), row)
    else:
        for i, address in enumerate(_own_entries(builder, rows, count, arm)):
            builder.store(builder.extract_element(values, I32(i)), address)


def _index(given: types.Type) -> Any:
    return types.int64 if isinstance(given, types.Integer) else REAL


_INDICES = types.Number, Lanes
teach(len, types.int64, lambda builder, table: builder.extract_value(table, 1), (TableType,))
teach(
    operator.getitem,
    lambda table, arm: REAL(table, _index(arm)),
    _read,
    *((TableType, index) for index in _INDICES),
    typed=True,
)
teach(
    operator.setitem,
    lambda table, arm, _: None if table == DataType() else types.none(table, _index(arm), REAL),
    _write,
    *((TableType, index, types.Type) for index in _INDICES),
    typed=True,
)
