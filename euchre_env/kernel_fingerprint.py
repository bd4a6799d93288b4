"""A hash of all that decides a kernel's machine code.

numba copies into a kernel the constants and the other kernels that it names, wherever they are
defined. So this follows those names. It ignores paths, times, comments and the rest of the module.
"""

import dis
import hashlib
import sys
from collections.abc import Iterator
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core.dispatcher import Dispatcher
from numba.extending import _Intrinsic

_LIBRARIES = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}  # known by their versions
_PLAIN = (type(None), type(...), int, float, complex, str, bytes, np.generic, np.dtype, ir.Type)
_AUTOMATIC = ("__dict__", "__weakref__", "__annotations__", "__doc__", "__firstlineno__")
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]

_known: dict[Any, str | None] = {}


class _Unknowable(Exception):
    """Something whose effect on a kernel's code cannot be told from its value."""


def fingerprint(kernel: Any) -> str | None:
    """The hash, or None for a kernel that must be compiled afresh in every process."""
    if kernel not in _known:
        _known[kernel] = None  # which is what a kernel that calls itself will find
        try:
            parts = _function(kernel.py_func), _value(kernel.targetoptions), repr(kernel.locals)
        except (_Unknowable, RecursionError):
            return None
        _known[kernel] = hashlib.sha256(repr(parts).encode()).hexdigest()
    return _known[kernel]


def _function(function: Any, in_compiler: bool = False) -> Any:
    names = sorted({name for code in _codes(function.__code__) for name in code.co_names})
    # `names` has the attributes too, and a field may share its name with anything in the module.
    loaded = sorted(_loaded_globals(function.__code__) & function.__globals__.keys())
    named = {name: function.__globals__[name] for name in loaded}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    used = function.__code__, function.__defaults__, named, cells
    return function.__module__, function.__qualname__, _value(used, names, in_compiler)


def _loaded_globals(function: CodeType) -> set[str]:
    """Read from the bytes, since `dis.get_instructions` would slow every start."""
    found, argument = set(), 0
    for code in _codes(function):
        for operation, byte in zip(code.co_code[::2], code.co_code[1::2], strict=True):
            if operation == _LOAD_GLOBAL:
                found.add(code.co_names[(argument | byte) >> 1])  # the low bit is a flag
            argument = (argument | byte) << 8 if operation == dis.EXTENDED_ARG else 0
    return found


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _value(value: Any, names: Any = (), in_compiler: bool = False) -> Any:
    """`value` as nested plain data. `names` are the attributes that may be read from a module.

    `in_compiler` says that it belongs to an intrinsic, which may use any function or class.
    """

    def each(parts: Any) -> list[Any]:
        return [_value(part, names, in_compiler) for part in parts]

    match value:
        case _ if isinstance(value, _PLAIN):
            return type(value).__name__, repr(value)
        case tuple() | list():
            return getattr(value, "_fields", None), each(value)
        case set() | frozenset():
            return sorted(map(repr, each(value)))
        case dict():
            return each(value.items())
        case np.ndarray():
            return repr(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
        case CodeType():
            code = value.co_code, value.co_exceptiontable, value.co_argcount, value.co_names
            return code, each(value.co_consts)
        case Dispatcher() if known := fingerprint(value):
            return known
        case _Intrinsic() if not _is_from_library(value._defn):
            return _function(value._defn, in_compiler=True)
        case _ if _is_from_library(value):
            return getattr(value, "__module__", None), value.__name__
        case ModuleType():
            return each((name, getattr(value, name)) for name in names if hasattr(value, name))
        case type() if issubclass(value, tuple) and hasattr(value, "_fields"):
            return value.__module__, value.__qualname__, value._fields
        case EnumMeta():
            return repr(dict(value.__members__))
        case type() if in_compiler:
            members = {name: part for name, part in vars(value).items() if name not in _AUTOMATIC}
            return each([value.__bases__, members])
        case FunctionType() if in_compiler:
            return _function(value, in_compiler)
    raise _Unknowable


def _is_from_library(value: Any) -> bool:
    """Whether this is a module, class or function of numpy, numba or Python itself."""
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] in _LIBRARIES
    home = getattr(value, "__module__", None) or ""
    return callable(value) and hasattr(value, "__name__") and home.partition(".")[0] in _LIBRARIES
