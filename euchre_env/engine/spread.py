"""Writing a bitmask out as a row of zeros and ones, eight numbers to an instruction.

This is most of the work of an observation, and numba compiles the plain loop to scalar code.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_LANES = 8


@intrinsic(prefer_literal=True)
def _spread(typing_context: Any, rows: Any, row: Any, column: Any, mask: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral) or rows.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(rows)(context, builder, arguments[0])
        number = context.get_data_type(rows.dtype)
        for start in range(0, width.literal_value, _LANES):
            lanes = min(_LANES, width.literal_value - start)
            place = [arguments[1], builder.add(arguments[2], arguments[2].type(start))]
            pointer = cgutils.get_item_pointer(context, builder, rows, array, place)
            bits = builder.lshr(arguments[3], arguments[3].type(start))
            numbers = ir.VectorType(number, lanes)
            values = builder.select(
                _lanes_set(builder, bits, lanes), numbers([1] * lanes), numbers([0] * lanes)
            )
            builder.store(values, builder.bitcast(pointer, numbers.as_pointer()), align=1)

    return types.void(rows, types.intp, types.intp, types.int64, width), generate


def _lanes_set(builder: Any, bits: Any, lanes: int) -> Any:
    """A vector of flags: lane `i` is bit `i` of `bits`."""
    word = ir.IntType(32)
    words = ir.VectorType(word, lanes)
    single = builder.insert_element(words(ir.Undefined), builder.trunc(bits, word), word(0))
    copies = builder.shuffle_vector(single, single, words([0] * lanes))
    kept = builder.and_(copies, words([1 << lane for lane in range(lanes)]))
    return builder.icmp_unsigned("!=", kept, words([0] * lanes))


# In a kernel, spread(rows, row, column, mask, width) sets rows[row, column + i] to bit i of mask
# for every i below width, which must be a constant.
spread: Any = _spread
