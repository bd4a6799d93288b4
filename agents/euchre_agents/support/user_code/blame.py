"""Saying whose code failed, and on which line."""

import importlib
import inspect
import os
import sysconfig
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

import euchre_env
from euchre_agents.support.user_code.isolation import take_back_names
from euchre_env.errors import EuchreError

OUR_FOLDERS = (str(Path(__file__).parents[2]), os.path.dirname(euchre_env.__file__))
_MACHINERY = (*(folder + os.sep for folder in OUR_FOLDERS), importlib.__file__, "<frozen")
LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_LINES_SHOWN = 4


class UserCodeError(EuchreError):
    """A user's code could not be loaded, or it raised."""


class blamed:
    """`with blamed("The reward mine.py:tricks"):` turns what is raised into a `UserCodeError`.

    Exceptions of the kinds in `passing` go on as they are.
    """

    def __init__(self, who: str, passing: tuple[type[Exception], ...] = ()) -> None:
        self.who = who
        self.passing: tuple[type[Exception], ...] = (UserCodeError, MemoryError, *passing)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        take_back_names()
        if isinstance(error, Exception | SystemExit) and not isinstance(error, self.passing):
            raise UserCodeError(f"{self.who} raised {describe_exception(error)}") from error


def describe_exception(error: BaseException) -> str:
    """The error, and the innermost lines of the user's code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_MACHINERY)]
    # A library's lines would crowd out the user's, unless the user's code is itself installed.
    own = [frame for frame in theirs if not frame.filename.startswith(LIBRARIES)] or theirs
    places = [f"\n  {f.filename}, line {f.lineno}: {f.line}" for f in own[-_LINES_SHOWN:]]
    return f"{type(error).__name__}: {error}{''.join(places)}"


def defined_at(thing: Any) -> str:
    """Where a function, a class or an object's class was written, as "file, line N"."""
    thing = inspect.unwrap(getattr(thing, "func", thing))  # a partial, or a decorated function
    if not (inspect.isroutine(thing) or inspect.isclass(thing)):
        thing = type(thing)
    try:
        if code := getattr(thing, "__code__", None):
            return f"{code.co_filename}, line {code.co_firstlineno}"
        return f"{inspect.getfile(thing)}, line {inspect.getsourcelines(thing)[1]}"
    except (OSError, TypeError):  # compiled, or typed at a prompt
        return f"module {getattr(thing, '__module__', 'unknown')}"


def require_trust(what: str, trust_code: bool) -> None:
    """Refuse to go on with `what`, such as "Loading runs/mine", unless the user has agreed."""
    if not trust_code:
        raise UserCodeError(
            f"{what} runs code that could do anything on this computer. If you trust its author, "
            "add --trust-code (trust_code=True in Python)."
        )
