"""Worker processes that call our functions, and that cannot hang us or outlive us.

The standard library's pools would fork a process that has threads or run the user's script again,
and one worker's crash fails all their jobs. Here calls and answers are pickled over a worker's
standard input and output. It ends when its input closes, as any program ends, so that its exit
handlers run.
"""

import os
import pickle
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from euchre_agents.support.children import Child
from euchre_agents.support.signals import STOP_SIGNALS, stop_on_signals
from euchre_env.errors import EuchreError

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as pool; pool.serve()"
_POLL = 0.1  # seconds; on Windows, Ctrl-C cannot break a wait that has no timeout


@dataclass(frozen=True)
class Caller:
    """The first argument of every function that a worker calls."""

    stop: threading.Event  # set when the worker is to end; the function should then return soon
    tell: Callable[[object], None]  # sends news, such as progress


class Event(NamedTuple):
    """News of the job numbered `job`, or its end."""

    job: int
    news: Any = None
    outcome: Future[Any] | None = None  # at its end, its result or its error


class WorkerEnded(Exception):
    """The process ended before it answered. The message says how, in words that follow its name."""

    def __init__(
        self, fate: str, was_stopped: bool = False, overdue: Hashable = None, last_errors: str = ""
    ) -> None:
        super().__init__(fate)
        self.was_stopped = was_stopped  # by Ctrl-C or a like signal
        self.overdue = overdue  # the call that took too long, if one did
        self.last_errors = last_errors


class Pool:
    """`size` workers. Each has a slot, numbered from 0, which a replacement takes over.

    `environment(slot)` gives variables to add to a worker's, such as its GPU's number.
    `waiting(slot)` limits how long a worker may take, as for a `Child`.
    """

    def __init__(
        self,
        size: int,
        environment: Callable[[int], Mapping[str, str]] = lambda slot: {},
        waiting: Callable[[int], Mapping[Hashable, float]] = lambda slot: {},
    ) -> None:
        self._environment, self._waiting = environment, waiting
        self.workers = [self._start(slot) for slot in range(size)]

    def run(
        self, function: Callable[[Caller, Any], object], jobs: Iterable[Any]
    ) -> Iterator[Event]:
        """Call `function` on each job. A worker that dies fails its own job, and is replaced."""
        waiting, events = deque(enumerate(jobs)), SimpleQueue[Event]()
        busy: dict[int, int] = {}  # the slot of each job in progress

        def start(slot: int, number: int, job: object) -> None:
            if self.workers[slot].ended:
                self.workers[slot] = self._start(slot)
            busy[number] = slot
            future = self.workers[slot].submit(
                function, job, listen=lambda news: events.put(Event(number, news))
            )
            future.add_done_callback(lambda done: events.put(Event(number, outcome=done)))

        while waiting or busy:
            for slot in range(len(self.workers)):
                if waiting and slot not in busy.values():
                    start(slot, *waiting.popleft())
            with suppress(Empty):
                event = events.get(timeout=_POLL)
                if event.outcome:
                    del busy[event.job]
                yield event

    def close(self, seconds: float = float("inf")) -> None:
        """Ask the workers to end. After `seconds`, or at a Ctrl-C, kill those that have not."""
        deadline = time.monotonic() + seconds
        with ExitStack() as stack:
            for worker in self.workers:
                stack.callback(worker.child.kill)
                worker.child.ask_to_exit()
            for worker in self.workers:
                worker.child.wait(deadline - time.monotonic())

    def _start(self, slot: int) -> "Worker":
        return Worker(self._environment(slot), partial(self._waiting, slot))


class Worker:
    """Our end of one process."""

    def __init__(
        self, environment: Mapping[str, str], waiting: Callable[[], Mapping[Hashable, float]]
    ) -> None:
        command = [sys.executable, "-c", _START, *sys.path]
        self.child = Child(command, waiting, {**os.environ, **environment})
        self.ended: WorkerEnded | None = None
        self._calls: dict[int, tuple[Future[Any], Callable[[Any], None]]] = {}
        self._numbers, self._lock = count(), threading.Lock()
        threading.Thread(target=self._receive, daemon=True).start()

    def submit(
        self,
        function: Callable[..., object],
        *arguments: object,
        listen: Callable[[Any], None] = lambda news: None,
        on_thread: bool = False,
    ) -> Future[Any]:
        """Call `function(caller, *arguments)` there: in turn, or at once if `on_thread`."""
        future, call = Future[Any](), pickle.dumps((function, arguments))
        with self._lock, suppress(OSError, ValueError):  # `_receive` will say why it has gone
            if self.ended:
                future.set_exception(self.ended)
            else:
                self._calls[number := next(self._numbers)] = future, listen
                self.child.stdin.write(pickle.dumps((number, call, on_thread)))
                self.child.stdin.flush()
        return future

    def _receive(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                number, is_news, answer = pickle.load(self.child.stdout)
                if is_news:
                    self._calls[number][1](answer)
                elif isinstance(answer, BaseException):
                    self._calls.pop(number)[0].set_exception(answer)
                else:
                    self._calls.pop(number)[0].set_result(answer)
        child, fate = self.child, self.child.fate()
        was_stopped = child.status in [128 + number for number in STOP_SIGNALS]
        ended = WorkerEnded(fate, was_stopped, child.overdue, child.last_errors())
        with self._lock:
            self.ended = ended
        for future, _ in self._calls.values():
            future.set_exception(ended)


def result_of(future: Future[Any]) -> Any:
    """`future.result()`, but Ctrl-C breaks the wait on every system."""
    while not wait([future], _POLL).done:
        pass
    return future.result()


def serve() -> None:
    """A worker's whole life."""
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    # Users' code may print or read, by any means: keep it away from the two pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    in_turn, sending = SimpleQueue[Callable[[], None]](), threading.Lock()

    def send(number: int, is_news: bool, answer: object) -> None:
        with sending, suppress(OSError):  # our input closes too if no one is left to read this
            answers.write(pickle.dumps((number, is_news, answer)))
            answers.flush()

    def answer(number: int, call: bytes) -> None:
        try:
            function, arguments = pickle.loads(call)
            result = function(Caller(stop, partial(send, number, True)), *arguments)
        except EuchreError as error:
            result = error
        except BaseException:
            result = RuntimeError(f"A worker failed:\n{traceback.format_exc().strip()}")
        if not stop.is_set():  # or else the call may have been cut short
            send(number, False, result)

    def listen() -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                number, call, on_thread = pickle.load(requests)
                task = partial(answer, number, call)
                if on_thread:
                    threading.Thread(target=task, daemon=False).start()
                else:
                    in_turn.put(task)
        stop.set()
        in_turn.put(lambda: None)  # wakes the main thread

    with stop_on_signals() as stop:
        threading.Thread(target=listen, daemon=True).start()
        while not stop.is_set():
            with suppress(Empty):
                in_turn.get(timeout=_POLL)()
    sys.exit(stop.status if stop.signal else 0)
