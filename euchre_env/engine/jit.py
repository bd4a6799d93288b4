"""The `kernel` decorator: numba compilation that is done once, and kept on disk.

`kernel_compiler` compiles faster, but through private parts of numba. So it is used only on the
versions that it is tested on, and any other gets plain `njit` with numba's own cache.
"""

import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from euchre_env import kernel_cache
from euchre_env.errors import EuchreError

Function = TypeVar("Function", bound=Callable[..., Any])

HAS_FAST_COMPILER = numba.__version__ in ("0.68.0", "0.68.1")

# Reassociation lets sums be vectorised; NaN and infinity keep their meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "reassoc"}}
_OUR_PACKAGES = ("euchre_env", "euchre_agents")
_config: Any = numba.config

if _config.DISABLE_JIT:
    raise EuchreError(
        "NUMBA_DISABLE_JIT is set, but parts of the engine exist only as machine code. Unset it. "
        "To debug a kernel, print from it, or set NUMBA_BOUNDSCHECK=1."
    )


def kernel(function: Function) -> Function:
    """Compile `function` on first use. Kernels release the GIL and check no bounds."""
    return cast(Function, _dispatcher(function, **_OPTIONS))


def inlined_kernel(function: Function) -> Function:
    """A kernel whose code is copied into its callers, which then count no references to arrays."""
    return cast(Function, _dispatcher(function, **_OPTIONS, forceinline=True))


@cache
def specialised(function: Any, *arrays: tuple[Any, int]) -> Any:
    """A kernel that trusts its arguments to be contiguous arrays, each of this dtype and ndim."""
    types = (numba.types.Array(numba.from_dtype(dtype), ndim, "C") for dtype, ndim in arrays)
    return function.compile(tuple(types))


def _dispatcher(function: Any, **options: Any) -> Any:
    if HAS_FAST_COMPILER:
        from euchre_env.kernel_compiler import Kernel

        return Kernel(function, targetoptions={"nopython": True, **options})
    folder = _plain_cache(str(function.__module__).partition(".")[0])
    # numba reads this setting as it decorates, so a user's own functions are not affected.
    usual, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
    try:
        return numba.njit(function, nogil=True, cache=folder is not None, **options)
    finally:
        _config.CACHE_DIR = usual


@cache
def _plain_cache(package: str) -> Path | None:
    """A folder for this version of the package's sources, and of the game's.

    numba notices an edit only in a kernel's own file, so a caller would keep its old callee.
    A user's kernel may depend on anything, and is not cached.
    """
    if package not in _OUR_PACKAGES:
        return None
    roots = [Path(sys.modules[name].__path__[0]) for name in ("euchre_env", package)]
    return kernel_cache.folder_for(path for root in roots for path in sorted(root.rglob("*.py")))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs that one of our kernels was not in the cache, so that a command can explain the wait."""

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if str(function.__module__).startswith(_OUR_PACKAGES):
            logging.getLogger(__name__).info("Compiling %s", function.__name__)

    def on_end(self, ended: Any) -> None:
        pass


if not HAS_FAST_COMPILER:
    event.register("numba:compile", _Announcer())
