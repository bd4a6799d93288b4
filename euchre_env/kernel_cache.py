"""Where compiled kernels are kept: outside the package, so that a read-only install works."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import llvmlite
import numba
import numpy as np

from euchre_env.files import check_writable, write_atomically

_CHECKSUM_SIZE = hashlib.sha256().digest_size
_NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


def folder_for(sources: Iterable[Path]) -> Path | None:
    """A folder for what these files compile with these tools; None if none can be written."""
    versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    contents = [hashlib.sha256(path.read_bytes()).digest() for path in sources]
    name = f"numba-{numba.__version__}-{key_of(versions, contents)[:12]}"
    for parent in _cache_folders():
        folder = parent / "euchre-kernels" / name
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            check_writable(folder)
            return folder
    return None


def read(path: Path) -> bytes | None:
    """What was written to `path`, or None if the file is absent or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    return data if checksum == _checksum(path, data) else None


def write(path: Path, data: bytes) -> None:
    """Store `data` if that can be done: a full disk only costs the next process a compilation."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)  # the cache may be deleted at any time
        write_atomically(path, _checksum(path, data) + data, sync=False)


def key_of(*parts: object) -> str:
    """A short hash of `parts`, and of those settings of numba that change what it compiles."""
    settings = [getattr(numba.config, name, None) for name in _NUMBA_SETTINGS]
    return hashlib.sha256(repr((parts, settings)).encode()).hexdigest()[:24]


def _checksum(path: Path, data: bytes) -> bytes:
    """Damaged machine code would crash the interpreter, and so would another kernel's file."""
    return hashlib.sha256(os.fsencode(path.name) + data).digest()


def _cache_folders() -> Iterator[Path]:
    # Never the shared temporary folder: what is found in the cache is unpickled and run.
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        if os.environ.get(variable):
            yield Path(os.environ[variable]).absolute()
    home = Path(os.path.expanduser("~"))
    if home.is_absolute():
        yield home / ".cache"
