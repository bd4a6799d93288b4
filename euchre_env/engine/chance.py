"""Random numbers as pure functions of a key, so results never depend on order or batch size."""

import numpy as np

from euchre_env.engine.jit import kernel


@kernel
def mix(key: int, value: int) -> int:
    """A new non-negative 63-bit key: output number `value` of the SplitMix64 stream `key`."""
    bits = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def below(key: int, limit: int) -> int:
    """The whole number in [0, limit) that a key from `mix` stands for; `limit` < 2**23."""
    return (key >> 23) * limit >> 40


@kernel
def uniform(key: int) -> float:
    """The number in [0, 1) that a key from `mix` stands for."""
    return (key >> 10) / 9007199254740992.0
