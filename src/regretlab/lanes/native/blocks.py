"""Tiles and their blocks in compiled code: attributes become loads and stores."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
)

from regretlab.lanes import tile
from regretlab.lanes.layout import ARMS_SLOT, FAULT_SLOT, PRISTINE_SLOT, ROWS_SLOT, Layout, View
from regretlab.lanes.native import arrays, generators
from regretlab.lanes.native.tables import (
    TableType,
    as_read,
    as_stored,
    load_row,
    read_type,
    store_row,
    stored_type,
    table_value,
)
from regretlab.lanes.native.vectors import F64, I64, teach
from regretlab.lanes.primitives import WIDTH

_POINTER = F64.as_pointer()
_BLOCK_FIELDS = ir.LiteralStructType([_POINTER, _POINTER])  # where the header ends; the rows


class _LaidOut(types.Type):
    def __init__(self, layout: Layout | None, view: View | None = None) -> None:
        self.layout: Any = layout
        self.view = view
        owner = layout and f"{layout.owner.__name__}, {layout.few_arms or 'many'} arms"
        super().__init__(f"{type(self).__name__}({owner})")

    @property
    def key(self) -> Any:
        return self.layout, self.view  # two classes may share a name


class TileType(_LaidOut):
    """The address of a tile. Without a layout it can only be reset, adjusted and passed on."""


class BlockType(_LaidOut):
    @property
    def instance_class(self) -> Any:
        return self.view.shown if self.view else self.layout.owner

    def refusal(self, name: str) -> str | None:
        """Why this state cannot be written, if it cannot."""
        return self.view.refusal(name) if self.view and name not in self.view.writable else None


class _ViewType(_LaidOut):
    """A constant that only tells the compiler something."""


register_model(TileType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _POINTER))
register_model(BlockType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BLOCK_FIELDS))
register_model(_ViewType)(models.OpaqueModel)
typeof_impl.register(View)(lambda view, context: _ViewType(None, view))
lower_constant(_ViewType)(lambda context, *_: context.get_dummy_value())


def _slot(builder: ir.IRBuilder, header: ir.Value, slot: ir.Value) -> ir.Value:
    return builder.gep(header, [builder.not_(slot)])


def _header(builder: ir.IRBuilder, header: ir.Value, slot: int) -> ir.Value:
    value = builder.load(_slot(builder, header, I64(slot)))
    # A stage never changes a setting, so LLVM may lift work on settings out of its loops.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _count(builder: ir.IRBuilder, header: ir.Value, slot: int) -> ir.Value:
    return builder.fptosi(_header(builder, header, slot), I64)


def _skip_rows(builder: ir.IRBuilder, rows: ir.Value, count: ir.Value) -> ir.Value:
    return builder.gep(rows, [builder.mul(count, I64(WIDTH))])


def _open_any(
    kind: TileType, builder: ir.IRBuilder, address: ir.Value, place: ir.Value
) -> ir.Value:
    """The place is a block's, or else a run's."""
    if kind.layout.addressing == "vector":
        return _open(builder, address, place)
    block, lane = builder.udiv(place, I64(WIDTH)), builder.urem(place, I64(WIDTH))
    if kind.layout.addressing == "run":
        lane = builder.mul(lane, _count(builder, address, ROWS_SLOT))
    first = builder.gep(builder.extract_value(_open(builder, address, block), 1), [lane])
    return cgutils.make_anonymous_struct(builder, [address, first])


def _restart(kind: BlockType, builder: ir.IRBuilder, block: ir.Value) -> None:
    header, rows = (builder.extract_value(block, field) for field in (0, 1))
    size = builder.mul(_count(builder, header, ROWS_SLOT), I64(_stride(kind.layout)))
    pristine = builder.inttoptr(_count(builder, header, PRISTINE_SLOT), _POINTER)
    cgutils.raw_memcpy(builder, rows, pristine, size, 8)


def _stride(layout: Layout) -> int:
    return 1 if layout.addressing == "run" else WIDTH


def mark_fault(builder: ir.IRBuilder, header: ir.Value) -> None:
    builder.store(F64(1), _slot(builder, header, I64(FAULT_SLOT)))


def _open(builder: ir.IRBuilder, address: ir.Value, block: ir.Value) -> ir.Value:
    before = builder.mul(builder.add(block, I64(1)), _count(builder, address, ROWS_SLOT))
    return cgutils.make_anonymous_struct(builder, [address, _skip_rows(builder, address, before)])


def _reset(builder: ir.IRBuilder, address: ir.Value, blocks: ir.Value) -> None:
    size = builder.mul(_count(builder, address, ROWS_SLOT), I64(WIDTH))
    with cgutils.for_range(builder, blocks) as loop:
        rows = builder.extract_value(_open(builder, address, loop.index), 1)
        cgutils.raw_memcpy(builder, rows, address, size, 8)


def _adjust(builder: ir.IRBuilder, header: ir.Value, slot: ir.Value, value: ir.Value) -> None:
    builder.store(value, _slot(builder, header, slot))


def _perform(builder: ir.IRBuilder, address: ir.Value, *args: ir.Value) -> None:
    stage = ir.FunctionType(ir.VoidType(), [arg.type for arg in args])
    builder.call(builder.inttoptr(address, stage.as_pointer()), args)


_INT = types.int64
teach(
    operator.getitem,
    lambda t, _: BlockType(t.layout)(t, _INT),
    _open_any,
    (TileType, types.Integer),
    typed=True,
)
teach(tile.restart, lambda part: types.none(part), _restart, typed=True)
teach(tile.reset, lambda t, _: types.none(t, _INT), _reset)
teach(tile.adjust, lambda t, *_: types.none(t, _INT, types.float64), _adjust)
teach(tile.perform, lambda *given: types.none(_INT, _INT, _INT, *given[3:]), _perform)
teach(
    tile.seen_through,
    lambda block, view: BlockType(block.layout, view.view)(block, view),
    lambda builder, block, view: block,
)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = BlockType

    def generic_resolve(self, block: BlockType, name: str) -> Any:
        return _attribute_type(block, name) if not block.view or block.view.shows(name) else None


def _attribute_type(block: BlockType, name: str) -> Any:
    layout: Layout = block.layout
    if name in layout.parts:
        return BlockType(layout.parts[name])
    if name == "rng" and generators.STATE in layout.variables:
        return generators.GENERATOR
    if not (variable := layout.variables.get(name)):
        kind = int if name == "arms" else layout.settings.get(name)
        return arrays.NUMBERS[kind] if kind else None
    if layout.addressing != "vector":
        return arrays.type_of(variable, layout.addressing, writable=not block.refusal(name))
    if variable.storage == "value":
        return read_type(variable.dtype, stored_type(variable))
    return TableType(variable, layout.few_arms, block.refusal(name))


def changes_type(block: Any, name: str, given: Any) -> bool:
    """Whether assigning this would give undeclared state another type in Python."""
    variable = block.layout.variables.get(name) if isinstance(block, BlockType) else None
    inferred = variable is not None and variable.inferred
    return inferred and not arrays.holds(_attribute_type(block, name), types.unliteral(given))


def _locate(
    builder: ir.IRBuilder, layout: Layout, block: ir.Value, name: str
) -> tuple[ir.Value, list[ir.Value]]:
    """The address of a variable's or a part's first row, and a variable's shape."""
    header, rows = (builder.extract_value(block, field) for field in (0, 1))
    values, tables, shape = layout.names("value"), layout.names("table"), []
    if name in values:
        row = I64(values.index(name))
    elif name in tables:
        shape = [_arms(builder, layout, header)]
        row = builder.add(I64(len(values)), builder.mul(I64(tables.index(name)), shape[0]))
    else:
        first, *others = layout.slots[name]
        row = _count(builder, header, first)
        shape = [] if name in layout.parts else [_count(builder, header, slot) for slot in others]
        if name in layout.names("shared"):
            return builder.inttoptr(row, _POINTER), shape
    return builder.gep(rows, [builder.mul(row, I64(_stride(layout)))]), shape


