"""Files as every system needs them: text in any usual encoding, writing in one step, and locks."""

import errno
import math
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from euchre_env.errors import EuchreError

PARTIAL_SUFFIX = ".partial"

_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_IN_USE = (5, 32, 33)  # Windows' error codes for a file that another program has open
_SECONDS_TO_WAIT = 10.0


class NotTextError(EuchreError):
    """Bytes in no encoding that we read. The message is written to follow the file's name."""


def as_text(content: bytes | str) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252 as text, with plain line ends and no BOM or Ctrl-Z."""
    if isinstance(content, bytes):
        from charset_normalizer import from_bytes  # slow to import, and most programs never need it

        # The library judges by how much the result looks like prose, which configs and card
        # symbols do not. So it is offered only what the bytes allow, and valid UTF-8 always wins.
        encodings = _WIDE_ENCODINGS if 0 in content[:4] else _USUAL_ENCODINGS
        found = from_bytes(
            content, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
        )
        if not found:
            raise NotTextError("it is cut short or is not text. Save it as UTF-8.")
        content = str(min(found, key=lambda match: "utf_8" not in match.could_be_from_charset))
    return re.sub(r"\r\r?\n|\r", "\n", content).lstrip("\ufeff").rstrip("\x1a")


@contextmanager
def replacing(path: str | os.PathLike[str], sync: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends without an exception.

    A kill or a full disk leaves the old file whole. `sync` waits for the disk, so that the new one
    also outlasts a power cut, which is too slow for thousands of files. Failures raise OSError.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or /dev/null is only written to
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    partial = _partial_file(target.parent, target.suffix)
    try:
        with partial.open("xb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        with suppress(OSError):  # no earlier file, or a file system without modes
            shutil.copymode(target, partial)
        _when_free(lambda: os.replace(partial, target))
    finally:
        with suppress(OSError):
            remove(partial)


def write_atomically(path: str | os.PathLike[str], content: bytes, sync: bool = True) -> None:
    with replacing(path, sync) as file:
        file.write(content)


def remove(path: str | os.PathLike[str]) -> None:
    """Delete the file at `path`, if there is one. Failures raise OSError."""
    with suppress(FileNotFoundError):
        _when_free(lambda: os.unlink(path))


def check_writable(folder: str | os.PathLike[str]) -> None:
    """Raise OSError unless a file can be made in `folder`.

    On Windows `os.access` ignores access lists, and `tempfile` retries a refusal for hours.
    """
    probe = _partial_file(Path(folder))
    probe.touch(exist_ok=False)
    remove(probe)


@contextmanager
def locked(lock_file: Path, refusal: Exception) -> Iterator[None]:
    """Hold `lock_file`, or raise `refusal` at once if another does. A kill frees it too."""
    from filelock import FileLock, Timeout  # slow to import, and most commands lock nothing

    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise refusal from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows it is the release that deletes the file
            lock_file.unlink()
        lock.release()


def _partial_file(folder: Path, suffix: str = "") -> Path:
    # Not the target's name plus a suffix: that may be too long, or in use by another writer.
    return folder / f".{os.urandom(6).hex()}{suffix[:16]}{PARTIAL_SUFFIX}"


def _when_free(change: Callable[[], None]) -> None:
    """Windows cannot replace or delete a file while, say, a virus scanner has it open. So wait."""
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while True:
        try:
            return change()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if time.monotonic() > deadline:
                error.strerror = f"{error.strerror} (another program may have it open)"
                raise
        time.sleep(0.05)
