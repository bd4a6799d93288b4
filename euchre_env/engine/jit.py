"""The `kernel` decorator: numba compilation with a disk cache that cannot go stale.

numba notices edits only in a function's own file, so a caller would keep an old callee or an
old constant. Here each module's cache folder is named after a hash of its source and of every
project module it imports, directly or not. The folders live outside the package, so that a
read-only install works.
"""

import ast
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGES = ("euchre_env", "euchre_agents")


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Kernels release the GIL and check no bounds."""
    # Reassociation lets sums be vectorised; NaN and infinity keep their meaning.
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "reassoc"}}
    compiled = cast(Any, numba.njit)(**options)(function)
    # Otherwise a callee is compiled again for each constant and each narrow field passed to it.
    typed_call = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: typed_call(tuple(map(_widened, args)), kws)
    if folder := _cache_folder(Path(function.__code__.co_filename)):
        config: Any = numba.config
        users_folder, config.CACHE_DIR = config.CACHE_DIR, folder
        try:
            compiled._cache = _LockedCache(function)
        finally:
            config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def _widened(kind: Any) -> Any:
    is_signed = isinstance(kind, numba.types.Integer) and kind.signed
    return numba.types.int64 if is_signed else numba.types.unliteral(kind)


class _LockedCache(FunctionCache):  # type: ignore[misc]
    """Two processes that saved at once could file one signature's code under another's name."""

    def save_overload(self, signature: Any, code: Any) -> None:
        from filelock import FileLock

        # A full disk costs the next process a compilation; it should not stop this one.
        with suppress(OSError), FileLock(Path(self.cache_path, "lock")):
            super().save_overload(signature, code)


@cache
def _cache_folder(source: Path) -> str:
    """Where the kernels of `source` are cached, or "" if they cannot be."""
    root = _cache_root()
    if root is None or not source.is_file():
        return ""
    sources, waiting = set(), [source]
    while waiting:
        path = waiting.pop()
        if path not in sources:
            sources.add(path)
            waiting += _imported_files(path)
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return str(root / f"{source.stem}-{digest.hexdigest()[:16]}")


@cache
def _cache_root() -> Path | None:
    for root in _cache_candidates():
        try:
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
        except OSError:
            continue
        return root
    return None


def _cache_candidates() -> Iterator[Path]:
    # Never the shared temporary folder: numba unpickles what it finds in its cache.
    for variable in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        if os.environ.get(variable):
            yield Path(os.environ[variable]) / "euchre-kernels"
    home = Path(os.path.expanduser("~"))
    if home.is_absolute():
        yield home / ".cache" / "euchre-kernels"


@cache
def _imported_files(source: Path) -> list[Path]:
    """The project files named by the top-level, absolute imports of `source`."""
    modules = []
    for node in ast.parse(source.read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{name.name}" for name in node.names)]
        elif isinstance(node, ast.Import):
            modules += [name.name for name in node.names]
    files = []
    for module in modules:
        package, *parts = module.split(".")
        if package in _PACKAGES and package in sys.modules and parts:
            files.append(Path(sys.modules[package].__path__[0], *parts).with_suffix(".py"))
    return [path for path in files if path.is_file()]