def _arms(builder: ir.IRBuilder, layout: Layout, header: ir.Value) -> ir.Value:
    return I64(layout.few_arms) if layout.few_arms else _count(builder, header, ARMS_SLOT)


@lower_getattr_generic(BlockType)
def _get(context: Any, builder: ir.IRBuilder, kind: BlockType, block: ir.Value, name: str) -> Any:
    layout, header, wanted = (
        kind.layout,
        builder.extract_value(block, 0),
        _attribute_type(kind, name),
    )
    if name == "arms":
        return _arms(builder, layout, header)
    if name in layout.settings:
        setting = _header(builder, header, layout.slots[name].start)
        return context.cast(builder, setting, types.float64, wanted)
    if wanted == generators.GENERATOR:
        return generators.at(context, builder, _locate(builder, layout, block, generators.STATE)[0])
    first, shape = _locate(builder, layout, block, name)
    if name in layout.parts:
        inner = builder.gep(header, [I64(-layout.slots[name][1])])
        return cgutils.make_anonymous_struct(builder, [inner, first])
    if layout.variables[name].broadcast:
        stored_rows, columns = shape
        row_length = builder.select(builder.icmp_signed(">", stored_rows, I64(1)), columns, I64(0))
        shape = [_arms(builder, layout, header), columns]
        if layout.addressing != "vector":
            stride = 8 * _stride(layout)
            return arrays.array_at(context, builder, wanted, first, shape, stride, row_length)
        shape.append(row_length)
    if layout.addressing != "vector":
        return arrays.load(context, builder, wanted, first, shape)
    if shape:
        return table_value(builder, first, _slot(builder, header, I64(FAULT_SLOT)), shape)
    variable = layout.variables[name]
    return as_read(builder, load_row(builder, first, I64(0), stored_type(variable)), variable.dtype)


@lower_setattr_generic(BlockType)
def _set(context: Any, builder: ir.IRBuilder, signature: Any, args: Any, name: str) -> None:
    (kind, given), (block, value) = signature.args, args
    layout, wanted = kind.layout, _attribute_type(kind, name)
    if refusal := kind.refusal(name):
        raise TypingError(f"refused: {refusal}")
    variable = layout.variables.get(name)
    if not variable or (layout.addressing == "vector" and variable.storage != "value"):
        raise TypingError(f"cannot assign to {name}")
    first, _ = _locate(builder, layout, block, name)
    if layout.addressing == "vector":
        value = context.cast(builder, value, given, stored_type(variable))
        store_row(builder, first, I64(0), as_stored(builder, value, variable.dtype))
    elif variable.storage == "value":
        arrays.store(context, builder, wanted, first, context.cast(builder, value, given, wanted))
    else:
        target = _get(context, builder, kind, block, name)
        context.compile_internal(builder, arrays.assign, types.none(wanted, given), [target, value])
