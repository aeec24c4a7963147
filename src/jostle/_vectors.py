"""Short vectors of floats for kernels, for the hottest loops, whose scattered reads LLVM will not vectorise.

A vector takes + - * / and < with another of its kind, lane by lane; < gives a mask, which takes & and |. LLVM maps
them to whatever the processor has. Indices are checked only under NUMBA_BOUNDSCHECK, like any other.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, config, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from jostle._jit import inline

intrinsic: Any = extending.intrinsic  # callers pass no typing context, whatever the signatures below say

WIDTH = 8  # lanes of single precision
type Lanes = Any  # a Vector of WIDTH float32
type Block = tuple[Lanes, Lanes, Lanes, Lanes]

_LANE_TYPES = {types.float32: ir.FloatType(), types.float64: ir.DoubleType(), types.boolean: ir.IntType(1)}
_BITS = 256
_INDEX = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, lane: Any, count: int) -> None:
        self.lane, self.count = lane, count
        super().__init__(f"Vector({lane}, {count})")

    @property
    def llvm(self) -> Any:
        return ir.VectorType(_LANE_TYPES[self.lane], self.count)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _full(lane: Any) -> Vector:
    return Vector(lane, _BITS // lane.bitwidth)


_LANES = _full(types.float32)
_BLOCK = types.UniTuple(_LANES, 4)


def _define(operation: Any, build: Any) -> None:
    class Typing(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            if isinstance(args[0], Vector) and args[0] == args[1]:
                return signature(Vector(types.boolean, args[0].count) if operation is operator.lt else args[0], *args)
            return None

    infer_global(operation)(Typing)
    lower_builtin(operation, Vector, Vector)(lambda context, builder, _, args: build(builder, *args))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b))


def _shuffled(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes)))


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any, pointee: Any) -> Any:
    """The address of an element of a contiguous array, counted as if it were flat."""
    view = context.make_array(array_type)(context, builder, array)
    if config.BOUNDSCHECK:
        span = context.get_abi_sizeof(getattr(pointee, "element", pointee)) * getattr(pointee, "count", 1)
        for offset in (0, span * 8 // array_type.dtype.bitwidth - 1):
            cgutils.do_boundscheck(context, builder, builder.add(index, index.type(offset)), view.nitems)
    return builder.bitcast(builder.gep(view.data, [index]), pointee.as_pointer())


def _splatter(vector: Vector, value: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        first = builder.insert_element(vector.llvm(None), args[0], _INDEX(0))
        return _shuffled(builder, first, first, [0] * vector.count)

    return vector(value), build


def _loader(array: Any, stride: int) -> Any:
    vector = _full(array.dtype)

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        index = builder.mul(args[1], args[1].type(stride))
        return builder.load(_pointer(context, builder, array, args[0], index, vector.llvm), align=4)

    return vector(array, types.int64), build


def _storer(array: Any, vector: Vector, stride: int) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        index = builder.mul(args[1], args[1].type(stride))
        builder.store(args[2], _pointer(context, builder, array, args[0], index, vector.llvm), align=4)

    return types.void(array, types.int64, vector), build


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """A vector with `value` in every lane."""
    return _splatter(_full(value), value)


@intrinsic
def singles(typing: Any, value: Any) -> Any:
    """`splat` in single precision."""
    return _splatter(_LANES, types.float32)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    return _loader(array, 1)


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    return _storer(array, vector, 1)


@intrinsic
def load_row(typing: Any, table: Any, row: Any) -> Any:
    """`table.reshape(-1, WIDTH)[row]`."""
    return _loader(table, WIDTH)


@intrinsic
def store_row(typing: Any, table: Any, row: Any, vector: Any) -> Any:
    return _storer(table, vector, WIDTH)


@intrinsic
def load_triples(typing: Any, array: Any, row: Any) -> Any:
    """The three columns of an (n, 3) array, from `row` on."""
    vector = _full(array.dtype)

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        wide = ir.VectorType(vector.llvm.element, 3 * vector.count)
        rows = builder.load(
            _pointer(context, builder, array, args[0], builder.mul(args[1], args[1].type(3)), wide), align=4
        )
        columns = [_shuffled(builder, rows, rows, range(column, wide.count, 3)) for column in range(3)]
        return context.make_tuple(builder, call.return_type, columns)

    return types.UniTuple(vector, 3)(array, types.int64), build


def _named_pointers(context: Any, builder: Any, call: Any, args: Any, first: Any, stride: int, pointee: Any) -> Any:
    """Addresses in args[0], at `stride` times each of the eight 32-bit numbers of args[1] from `first` on."""
    pointers = []
    for lane in range(WIDTH):
        name = _pointer(context, builder, call.args[1], args[1], builder.add(first, first.type(lane)), _INDEX)
        offset = builder.mul(builder.zext(builder.load(name), first.type), first.type(stride))
        pointers.append(_pointer(context, builder, call.args[0], args[0], offset, pointee))
    return pointers


def _point_pointers(context: Any, builder: Any, call: Any, args: Any) -> Any:
    return _named_pointers(context, builder, call, args, args[2], 2, ir.DoubleType())  # a point is one 64-bit word


def _quad_pointers(context: Any, builder: Any, call: Any, args: Any) -> Any:
    first = builder.mul(args[2], args[2].type(WIDTH))
    return _named_pointers(context, builder, call, args, first, 1, ir.VectorType(ir.FloatType(), 4))


_WORDS, _SINGLES = ir.VectorType(ir.DoubleType(), 8), ir.VectorType(ir.FloatType(), 16)


@intrinsic
def gather_points(typing: Any, points: Any, rows: Any, index: Any) -> Any:
    """The x and y of the single-precision points named by the eight 32-bit `rows` from `index` on."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        words = _WORDS(None)
        for lane, pointer in enumerate(_point_pointers(context, builder, call, args)):
            words = builder.insert_element(words, builder.load(pointer, align=4), _INDEX(lane))
        both = builder.bitcast(words, _SINGLES)
        return context.make_tuple(
            builder, call.return_type, [_shuffled(builder, both, both, range(a, 16, 2)) for a in (0, 1)]
        )

    return types.UniTuple(_full(types.float32), 2)(points, rows, types.int64), build


