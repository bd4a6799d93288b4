"""Checking the arguments that the environments share."""

import reprlib
import secrets
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_env.errors import DealError, EuchreError, nearest_hint


def checked_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    choice = value.strip().lower() if isinstance(value, str) else None
    if choice is None or choice not in choices:
        raise EuchreError(f"Unknown {name} {reprlib.repr(value)}. {nearest_hint(value, choices)}")
    return choice


def is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def checked_count(name: str, value: Any, most: int | None = None, least: int = 1) -> int:
    if not is_whole(value) or value < least or (most is not None and value > most):
        limits = f", {least} or more" if most is None else f" from {least} to {most:,}"
        raise EuchreError(f"{name} must be a whole number{limits}, not {reprlib.repr(value)}.")
    return int(value)


def checked_seed(seed: int | None) -> int:
    """`seed` as the 63-bit number that kernels take; None draws a fresh one."""
    if seed is None:
        return secrets.randbits(63)
    if not is_whole(seed) or seed < 0:
        raise DealError(f"A seed is a whole number, 0 or more, not {seed!r}.")
    return int(seed) % 2**63


def checked_ints(
    name: str, values: Any, length: int | None, error: type[EuchreError]
) -> NDArray[np.int64]:
    """`values` as the flat, writable int64 array that kernels take."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as cause:
        raise error(f"{name} must be a flat array of whole numbers: {cause}") from None
    if array.ndim != 1 or (length is not None and len(array) != length):
        wanted = "be a flat array" if length is None else f"have shape ({length},), one a table"
        raise error(f"{name} must {wanted}, but their shape is {array.shape}.")
    if array.dtype.kind not in "iu" and len(array):
        raise error(f"{name} must be whole numbers of at most 64 bits, not {array.dtype.name}.")
    if array.dtype == np.int64 and array.flags.carray:
        return array
    return array.astype(np.int64)
