"""Making code that draws from the shared random generators repeatable."""

import random
import sys
from typing import Any

import numpy as np


class RandomStream:
    """Inside `with stream:`, `random`, `numpy.random` and torch on the CPU follow `key`.

    Each block goes on from where the last one ended, and the program's own draws outside are not
    disturbed. The generators belong to the whole process, so threads must take turns.
    """

    def __init__(self, *key: int) -> None:
        self._set_aside: list[Any] = []  # our states outside the block, and the program's within it
        self.restart(*key)

    def restart(self, *key: int) -> None:
        """Begin again from `key`, at the next block. This is quicker than making a new stream."""
        self._seed = repr(tuple(map(int, key)))

    def __enter__(self) -> None:
        self._swap()
        if self._seed:
            random.seed(self._seed)
            np.random.seed(number := random.getrandbits(32))
            if torch := sys.modules.get("torch"):  # code that has not imported it does not use it
                torch.default_generator.manual_seed(number)
            self._seed = ""

    def __exit__(self, *error: object) -> None:
        self._swap()

    def _swap(self) -> None:
        torch, states = sys.modules.get("torch"), self._set_aside
        numpy: Any = np.random  # whose stubs lack these two functions
        self._set_aside = [
            random.getstate(),
            numpy.get_bit_generator(),  # a hundred times as quick as copying its state
            torch and torch.get_rng_state(),
        ]
        numpy.set_bit_generator(states[1] if states else np.random.MT19937(0))
        if states:
            random.setstate(states[0])
            if torch and states[2] is not None:
                torch.set_rng_state(states[2])


def next_draws() -> list[float]:
    """A draw from each generator. Two equal streams give equal ones, unless one was drawn from."""
    torch = sys.modules.get("torch")
    return [random.random(), np.random.random(), torch.rand(1).item() if torch else 0]
