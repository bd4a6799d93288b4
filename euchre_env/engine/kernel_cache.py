"""Compiled kernels on disk, in files that are neither stale nor damaged when they are used.

A file is named after a hash of all that went into it, so checkouts and installs share what they
have in common. It starts with a checksum, since damaged machine code would crash the interpreter.
The files live outside the package, so that a read-only install works.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.serialize import dumps

from euchre_env.engine.fingerprint import fingerprint

_CHECKSUM_SIZE = hashlib.sha256().digest_size
_NUMBA_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
# Read now: the files may be edited while this process runs.
_COMPILER = [Path(__file__).with_name(name).read_bytes() for name in ("jit.py", "kernel_cache.py")]


def path_of(kernel: Any, part: str, arguments: tuple[Any, ...]) -> Path | None:
    """Where that part of `kernel` is kept for these argument types; None if it cannot be."""
    root, code = _root(), fingerprint(kernel)
    if root is None or code is None:
        return None
    processor = kernel.targetctx.codegen().magic_tuple()
    settings = [getattr(numba.config, name, None) for name in _NUMBA_SETTINGS]
    key = _short_hash((code, arguments, processor, settings))
    module = str(kernel.__module__).rpartition(".")[-1]
    return root / f"{module[:40]}.{kernel.__name__[:60]}-{part}-{key}.nbc"


def read(path: Path | None) -> Any:
    """What was written to `path`, or None if the file is absent or damaged."""
    if path is None:
        return None
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    return pickle.loads(data) if checksum == _checksum(path, data) else None


def write(path: Path | None, value: Any) -> None:
    """Store `value` if that can be done: a full disk only costs the next process a compilation."""
    if path is None:
        return
    data = dumps(value)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(_checksum(path, data) + data)
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()


def _checksum(path: Path, data: bytes) -> bytes:
    """It covers the name too, so that one kernel's file never passes for another's."""
    return hashlib.sha256(os.fsencode(path.name) + data).digest()


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


@cache
def _root() -> Path | None:
    """A folder for each set of tools, so that those of old versions are easy to delete."""
    versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    name = f"numba-{numba.__version__}-{_short_hash((versions, _COMPILER))[:12]}"
    for parent in _cache_folders():
        root = parent / "euchre-kernels" / name
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return root
    return None


def _cache_folders() -> Iterator[Path]:
    # Never the shared temporary folder: what is found in the cache is unpickled and run.
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        if os.environ.get(variable):
            yield Path(os.environ[variable])
    home = Path(os.path.expanduser("~"))
    if home.is_absolute():
        yield home / ".cache"
