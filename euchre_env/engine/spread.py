"""Vector and streaming stores for observations: numba compiles a loop over bits to scalar code."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD = ir.IntType(32)
CACHE_LINE = 64
_PIECE = 32  # bytes in one vector store


def _spread(typing_context: Any, rows: Any, row: Any, column: Any, mask: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral) or rows.layout != "C":
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(rows)(context, builder, arguments[0])
        number = context.get_data_type(rows.dtype)
        for start in range(0, width.literal_value, _WORD.width):
            lanes = min(_WORD.width, width.literal_value - start)
            place = [arguments[1], builder.add(arguments[2], arguments[2].type(start))]
            pointer = cgutils.get_item_pointer(context, builder, rows, array, place)
            bits = builder.trunc(builder.lshr(arguments[3], arguments[3].type(start)), _WORD)
            numbers = ir.VectorType(number, lanes)
            values = builder.select(
                _lanes_set(builder, bits, lanes), numbers([1] * lanes), numbers([0] * lanes)
            )
            builder.store(values, builder.bitcast(pointer, numbers.as_pointer()), align=1)

    return types.void(rows, types.intp, types.intp, types.int64, width), generate


def _lanes_set(builder: Any, bits: Any, lanes: int) -> Any:
    """A vector of flags: lane `i` is bit `i` of `bits`."""
    if lanes == _WORD.width:
        return builder.bitcast(bits, ir.VectorType(ir.IntType(1), lanes))
    words = ir.VectorType(_WORD, lanes)
    single = builder.insert_element(words(ir.Undefined), bits, _WORD(0))
    copies = builder.shuffle_vector(single, single, words([0] * lanes))
    wanted = words([1 << lane for lane in range(lanes)])
    return builder.icmp_unsigned("==", builder.and_(copies, wanted), wanted)


def _stream(typing_context: Any, source: Any, rows: Any, row: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral):
        return None
    size = width.literal_value * rows.dtype.bitwidth // 8
    assert size % CACHE_LINE == 0, "a streamed row must fill whole cache lines"

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pieces = ir.VectorType(_WORD, _PIECE // 4).as_pointer()
        origin = builder.bitcast(
            context.make_array(source)(context, builder, arguments[0]).data, pieces
        )
        array = context.make_array(rows)(context, builder, arguments[1])
        offset = builder.mul(arguments[2], builder.extract_value(array.strides, 0))
        target = cgutils.pointer_add(builder, array.data, offset, pieces)
        for index in range(size // _PIECE):
            piece = builder.load(builder.gep(origin, [_WORD(index)]), align=4)
            store = builder.store(piece, builder.gep(target, [_WORD(index)]), align=_PIECE)
            store.set_metadata("nontemporal", builder.module.add_metadata([_WORD(1)]))

    return types.void(source, rows, types.intp, width), generate


def _finish_streams(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.fence("seq_cst")

    return types.void(), generate


# For kernels only, and with a constant `width`.
# spread(rows, row, column, mask, width) sets rows[row, column + i] to bit i of mask, i < width.
spread: Any = intrinsic(prefer_literal=True)(_spread)
# stream(source, rows, row, width) copies `source` to rows[row], which must start a cache line. It
# goes straight to memory, which halves the traffic. finish_streams() shows it to other threads.
stream: Any = intrinsic(prefer_literal=True)(_stream)
finish_streams: Any = intrinsic(_finish_streams)
