"""Recycling large arrays once their last user has dropped them."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.spread import CACHE_LINE

_KEPT = 3  # enough for a loop that holds this step's array and the one before


class Buffers:
    """Hands out float32 matrices of one shape, each starting a cache line.

    Fresh memory from the operating system costs more than a step does, so the memory of a matrix
    is used again when nothing refers to it any more: no slice of it, and no tensor made from it.
    """

    def __init__(self, rows: int, columns: int) -> None:
        self._shape = rows, columns
        self._lent: list[tuple[memoryview, weakref.ref[NDArray[np.float32]]]] = []

    def take(self) -> NDArray[np.float32]:
        memory = self._free_memory()
        # As its base is not an array, numpy makes this one the base of every view taken of it.
        owner = np.frombuffer(memory, np.float32)
        self._lent = [*self._lent[1 - _KEPT :], (memory, weakref.ref(owner))]
        return owner.reshape(self._shape)

    def _free_memory(self) -> memoryview:
        for index, (memory, owner) in enumerate(self._lent):
            if owner() is None:
                del self._lent[index]
                return memory
        size = np.dtype(np.float32).itemsize * self._shape[0] * self._shape[1]
        block = np.empty(size + CACHE_LINE, np.uint8)
        start = -block.ctypes.data % CACHE_LINE
        return block[start : start + size].data

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, self._shape
