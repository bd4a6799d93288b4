"""Keeping what users' code prints out of a command's own output."""

import atexit
import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress

_STDOUT, _STDERR = 1, 2


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Send to standard error all that Python, C code or a child prints. For commands only."""
    _flush()
    kept = None
    with suppress(OSError):  # a stream that was closed when the program started
        kept = os.dup(_STDOUT)
        os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _flush()
        if kept is not None:
            os.dup2(kept, _STDOUT)
            os.close(kept)
        # Exit handlers run last in, first out, so this comes before any that the user added.
        atexit.unregister(_divert)
        atexit.register(_divert)


def _divert() -> None:
    _flush()
    with suppress(OSError):
        os.dup2(_STDERR, _STDOUT)


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        with suppress(OSError, ValueError):
            stream.flush()
    with suppress(OSError):
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)  # C's own buffers
