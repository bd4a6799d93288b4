"""Sets of cards and of actions are integers with one bit a member."""

from typing import Any

from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from euchre_env.engine.jit import kernel


@intrinsic  # type: ignore[untyped-decorator]
def _population_count(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def byte_at(typing_context: Any, record: Any, index: Any) -> Any:
    """For kernels only: one byte of a record, whichever field it is in."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.bitcast(arguments[0], context.get_value_type(types.int8).as_pointer())
        return builder.load(builder.gep(start, [arguments[1]]))

    return types.int8(record, types.intp), generate


@kernel
def count(mask: int) -> int:
    """How many members `mask` has."""
    return _population_count(mask)  # type: ignore[no-any-return]


@kernel
def first(mask: int) -> int:
    """The smallest member of a non-empty `mask`; `mask &= mask - 1` then removes it."""
    return int(trailing_zeros(mask))


@kernel
def nth(mask: int, index: int) -> int:
    """The member of `mask` that has `index` smaller ones."""
    for _ in range(index):
        mask &= mask - 1
    return first(mask)


def members(mask: int) -> list[int]:
    """The members of `mask` in rising order, for Python callers."""
    mask, found = int(mask), []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found
