"""Noticing the files that a user's code reads, since a run keeps no copy of them."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from euchre_agents.support.user_code.blame import LIBRARIES, OUR_FOLDERS

_NOT_DATA = (*LIBRARIES, *OUR_FOLDERS, sys.prefix, site.getusersitepackages(), "/proc", "/sys")
_found = ContextVar[set[str] | None]("found", default=None)


@contextmanager
def files_read() -> Iterator[set[str]]:
    """The files that Python opens for reading in this block, apart from libraries' own."""
    _listen()
    found: set[str] = set()
    token = _found.set(found)
    try:
        yield found
    finally:
        _found.reset(token)


@cache
def _listen() -> None:
    def note(event: str, arguments: Any) -> None:
        if event == "open" and (found := _found.get()) is not None:
            path, mode, _ = arguments
            if mode and "r" in mode and not isinstance(path, int) and os.path.isfile(path):
                path = os.path.abspath(os.fsdecode(path))
                found |= set() if path.startswith(_NOT_DATA) else {path}

    sys.addaudithook(note)  # for good: Python has no way to remove one
