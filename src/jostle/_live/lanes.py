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

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ROW = ir.VectorType(ir.FloatType(), 4)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="jostle.Lanes")


_LANES = _LanesType()
_COLUMNS = types.UniTuple(_LANES, 4)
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
_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


def _shuffle(builder: Any, a: Any, b: Any, picks: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), list(picks)))


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose the 4 x 4 matrix in the lower halves of four vectors, and the one in the upper halves."""
    low, high = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
    front, back = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
    woven = [(_shuffle(builder, *rows[:2], picks), _shuffle(builder, *rows[2:], picks)) for picks in (low, high)]
    return [_shuffle(builder, *both, picks) for both in woven for picks in (front, back)]


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, element: Any) -> Any:
    """A pointer into a contiguous array, seen as rows of type `element`. It honours NUMBA_BOUNDSCHECK."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.udiv(view.nitems, cgutils.intp_t(element.count)))
    return builder.gep(builder.bitcast(view.data, element.as_pointer()), [row])


def _scattered_rows(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Pointers to the rows of args[0] that row args[2] of args[1] names."""
    listed = _address(context, builder, signature.args[1], args[1], args[2], ir.ArrayType(ir.IntType(32), WIDTH))
    rows = [builder.load(cgutils.gep_inbounds(builder, listed, 0, lane)) for lane in range(WIDTH)]
    return [
        _address(context, builder, signature.args[0], args[0], builder.zext(row, cgutils.intp_t), _ROW) for row in rows
    ]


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
        return builder.load(_address(context, builder, table, *args, _VECTOR), align=4)

    return _LANES(table, types.intp), build


@intrinsic
def store(_: Any, table: Any, row: Any, value: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, table, *args[:2], _VECTOR), align=4)

    return types.void(table, types.intp, _LANES), build


@intrinsic
def gather_columns(_: Any, table: Any, indices: Any, row: Any) -> Any:
    """`table[indices[row]].T`, for a float32 table with four columns and uint32 indices with eight."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = [builder.load(pointer, align=4) for pointer in _scattered_rows(context, builder, signature, args)]
        joined = [_shuffle(builder, rows[lane], rows[lane + 4], range(WIDTH)) for lane in range(4)]
        return context.make_tuple(builder, _COLUMNS, _transposed(builder, joined))

    return _COLUMNS(table, indices, types.intp), build


@intrinsic
def scatter_columns(_: Any, table: Any, indices: Any, row: Any, columns: Any) -> Any:
    """The reverse of `gather_columns`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        joined = _transposed(builder, cgutils.unpack_tuple(builder, args[3]))
        for lane, pointer in enumerate(_scattered_rows(context, builder, signature, args)):
            half = range(4) if lane < 4 else range(4, WIDTH)
            builder.store(_shuffle(builder, joined[lane % 4], joined[lane % 4], half), pointer, align=4)

    return types.void(table, indices, types.intp, _COLUMNS), build
