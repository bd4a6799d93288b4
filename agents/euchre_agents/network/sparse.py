"""The two products that the built-in network is made of, as vector code for kernels to call.

Few inputs are active and most hidden units are zero, so a layer is a weighted sum of a few rows of
its matrix. numba's own loops would store the running sum after every row; these keep it in
registers. Both take contiguous float32 arrays, and skip any row that the matrix does not have.

    gather(out, matrix, rows, scales, count)       out = sum of scales[k] * matrix[rows[k]]
    scatter(vector, matrix, rows, scales, count)   matrix[rows[k]] += scales[k] * vector

With no scales at all, each is 1.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped, unused-ignore]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_LANES = (64, 32, 8, 1)  # columns at a time, while so many are left; 64 fill eight AVX2 registers
_INDEX = ir.IntType(64)


class _Product:
    """Writes the loops of one call."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder, self.count = builder, arguments[-1]
        self.vector, self.matrix, self.rows, self.scales = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:-1], arguments, strict=False)
        )
        self.height, self.width = cgutils.unpack_tuple(builder, self.matrix.shape)

    def gather(self, column: Any, lanes: Any) -> None:
        builder = self.builder
        total = cgutils.alloca_once_value(builder, lanes(None))
        with self._each_row(column, lanes) as (row, scale):
            self._add(total, builder.fmul(scale, builder.load(row, align=4)))
        builder.store(builder.load(total), self._at(self.vector, column, lanes), align=4)

    def scatter(self, column: Any, lanes: Any) -> None:
        vector = self.builder.load(self._at(self.vector, column, lanes), align=4)
        with self._each_row(column, lanes) as (row, scale):
            self._add(row, self.builder.fmul(scale, vector))

    def in_blocks(self, write: Callable[["_Product", Any, Any], None]) -> None:
        builder, start = self.builder, _INDEX(0)
        for size in _LANES:
            end = builder.and_(self.width, _INDEX(-size))
            with cgutils.for_range_slice(builder, start, end, _INDEX(size)) as (column, _):
                write(self, column, ir.VectorType(ir.FloatType(), size))
            start = end

    @contextmanager
    def _each_row(self, column: Any, lanes: Any) -> Iterator[tuple[Any, Any]]:
        """Loop over the rows: the address of each one's block, and its scale in every lane."""
        builder = self.builder
        has_scales = builder.icmp_signed(">", self.scales.nitems, _INDEX(0))
        unit = cgutils.alloca_once_value(builder, ir.FloatType()(1))
        with cgutils.for_range(builder, self.count) as loop:
            row = builder.zext(builder.load(builder.gep(self.rows.data, [loop.index])), _INDEX)
            scale = builder.gep(self.scales.data, [loop.index])
            scale = builder.load(builder.select(has_scales, scale, unit))
            with builder.if_then(builder.icmp_unsigned("<", row, self.height), likely=True):
                start = builder.add(builder.mul(row, self.width), column)
                one = builder.insert_element(lanes(None), scale, _INDEX(0))
                first_lane = ir.VectorType(ir.IntType(32), lanes.count)(None)
                yield (
                    self._at(self.matrix, start, lanes),
                    builder.shuffle_vector(one, one, first_lane),
                )

    def _at(self, array: Any, offset: Any, lanes: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(array.data, [offset]), lanes.as_pointer())

    def _add(self, address: Any, value: Any) -> None:
        builder = self.builder
        builder.store(builder.fadd(builder.load(address, align=4), value), address, align=4)


def _for_kernels(write: Callable[[_Product, Any, Any], None]) -> Any:
    def typed(context: Any, vector: Any, matrix: Any, rows: Any, scales: Any, count: Any) -> Any:
        arrays, numbers = (vector, matrix, rows, scales), (vector, matrix, scales)
        if any(array.layout != "C" for array in arrays):
            return None
        if any(array.dtype != types.float32 for array in numbers):
            return None
        return types.void(*arrays, types.int64), lambda *call: _Product(*call).in_blocks(write)

    return intrinsic(typed)


gather, scatter = _for_kernels(_Product.gather), _for_kernels(_Product.scatter)
