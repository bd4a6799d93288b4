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
        self._key = tuple(map(int, key))
        self._states: list[Any] | None = None  # of the generators that are not in use

    def __enter__(self) -> None:
        if not self._swap():
            random.seed(repr(self._key))
            np.random.seed(number := random.getrandbits(32))
            if torch := sys.modules.get("torch"):
                torch.default_generator.manual_seed(number)

    def __exit__(self, *error: object) -> None:
        self._swap()

    def _swap(self) -> bool:
        generators: list[tuple[Any, Any]] = [
            (random.getstate, random.setstate),
            (np.random.get_state, np.random.set_state),
        ]
        if torch := sys.modules.get("torch"):  # code that has not imported it does not need it
            generators.append((torch.get_rng_state, torch.set_rng_state))
        states, self._states = self._states, [get() for get, _ in generators]
        for (_, put), state in zip(generators, states or (), strict=False):
            put(state)
        return states is not None


def next_draws() -> list[float]:
    """A draw from each generator. Two equal streams give equal ones, unless one was drawn from."""
    torch = sys.modules.get("torch")
    return [random.random(), np.random.random(), torch.rand(1).item() if torch else 0]
