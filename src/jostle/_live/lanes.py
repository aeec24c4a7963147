"""Eight float32 values that kernels add and multiply as one.

LLVM does not vectorise a loop that writes to scattered rows, so the solver spells its vectors out. They are plain
LLVM vectors: any processor runs them, with the same bits.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
Lanes = Any  # in signatures: a value of _LANES
Block = tuple[Lanes, Lanes, Lanes, Lanes]

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_QUAD = ir.VectorType(ir.FloatType(), 4)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="jostle.Lanes")


_LANES = _LanesType()
_BLOCK = types.UniTuple(_LANES, 4)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(function: Callable[..., Any], build: Callable[..., Any]) -> None:
    """Let kernels call `function` on two Lanes."""
    type_callable(function)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(function, _LANES, _LANES)(lambda context, builder, signature, args: build(builder, *args))


def larger(a: Lanes, b: Lanes) -> Lanes:
    """The larger value in each lane. Only kernels can call it."""


def smaller(a: Lanes, b: Lanes) -> Lanes:
    """The smaller value in each lane. Only kernels can call it."""


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


def _shuffle(builder: Any, a: Any, b: Any, picks: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks)))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, element: Any) -> Any:
    """A pointer to an `element` that starts `offset` items into a contiguous array. It honours NUMBA_BOUNDSCHECK."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(offset, cgutils.intp_t(element.count - 1)), view.nitems)
    return builder.bitcast(builder.gep(view.data, [offset]), element.as_pointer())


def _row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any, element: Any = _VECTOR) -> Any:
    return _address(context, builder, kind, array, builder.mul(row, cgutils.intp_t(WIDTH)), element)


def _quad_addresses(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    """Pointers into args[0], at the offsets in row args[2] of args[1]."""
    listed = _row_address(context, builder, kinds[1], args[1], args[2], ir.ArrayType(ir.IntType(32), WIDTH))
    offsets = [builder.load(cgutils.gep_inbounds(builder, listed, 0, lane)) for lane in range(WIDTH)]
    return [_address(context, builder, kinds[0], args[0], builder.zext(at, cgutils.intp_t), _QUAD) for at in offsets]


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        single = builder.insert_element(ir.Constant(_VECTOR, None), args[0], cgutils.int32_t(0))
        return _shuffle(builder, single, single, [0] * WIDTH)

    return _LANES(types.float32), build


@intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    """`table.reshape(-1, 8)[row]`, for a float32 table."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_address(context, builder, table, *args), align=4)

    return _LANES(table, types.intp), build


@intrinsic
def store(_: Any, table: Any, row: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row_address(context, builder, table, *args[:2]), align=4)

    return types.void(table, types.intp, _LANES), build


@intrinsic
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(a < b, then, otherwise)`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return _LANES(*[_LANES] * 4), build


@intrinsic
def unpacked(_: Any, lanes: Any) -> Any:
    """The eight numbers, as a tuple."""
    numbers = types.UniTuple(types.float32, WIDTH)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [builder.extract_element(args[0], cgutils.int32_t(lane)) for lane in range(WIDTH)]
        return context.make_tuple(builder, numbers, values)

    return numbers(_LANES), build


@intrinsic
def gather(_: Any, table: Any, offsets: Any, row: Any) -> Any:
    """The four floats at each of the eight uint32 `offsets[row]` of a table. Part k holds those of k and k + 4."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        quads = [builder.load(address, align=4) for address in _quad_addresses(context, builder, signature.args, args)]
        parts = [_shuffle(builder, quads[k], quads[k + 4], range(WIDTH)) for k in range(4)]
        return context.make_tuple(builder, _BLOCK, parts)

    return _BLOCK(table, offsets, types.intp), build


@intrinsic
def scatter(_: Any, table: Any, offsets: Any, row: Any, block: Any) -> Any:
    """The reverse of `gather`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        parts = cgutils.unpack_tuple(builder, args[3])
        for k, address in enumerate(_quad_addresses(context, builder, signature.args, args)):
            half = range(4) if k < 4 else range(4, WIDTH)
            builder.store(_shuffle(builder, parts[k % 4], parts[k % 4], half), address, align=4)

    return types.void(table, offsets, types.intp, _BLOCK), build


@intrinsic
def transposed(_: Any, block: Any) -> Any:
    """Rearrange what `gather` gives so that part k holds float k of all eight, or the other way round."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, args[0])
        low, high = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
        front, back = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
        woven = [(_shuffle(builder, *parts[:2], way), _shuffle(builder, *parts[2:], way)) for way in (low, high)]
        turned = [_shuffle(builder, *both, way) for both in woven for way in (front, back)]
        return context.make_tuple(builder, _BLOCK, turned)

    return _BLOCK(_BLOCK), build
