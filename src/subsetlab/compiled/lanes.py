"""A 64-byte vector type for numba kernels.

numba cannot keep a block of an array in registers, as it must assume that any store changes it.
A ``Lanes`` value is such a block: 16 float32 or 8 float64. LLVM splits it on narrower processors.
Nothing here checks bounds, so kernels pad their rows with ``padded``.

Every operation rounds in the same way on every processor. numba's ``fastmath`` does not: it lets the width of
the vector registers set the order of a sum, and it fuses a product with a sum only where the processor can.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from subsetlab.compiled.cache import kernel


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 512 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


@kernel
def padded(count: int, multiple: int) -> int:
    """Round ``count`` up to a multiple."""
    return (count + multiple - 1) // multiple * multiple


@kernel
def aligned(rows: int, width: int, dtype: Any) -> np.ndarray:
    """An uninitialised matrix that starts on a cache line: lanes that straddle two load at half speed."""
    memory = np.empty(rows * width + 16, dtype)
    skip = (64 - np.intp(memory.ctypes.data) % 64) % 64 // memory.itemsize
    return memory[skip : skip + rows * width].reshape(rows, width)


def _item(context: Any, builder: Any, array_type: Any, array: Any, indices: list) -> Any:
    structure = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, structure, indices)


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type = signature.args[0]
    indices = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    item = _item(context, builder, array_type, arguments[0], indices)
    return builder.bitcast(item, context.get_value_type(Lanes(array_type.dtype)).as_pointer())


def _integers(values: Iterable[int]) -> Any:
    numbers = list(values)
    return ir.VectorType(ir.IntType(32), len(numbers))(numbers)


def _repeat(builder: Any, value: Any, count: int) -> Any:
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    filled = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(filled, empty, _integers([0] * count))


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """The lanes that start at ``array[row, column]`` of a C-ordered matrix."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=4)

    return (Lanes(array.dtype)(array, row, column), generate) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Write lanes from ``array[row, column]`` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _pointer(context, builder, signature, arguments), align=4)

    return (types.void(array, row, column, value), generate) if array.layout == "C" else None


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One float in every lane."""
    lanes = Lanes(value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _repeat(builder, arguments[0], lanes.count)

    return lanes(value), generate


@intrinsic
def gather(_: Any, array: Any, row: Any, columns: Any, start: Any) -> Any:
    """``array[row, columns[start:]]``, as far as the lanes go.

    It loads cell by cell, since many processors have no gathering instruction, or a slow one.
    """
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        line = context.cast(builder, arguments[1], row, types.intp)
        first = context.cast(builder, arguments[3], start, types.intp)
        result = context.get_value_type(lanes)(ir.Undefined)
        for lane in range(lanes.count):
            place = builder.add(first, first.type(lane))
            column = builder.load(_item(context, builder, columns, arguments[2], [place]))
            column = context.cast(builder, column, columns.dtype, types.intp)
            cell = builder.load(_item(context, builder, array, arguments[0], [line, column]))
            result = builder.insert_element(result, cell, ir.IntType(32)(lane))
        return result

    return lanes(array, row, columns, start), generate


@intrinsic
def head(_: Any, value: Any, count: Any, rest: Any) -> Any:
    """The first ``count`` lanes of ``value``, and the others of ``rest``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        limit = _repeat(builder, context.cast(builder, arguments[1], count, types.int32), value.count)
        inside = builder.icmp_signed("<", _integers(range(value.count)), limit)
        return builder.select(inside, arguments[0], arguments[2])

    return value(value, count, rest), generate


@intrinsic
def where_at_most(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``np.where(left <= right, then, otherwise)``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<=", *arguments[:2]), *arguments[2:])

    return then(left, right, then, otherwise), generate


def _llvm_call(name: str, result: Any, *operands: Lanes) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(context.get_value_type(result), [argument.type for argument in arguments])
        full_name = f"llvm.{name}.v{operands[0].count}f{operands[0].dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, kind, full_name)
        return builder.call(function, arguments, fastmath=("nnan", "nsz"))

    return result(*operands), generate


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """``left * right + addend``, rounded once. A processor without this instruction does it slowly, but alike."""
    return _llvm_call("fma", left, left, right, addend)


@intrinsic
def square_root(_: Any, value: Any) -> Any:
    """The square root of each lane."""
    return _llvm_call("sqrt", value, value)


@intrinsic
def smallest(_: Any, value: Any) -> Any:
    """The smallest lane; none may be NaN."""
    return _llvm_call("vector.reduce.fmin", value.dtype, value)


@intrinsic
def largest(_: Any, value: Any) -> Any:
    """The largest lane; none may be NaN."""
    return _llvm_call("vector.reduce.fmax", value.dtype, value)


@intrinsic
def lane_sum(_: Any, value: Any) -> Any:
    """The sum of the lanes, in a fixed order: the upper half is added to the lower until one lane is left."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        while (count := sums.type.count) > 1:
            lower = builder.shuffle_vector(sums, sums, _integers(range(count // 2)))
            upper = builder.shuffle_vector(sums, sums, _integers(range(count // 2, count)))
            sums = builder.fadd(lower, upper)
        return builder.extract_element(sums, ir.IntType(32)(0))

    return value.dtype(value), generate


def _define(function: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments)

        return left(left, right), generate

    @overload(function)
    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 (must match the lambda)
        return (lambda left, right: apply(left, right)) if isinstance(left, Lanes) and left == right else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
