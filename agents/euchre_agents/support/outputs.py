"""A command's output files, which are checked before the work and then each written on its own.

outputs = Outputs(inputs=[game])
outputs.file("--report", report, ".html", ".htm")
review = ...  # the work
outputs.deliver({"--report": lambda: page(review)}, show=lambda: print(review))
"""

import atexit
import ctypes
import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from euchre_agents.support.signals import uninterrupted
from euchre_env.errors import EuchreError
from euchre_env.files import check_writable, replacing

Name: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = str | bytes | Iterable[str]

# How our pages and records begin, so that they can be written again under any name.
_OPENINGS = {
    ".html": rb"(?i)<!doctype html",
    ".egn": rb'\{\s*"fileType":\s*"Euchre Game',
    ".emn": rb'\{\s*"fileType":\s*"Euchre Match',
}
_RUN_FILES = re.compile(r"run\.json|config\.yaml|metrics\.csv|.*\.safetensors|.*tfevents.*")
# Control characters, line breaks, marks that reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)

_STDOUT, _STDERR = 1, 2


class OutputError(EuchreError):
    """An output that cannot be written, or that would destroy something else."""


class Outputs:
    """The files and folders that one command will write. `inputs` are the names that it reads."""

    def __init__(self, inputs: Iterable[Name | None] = ()) -> None:
        self._inputs = [os.path.expanduser(name) for name in inputs if name]
        self._taken: dict[str, str] = {}  # the option that named each real path
        self._files: dict[str, Path] = {}

    def file(self, option: str, name: Name | None, *suffixes: str) -> Path | None:
        """Check the file that `option` names, if any. `suffixes` are those of its kind."""
        if name is None:
            return None
        path = self._files[option] = Path(os.path.expanduser(name))
        remedy = f"Name a {suffixes[0]} file in a folder that exists and can be written to."
        with writing(path, f"{option}: cannot write", remedy):
            if path.exists() and not path.is_file() and not path.is_dir():
                return path  # a pipe or a device holds nothing to lose
            if objection := self._objection(path, suffixes):
                raise OutputError(
                    printable(f"{option} would overwrite {path}, which {objection}. {remedy}")
                )
            check_writable(Path(os.path.realpath(path)).parent)
        self._take(option, path)
        return path

    def folder(self, option: str, name: Name | None) -> Path | None:
        """Check that the folder that `option` names, if any, could be made and written in."""
        if name is None:
            return None
        path = Path(os.path.expanduser(name))
        with writing(path, f"{option}: Cannot make the folder"):
            missing = [each for each in (path, *path.parents) if not each.exists()]
            check_writable(missing[-1].parent if missing else path)
            for each in missing or [path]:
                self._take(option, each)
        return path

    def deliver(
        self,
        contents: Mapping[str, Callable[[], Content]],
        show: Callable[[], object] = lambda: None,
    ) -> None:
        """Write those of `contents` that were asked for, by option, and then call `show`.

        Each is tried whatever became of the others, and Ctrl-C waits for the files. Only then
        are the failures raised.
        """
        failures: list[Exception] = []
        with uninterrupted(), outliving_pipes():
            for option in filter(self._files.__contains__, contents):
                try:
                    write(self._files[option], contents[option]())
                    say(f"Wrote {self._files[option]}")
                except Exception as error:
                    failures.append(error)
            try:
                show()
                sys.stdout.flush()
            except OSError as error:
                failures.append(OutputError(f"Cannot print the results: {error.strerror}."))
        for failure in failures:
            if not isinstance(failure, EuchreError):
                raise failure
        if failures:
            raise OutputError("\n".join(map(str, failures)))

    def _objection(self, path: Path, suffixes: tuple[str, ...]) -> str | None:
        real = Path(os.path.realpath(path))
        if _RUN_FILES.fullmatch(real.name) and (real.parent / "run.json").exists():
            return "belongs to a training run"
        if not path.exists():
            return None
        if path.is_dir():
            return "is a folder"
        if not os.access(path, os.W_OK):
            return "is read-only"
        others: list[str | int] = [*self._inputs, 1, 2]  # 1 and 2 are the output streams
        for other in others:
            with suppress(OSError, ValueError):
                if os.path.samefile(path, other):
                    return f"this command {'prints to' if other in (1, 2) else 'reads'}"
        with path.open("rb") as file:
            opening = file.read(100)
        is_ours = any(re.match(_OPENINGS[each], opening) for each in suffixes if each in _OPENINGS)
        is_safe = real.suffix.lower() in suffixes or is_ours or not opening
        return None if is_safe else "is another kind of file"

    def _take(self, option: str, path: Path) -> None:
        real = os.path.realpath(path)
        key = real.casefold() if sys.platform in ("darwin", "win32") else real
        if (other := self._taken.setdefault(key, option)) != option:
            raise OutputError(
                printable(f"{other} and {option} name the same file, {path}. Give each its own.")
            )


@contextmanager
def writing(
    path: Path, failure: str = "Cannot write", remedy: str = "Choose another place."
) -> Iterator[None]:
    """Turn the system's refusal into an `OutputError` that names `path`."""
    try:
        if "\0" in os.fspath(path):
            raise OSError(errno.EINVAL, "a name cannot hold a null character")
        yield
    except OSError as error:
        raise OutputError(
            printable(f"{failure} {path}: {error.strerror or error}. {remedy}")
        ) from None


def write(path: Path, content: Content) -> None:
    """Write `path` atomically: bytes, text, or text in pieces."""
    with writing(path), replacing(path) as file:
        for piece in [content] if isinstance(content, str | bytes) else content:
            file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)


def say(message: str) -> None:
    """Tell the user something on standard error, if anyone is still there to read it."""
    with suppress(OSError):
        print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def printable(text: object) -> str:
    """`text` on one line, with whatever could steer a terminal or spoil a file spelt out."""
    # Python holds a byte of a file's name that it cannot decode as U+DC00 plus the byte.
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1].replace("\\udc", "\\x"), str(text))


@contextmanager
def outliving_pipes() -> Iterator[None]:
    """Once the reader has gone, as under `| head`, printing does nothing and the work goes on."""
    streams: list[Any] = [_Outliving(sys.stdout, True), _Outliving(sys.stderr, False)]
    with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        try:
            yield
        finally:
            with suppress(OSError):
                sys.stdout.flush()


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


class _Outliving:
    def __init__(self, stream: TextIO, has_results: bool) -> None:
        self._stream, self._has_results = stream, has_results

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        return partial(self._try, found) if name in ("write", "flush") else found

    def _try(self, method: Callable[..., object], *arguments: str) -> object:
        try:
            return method(*arguments)
        except OSError as error:
            # Send the rest nowhere, or Python would fail again to flush it at exit.
            with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            # On Windows a closed pipe gives EINVAL. Results lost in any other way are an error.
            if self._has_results and error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            return 0
