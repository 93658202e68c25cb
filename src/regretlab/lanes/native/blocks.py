"""Tiles and their blocks in compiled code: attributes become loads and stores."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model

from regretlab.lanes import tile
from regretlab.lanes.layout import Layout
from regretlab.lanes.native.tables import DataType, TableType, load_row, store_row
from regretlab.lanes.native.vectors import F64, I64, REAL, teach
from regretlab.lanes.primitives import WIDTH

_POINTER = F64.as_pointer()
_BLOCK_FIELDS = ir.LiteralStructType([_POINTER, _POINTER])  # the tile's header, the block's rows
_SETTING_TYPES = {float: types.float64, int: types.int64, bool: types.boolean}


class _LaidOut(types.Type):
    def __init__(self, layout: Layout | None) -> None:
        self.layout: Any = layout
        owner = layout and f"{layout.owner.__name__}, {layout.few_arms or 'many'} arms"
        super().__init__(f"{type(self).__name__}({owner})")

    @property
    def key(self) -> Any:
        return self.layout  # two classes may share a name


class TileType(_LaidOut):
    """The address of a tile. Without a layout it can only be reset, adjusted and passed on."""


class BlockType(_LaidOut):
    @property
    def instance_class(self) -> Any:
        return self.layout.owner


register_model(TileType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _POINTER))
register_model(BlockType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BLOCK_FIELDS))


def _header(builder: ir.IRBuilder, header: ir.Value, slot: int) -> ir.Value:
    value = builder.load(builder.gep(header, [I64(slot)]))
    # A stage never changes a setting, so LLVM may lift work on settings out of its loops.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _count(builder: ir.IRBuilder, header: ir.Value, slot: int) -> ir.Value:
    return builder.fptosi(_header(builder, header, slot), I64)


def _skip_rows(builder: ir.IRBuilder, rows: ir.Value, count: ir.Value) -> ir.Value:
    return builder.gep(rows, [builder.mul(count, I64(WIDTH))])


def _open(builder: ir.IRBuilder, header: ir.Value, block: ir.Value) -> ir.Value:
    before = builder.mul(builder.add(block, I64(1)), _count(builder, header, tile.ROWS_SLOT))
    rows = _skip_rows(builder, builder.gep(header, [I64(tile.HEADER_SLOTS)]), before)
    return cgutils.make_anonymous_struct(builder, [header, rows])


def _reset(builder: ir.IRBuilder, header: ir.Value, blocks: ir.Value) -> None:
    size = builder.mul(_count(builder, header, tile.ROWS_SLOT), I64(WIDTH))
    pristine = builder.gep(header, [I64(tile.HEADER_SLOTS)])
    with cgutils.for_range(builder, blocks) as loop:
        rows = builder.extract_value(_open(builder, header, loop.index), 1)
        cgutils.raw_memcpy(builder, rows, pristine, size, 8)


def _adjust(builder: ir.IRBuilder, header: ir.Value, slot: ir.Value, value: ir.Value) -> None:
    builder.store(value, builder.gep(header, [slot]))


def _perform(builder: ir.IRBuilder, address: ir.Value, *args: ir.Value) -> None:
    stage = ir.FunctionType(ir.VoidType(), [arg.type for arg in args])
    builder.call(builder.inttoptr(address, stage.as_pointer()), args)


_INT = types.int64
teach(operator.getitem, lambda t, _: BlockType(t.layout)(t, _INT), _open, (TileType, types.Integer))
teach(tile.reset, lambda t, _: types.none(t, _INT), _reset)
teach(tile.adjust, lambda t, *_: types.none(t, _INT, types.float64), _adjust)
teach(tile.perform, lambda *given: types.none(_INT, _INT, _INT, *given[3:]), _perform)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = BlockType

    def generic_resolve(self, block: BlockType, name: str) -> Any:
        if name in block.layout.values:
            return REAL
        if name in block.layout.tables:
            return TableType(block.layout.few_arms)
        if name in block.layout.histories:
            return TableType(None)
        if name in block.layout.data:
            return DataType()
        kind = int if name == "arms" else dict(block.layout.settings).get(name)
        return _SETTING_TYPES[kind] if kind else None


@lower_getattr_generic(BlockType)
def _get(context: Any, builder: ir.IRBuilder, kind: BlockType, block: ir.Value, name: str) -> Any:
    layout: Layout = kind.layout
    header, rows = (builder.extract_value(block, field) for field in (0, 1))
    if name in layout.values:
        return load_row(builder, rows, I64(layout.values.index(name)))
    arms = I64(layout.few_arms) if layout.few_arms else _count(builder, header, tile.ARMS_SLOT)
    if name == "arms":
        return arms
    if name in layout.tables or name in layout.histories:
        values, tables, histories = map(I64, layout.place(name))
        slots = _count(builder, header, tile.HISTORY_SLOT)
        before = builder.add(builder.mul(tables, arms), builder.mul(histories, slots))
        first = _skip_rows(builder, rows, builder.add(values, before))
        length = arms if name in layout.tables else slots
        return cgutils.make_anonymous_struct(builder, [first, length])
    slot = tile.slot_of(layout, name)
    if name in layout.data:
        address = builder.inttoptr(_count(builder, header, slot), _POINTER)
        return cgutils.make_anonymous_struct(builder, [address, _count(builder, header, slot + 1)])
    wanted = _SETTING_TYPES[dict(layout.settings)[name]]
    return context.cast(builder, _header(builder, header, slot), types.float64, wanted)


@lower_setattr_generic(BlockType)
def _set(context: Any, builder: ir.IRBuilder, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    if name not in kind.layout.values:
        raise TypingError(f"cannot assign to {name}: declare it with per_run()")
    rows, value = builder.extract_value(args[0], 1), context.cast(builder, args[1], given, REAL)
    store_row(builder, rows, I64(kind.layout.values.index(name)), value)
