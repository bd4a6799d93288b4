"""Keeping a second process out of a file or folder that one is writing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
