"""Writing a file in one step, so that a kill or a full disk leaves the old one whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PARTIAL_SUFFIX = ".partial"


@contextmanager
def replacing(path: str | os.PathLike[str], sync: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends without an exception.

    `sync` waits for the disk, so that the file also outlasts a power cut. That is too slow for
    thousands of small files. Failures raise OSError.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or /dev/null is only written to
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    # Not the target's name plus a suffix: that may be too long, or in use by another writer.
    partial = target.with_name(f".{os.urandom(6).hex()}{target.suffix[:16]}{PARTIAL_SUFFIX}")
    try:
        with partial.open("xb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        with suppress(OSError):  # no earlier file, or a file system without modes
            shutil.copymode(target, partial)
        os.replace(partial, target)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(path: str | os.PathLike[str], content: bytes, sync: bool = True) -> None:
    with replacing(path, sync) as file:
        file.write(content)