@intrinsic
def scatter_points(typing: Any, points: Any, rows: Any, index: Any, x: Any, y: Any) -> Any:
    """The reverse of `gather_points`."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> None:
        words = builder.bitcast(_shuffled(builder, args[3], args[4], [k // 2 + k % 2 * 8 for k in range(16)]), _WORDS)
        for lane, pointer in enumerate(_point_pointers(context, builder, call, args)):
            builder.store(builder.extract_element(words, _INDEX(lane)), pointer, align=4)

    return types.void(points, rows, types.int64, x, y), build


@intrinsic
def gather_quads(typing: Any, table: Any, offsets: Any, row: Any) -> Any:
    """The four floats at each of the eight uint32 `offsets[row]` of a table. Part k holds those of k and k + 4."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        quads = [builder.load(pointer, align=4) for pointer in _quad_pointers(context, builder, call, args)]
        parts = [_shuffled(builder, quads[k], quads[k + 4], range(WIDTH)) for k in range(4)]
        return context.make_tuple(builder, _BLOCK, parts)

    return _BLOCK(table, offsets, types.int64), build


@intrinsic
def scatter_quads(typing: Any, table: Any, offsets: Any, row: Any, block: Any) -> Any:
    """The reverse of `gather_quads`."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> None:
        parts = cgutils.unpack_tuple(builder, args[3])
        for k, pointer in enumerate(_quad_pointers(context, builder, call, args)):
            half = range(4) if k < 4 else range(4, WIDTH)
            builder.store(_shuffled(builder, parts[k % 4], parts[k % 4], half), pointer, align=4)

    return types.void(table, offsets, types.int64, _BLOCK), build


@intrinsic
def transposed(typing: Any, block: Any) -> Any:
    """Rearrange what `gather_quads` gives so that part k holds float k of all eight, or the other way round."""

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        a, b, c, d = cgutils.unpack_tuple(builder, args[0])
        low, high = (0, 8, 1, 9, 4, 12, 5, 13), (2, 10, 3, 11, 6, 14, 7, 15)
        front, back = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)
        woven = [(_shuffled(builder, a, b, way), _shuffled(builder, c, d, way)) for way in (low, high)]
        turned = [_shuffled(builder, *both, way) for both in woven for way in (front, back)]
        return context.make_tuple(builder, _BLOCK, turned)

    return _BLOCK(_BLOCK), build


@intrinsic
def unpacked(typing: Any, lanes: Any) -> Any:
    """A vector's numbers, as a tuple."""
    numbers = types.UniTuple(lanes.lane, lanes.count)

    def build(context: Any, builder: Any, call: Any, args: Any) -> Any:
        values = [builder.extract_element(args[0], _INDEX(lane)) for lane in range(lanes.count)]
        return context.make_tuple(builder, numbers, values)

    return numbers(lanes), build


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        name, kind = f"llvm.sqrt.v{vector.count}f{vector.lane.bitwidth}", ir.FunctionType(vector.llvm, [vector.llvm])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return vector(vector), build


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return chosen(mask, chosen, otherwise), lambda context, builder, _, args: builder.select(*args)


@intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    """`b` where either is NaN, as in `smaller`."""
    return a(a, b), lambda context, builder, _, args: builder.select(builder.fcmp_ordered(">", *args), *args)


@intrinsic
def smaller(typing: Any, a: Any, b: Any) -> Any:
    return a(a, b), lambda context, builder, _, args: builder.select(builder.fcmp_ordered("<", *args), *args)


@inline
def magnitude(vector: Any) -> Any:
    """Of doubles."""
    return larger(vector, splat(0.0) - vector)


@intrinsic
def bits(typing: Any, mask: Any) -> Any:
    """A mask as a whole number, with lane 0 as its lowest bit."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), build
