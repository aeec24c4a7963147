"""The solver's vectors: eight float32 lanes, in tables with a row for each vector and four floats for each circle."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from jostle import _vectors
from jostle._jit import inline
from jostle._types import Floats
from jostle._vectors import Vector, _pointer, _shuffled

WIDTH = 8
Lanes = Any  # a Vector of WIDTH float32
Block = tuple[Lanes, Lanes, Lanes, Lanes]

# Kernels leave out an intrinsic's first parameter, which type checkers do not know.
intrinsic: Any = extending.intrinsic
vectors: Any = _vectors
where = vectors.where

_BLOCK = types.UniTuple(Vector(types.float32, WIDTH), 4)
_QUAD = ir.VectorType(ir.FloatType(), 4)


@inline
def splat(value: float) -> Lanes:
    return vectors.splat(np.float32(value))


@inline
def load(table: Floats, row: int) -> Lanes:
    """`table.reshape(-1, 8)[row]`."""
    return vectors.load(table, row * WIDTH)


@inline
def store(table: Floats, row: int, value: Lanes) -> None:
    vectors.store(table, row * WIDTH, value)


@inline
def larger(a: Lanes, b: Lanes) -> Lanes:
    return where(b < a, a, b)


@inline
def smaller(a: Lanes, b: Lanes) -> Lanes:
    return where(a < b, a, b)


@intrinsic
def unpacked(_: Any, lanes: Any) -> Any:
    """The eight numbers, as a tuple."""
    numbers = types.UniTuple(types.float32, WIDTH)

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        values = [builder.extract_element(args[0], cgutils.int32_t(lane)) for lane in range(WIDTH)]
        return context.make_tuple(builder, numbers, values)

    return numbers(lanes), build


def _quad_pointers(context: Any, builder: Any, call: Any, args: Any) -> list[Any]:
    """Pointers into args[0], at the offsets in row args[2] of args[1]."""
    first, pointers = builder.mul(args[2], cgutils.intp_t(WIDTH)), []
    for lane in range(WIDTH):
        index = builder.add(first, cgutils.intp_t(lane))
        offset = builder.load(_pointer(context, builder, call.args[1], args[1], index, cgutils.int32_t))
        pointers.append(_pointer(context, builder, call.args[0], args[0], builder.zext(offset, index.type), _QUAD))
    return pointers


@intrinsic
def gather(_: Any, table: Any, offsets: Any, row: Any) -> Any:
    """The four floats at each of the eight uint32 `offsets[row]` of a table. Part k holds those of k and k + 4."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        quads = [builder.load(pointer, align=4) for pointer in _quad_pointers(context, builder, call, args)]
        parts = [_shuffled(builder, quads[k], quads[k + 4], range(WIDTH)) for k in range(4)]
        return context.make_tuple(builder, _BLOCK, parts)

    return _BLOCK(table, offsets, types.intp), build


@intrinsic
def scatter(_: Any, table: Any, offsets: Any, row: Any, block: Any) -> Any:
    """The reverse of `gather`."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> None:
        parts = cgutils.unpack_tuple(builder, args[3])
        for k, pointer in enumerate(_quad_pointers(context, builder, call, args)):
            half = range(4) if k < 4 else range(4, WIDTH)
            builder.store(_shuffled(builder, parts[k % 4], parts[k % 4], half), pointer, align=4)

    return types.void(table, offsets, types.intp, _BLOCK), build


@intrinsic
def transposed(_: Any, block: Any) -> Any:
    """Rearrange what `gather` gives so that part k holds float k of all eight, or the other way round."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        a, b, c, d = cgutils.unpack_tuple(builder, args[0])
        low, high = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
        front, back = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
        woven = [(_shuffled(builder, a, b, way), _shuffled(builder, c, d, way)) for way in (low, high)]
        turned = [_shuffled(builder, *both, way) for both in woven for way in (front, back)]
        return context.make_tuple(builder, _BLOCK, turned)

    return _BLOCK(_BLOCK), build
