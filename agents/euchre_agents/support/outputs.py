"""The one door for a command's outputs: checked before the work, and each written on its own.

outputs = Outputs(inputs=[game])
outputs.file("--report", report, ".html", ".htm")
review = ...  # the work
outputs.deliver({"--report": lambda: page(review)}, show=lambda: print(review))
"""

import errno
import os
import re
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO, TypeAlias, cast

from euchre_agents.support.signals import uninterrupted
from euchre_env.errors import EuchreError
from euchre_env.files import replacing

Name: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = str | bytes | Iterable[str]

# How our pages and records begin, so that they can be written again under any name.
_OPENINGS = {
    ".html": rb"(?i)<!doctype html",
    ".egn": rb'\{\s*"fileType":\s*"Euchre Game',
    ".emn": rb'\{\s*"fileType":\s*"Euchre Match',
}
_RUN_RECORD = "run.json"
_RUN_FILES = re.compile(r"run\.json|config\.yaml|metrics\.csv|.*\.safetensors|.*tfevents.*")
# Control characters, line breaks, marks that reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class OutputError(EuchreError):
    """An output that cannot be written, or that would destroy something else."""


class Outputs:
    """The files and folders that one command will write. `inputs` are the names that it reads."""

    def __init__(self, inputs: Iterable[Name | None] = ()) -> None:
        self._inputs = {_identity(os.path.expanduser(name)) for name in inputs if name}
        self._taken: dict[object, str] = {}
        self._files: dict[str, Path] = {}

    def file(self, option: str, name: Name | None, *suffixes: str) -> Path | None:
        """Check the file that `option` names, if any. `suffixes` are those of its kind."""
        if name is None:
            return None
        path = Path(os.path.expanduser(name))
        remedy = f"Name a {suffixes[0]} file in a folder that exists and can be written to."
        try:
            if objection := self._objection(path, suffixes):
                raise OutputError(printable(f"{option} {objection}. {remedy}"))
        except OSError as error:
            raise OutputError(f"{option}: cannot write {_why(path, error)}. {remedy}") from None
        self._take(option, path)
        self._files[option] = path
        return path

    def folder(self, option: str, name: Name | None) -> Path | None:
        """Check that the folder that `option` names, if any, could be made and written in."""
        if name is None:
            return None
        path = Path(os.path.expanduser(name))
        try:
            missing = [each for each in (path, *path.parents) if _mode(each) is None]
            tempfile.TemporaryFile(dir=missing[-1].parent if missing else path).close()
        except OSError as error:
            raise OutputError(
                f"{option}: Cannot make the folder {_why(path, error)}. Name another."
            ) from None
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
        with uninterrupted():
            for option, make in contents.items():
                try:
                    if path := self._files.get(option):
                        write(path, make())
                        say(f"Wrote {path}")
                except Exception as error:
                    failures.append(error)
            try:
                with outliving_pipes():
                    show()
                    sys.stdout.flush()
            except OSError as error:
                _discard(sys.stdout)
                failures.append(OutputError(f"Cannot print the results: {error.strerror}."))
        for failure in failures:
            if not isinstance(failure, EuchreError):
                raise failure
        if failures:
            raise OutputError("\n".join(map(str, failures)))

    def _objection(self, path: Path, suffixes: tuple[str, ...]) -> str | None:
        mode, real = _mode(path), Path(os.path.realpath(path))
        if mode is not None and stat.S_ISDIR(mode):
            return f"{path} is a folder"
        if _RUN_FILES.fullmatch(real.name) and os.path.exists(real.parent / _RUN_RECORD):
            return f"would overwrite {path}, which belongs to a training run"
        if mode is not None:
            if not os.access(path, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            if not stat.S_ISREG(mode):
                return None  # a pipe or a device holds nothing to lose
            if _identity(path) in self._inputs:
                return f"would overwrite {path}, which this command reads"
            if _identity(path) in _redirections():
                return f"would overwrite {path}, which this command prints to"
            if not _is_of_kind(real, suffixes):
                return f"would overwrite {path}, which is another kind of file"
        tempfile.TemporaryFile(dir=real.parent).close()
        return None

    def _take(self, option: str, path: Path) -> None:
        if os.fspath(path) == os.devnull:
            return
        if (other := self._taken.setdefault(_identity(path), option)) != option:
            raise OutputError(
                printable(f"{other} and {option} name the same file, {path}. Give each its own.")
            )


def write(path: Path, content: Content) -> None:
    """Write `path` atomically: bytes, text, or text in pieces."""
    try:
        with replacing(path) as file:
            for piece in [content] if isinstance(content, str | bytes) else content:
                file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
    except OSError as error:
        raise OutputError(f"Cannot write {_why(path, error)}. Choose another place.") from None


def say(message: str) -> None:
    """Tell the user something on standard error, if anyone is still there to read it."""
    try:
        print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def printable(text: object) -> str:
    """`text` on one line, with whatever could steer a terminal or spoil a file spelt out."""

    def spelt(match: re.Match[str]) -> str:
        # Python holds a byte of a file's name that it cannot decode as U+DC00 plus the byte.
        return ascii(match[0])[1:-1].replace("\\udc", "\\x")

    return _UNPRINTABLE.sub(spelt, str(text))


@contextmanager
def outliving_pipes() -> Iterator[None]:
    """Once the reader has gone, as under `| head`, printing does nothing and the work goes on."""
    out, err = (cast(TextIO, _Outliving(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield


class _Outliving:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, method: Callable[..., object], *arguments: str) -> None:
        try:
            method(*arguments)
        except BrokenPipeError:
            _discard(self._stream)


def _discard(stream: TextIO) -> None:
    """Send what is left for `stream` nowhere, or Python would fail again to flush it at exit."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _mode(path: Path) -> int | None:
    try:
        return path.stat().st_mode
    except FileNotFoundError:
        return None
    except ValueError as error:  # a name that the system cannot hold
        raise OSError(errno.EINVAL, str(error)) from None


def _identity(path: Name) -> object:
    """Equal for two names of one file, even one that is yet to be made."""
    with suppress(OSError, ValueError):
        found = os.stat(path)
        return found.st_dev, found.st_ino
    with suppress(ValueError):
        real = os.path.realpath(path)
        return real.casefold() if sys.platform in ("darwin", "win32") else real
    return None


def _redirections() -> Iterator[object]:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):
            found = os.fstat(stream.fileno())
            yield found.st_dev, found.st_ino


def _is_of_kind(path: Path, suffixes: tuple[str, ...]) -> bool:
    if path.suffix.lower() in suffixes:
        return True
    with path.open("rb") as file:
        opening = file.read(100)
    return not opening or any(re.match(_OPENINGS[s], opening) for s in suffixes if s in _OPENINGS)


def _why(path: Path, error: OSError) -> str:
    return printable(f"{path}: {error.strerror or error}")
