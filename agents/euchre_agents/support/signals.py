"""Ctrl-C, SIGTERM and a closed terminal, which all mean: save what is finished, and stop."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
STOP_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


class Stop(threading.Event):
    """A request to stop."""

    signal = 0  # the first that came, if any

    @property
    def status(self) -> int:
        """The status to exit with, as a shell would give it."""
        return 128 + (self.signal or signal.SIGTERM)


@contextmanager
def stop_on_signals(interrupt: bool = False) -> Iterator[Stop]:
    """An event that the first signal sets. With `interrupt`, it also raises KeyboardInterrupt.

    A Ctrl-C that comes after it always raises, so that no one has to wait for a slow save. A second
    SIGTERM does not, since `timeout` and schedulers send several.
    """
    stop = Stop()

    def handle(number: int, frame: object) -> None:
        if not stop.signal:
            stop.signal = number
            stop.set()
            if interrupt:
                raise KeyboardInterrupt
        # torchrun passes on a Ctrl-C that its ranks have already had.
        elif number == signal.SIGINT and "WORLD_SIZE" not in os.environ:
            raise KeyboardInterrupt

    def is_wanted(number: signal.Signals) -> bool:
        if signal.getsignal(number) == signal.SIG_IGN:  # as under nohup, or in a background job
            return number == signal.SIGINT and not interrupt
        return signal.getsignal(number) is not None  # a handler in C could not be put back

    numbers = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else []
    previous = {number: signal.signal(number, handle) for number in filter(is_wanted, numbers)}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off a signal until the block has ended."""
    with stop_on_signals() as stop:
        yield
    if stop.signal:
        signal.raise_signal(stop.signal)
