"""Playing in other processes: side by side, and safe from a bot that hangs or crashes.

Each worker loads every bot, and then plays the jobs that it is sent. Both ends are here.
"""

import math
import mmap
import os
import pickle
import random
import struct
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from queue import SimpleQueue
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import numpy as np
from threadpoolctl import threadpool_limits

from euchre_agents.arena.chunk import Job, Played
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.failures import match_error
from euchre_agents.arena.referee import Referee
from euchre_agents.bots.base import BotError
from euchre_agents.bots.children import Child
from euchre_agents.bots.program import MOVE_TIMEOUT
from euchre_agents.bots.user import UserBot
from euchre_agents.support.cores import usable_cores
from euchre_agents.support.outputs import say
from euchre_env.engine.table import TABLE, Tables
from euchre_env.errors import EuchreError
from euchre_env.view import View

# multiprocessing would fork a process that has threads, or run the caller's script again.
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"
_TO_EXIT = 10.0  # seconds for a worker to run its bots' exit handlers
_READY = "ready"
# In shared memory, for each bot: its call's number (0 if none), its views, and the first of them.
_CALL = struct.Struct(f"qq{TABLE.itemsize}s")


@dataclass
class _Orders:
    entered: Field
    threads: int
    recorded: int


class Workers:
    """`count` processes that play the matches of `entered`, which is not loaded here."""

    needs_caller = False

    def __init__(self, count: int, entered: Field, threads: int | None, recorded: int) -> None:
        share = max((threads or usable_cores()) // count, 1)
        try:
            orders = cloudpickle.dumps(_Orders(entered, share, recorded))
        except Exception as error:
            raise _cannot_travel(error) from error
        # Libraries that take every core would fight over them.
        environment = {"OMP_NUM_THREADS": str(share), **os.environ} if count > 1 else None
        self._workers: list[_Worker] = []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        try:
            for _ in range(count):
                self._workers.append(_Worker(entered, environment))
            loading = [worker.ask(_READY, orders) for worker in self._workers]
            for future in loading:  # they differ at most in a trial's timing
                self.sizes, each, entered.hashes, entered.rules, entered.notes = future.result()
        except BaseException:
            self.abandon()
            raise
        self.threads: int = count * each
        for worker in self._workers * each:
            self._idle.put(worker)

    def play(self, job: Job, stop: threading.Event) -> Played:
        worker = self._idle.get()
        try:
            played: Played = worker.ask(job, job).result()
            return played
        finally:
            self._idle.put(worker)

    def abandon(self) -> None:
        for worker in self._workers:
            worker.child.kill()

    def close(self) -> None:
        with ExitStack() as stack:  # each is closed, even after Ctrl-C
            for worker in self._workers:
                stack.callback(worker.child.close, _TO_EXIT)


class _Worker:
    def __init__(self, entered: Field, environment: dict[str, str] | None) -> None:
        self.entered = entered
        self._asked: dict[Hashable, Future[Any]] = {}
        self._names = [name for name, _ in entered.members.values()]
        self._began: dict[tuple[int, int], float] = {}
        self._failure: Exception | None = None
        self._sending = threading.Lock()
        descriptor, self._calls_file = tempfile.mkstemp(prefix="euchre-calls-")
        with open(descriptor, "r+b", buffering=0) as file:
            file.write(bytes(_CALL.size * len(entered.members)))
            self._calls = mmap.mmap(descriptor, 0)
        self.child = Child([sys.executable, "-c", _START, *sys.path], self._limits, environment)
        threading.Thread(target=self._receive, daemon=True).start()
        self._send(self._calls_file)

    def ask(self, key: Hashable, request: object) -> Future[Any]:
        future = self._asked[key] = Future()
        self._send(request)
        if self._failure:
            self._fail_all(self._failure)
        return future

    def _send(self, request: object) -> None:
        with self._sending, suppress(OSError, ValueError):  # `_receive` will say why it has gone
            self.child.stdin.write(pickle.dumps(request))
            self.child.stdin.flush()

    def _receive(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                key, answer = pickle.load(self.child.stdout)
                self._remove_calls_file()
                future = self._asked.pop(key)
                is_error = isinstance(answer, BaseException)
                (future.set_exception if is_error else future.set_result)(answer)
        self._remove_calls_file()
        self._failure = self._explain()
        self._fail_all(self._failure)

    def _remove_calls_file(self) -> None:
        with suppress(OSError):
            os.unlink(self._calls_file)

    def _fail_all(self, error: Exception) -> None:
        with suppress(KeyError):
            while True:
                self._asked.popitem()[1].set_exception(error)

    def _in_progress(self) -> dict[tuple[int, int], tuple[int, bytes]]:
        calls = enumerate(_CALL.iter_unpack(self._calls[:]))
        return {(bot, call): (views, view) for bot, (call, views, view) in calls if call}

    def _limits(self) -> dict[Hashable, float]:
        calls, seconds = self._in_progress(), self.entered.move_timeout
        if seconds:
            return {call: seconds * views for call, (views, _) in calls.items()}
        now = time.monotonic()
        self._began = {call: self._began.get(call, now) for call in calls}
        for call, began in self._began.items():
            if now - began > MOVE_TIMEOUT:
                self._began[call] = math.inf  # said once
                say(
                    f"warning: {self._names[call[0]]} has spent {MOVE_TIMEOUT:g} s on one move. "
                    "--move-timeout would end the match and show the position."
                )
        return {}

    def _explain(self) -> EuchreError:
        fate, calls, overdue = self.child.fate(), self._in_progress(), self.child.overdue
        fault = f"brought down its process, which {fate}.{self.child.last_errors()}"
        if overdue:
            fault = (
                f"took more than {self.entered.move_timeout:g} s over a move. "
                f"--move-timeout allows longer.{self.child.last_errors()}"
            )
        jobs = [key.pairs for key in list(self._asked) if isinstance(key, Job)]
        for call, (_, record) in calls.items():
            if jobs and overdue in (None, call):
                view, last = View(np.frombuffer(record, TABLE)), max(jobs, key=lambda j: j.stop)
                return match_error(self._names[call[0]], fault, view, self.entered.seed, last)
        return BotError(f"One of the bots {', '.join(self._names)} {fault}")


def serve() -> None:
    """A worker's whole life."""
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever bots print, by any means, goes to standard error
    sys.stdout, sys.breakpointhook = sys.stderr, _no_debugger
    answering = threading.Lock()

    def answer(key: Hashable, work: Callable[[], object]) -> None:
        try:
            result = work()
        except (EuchreError, KeyboardInterrupt) as error:
            result = error
        except BaseException:
            result = RuntimeError(f"A worker failed:\n{traceback.format_exc()}")
        with answering:
            answers.write(pickle.dumps((key, result)))
            answers.flush()

    with open(pickle.load(requests), "r+b") as file:
        stand = _Stand(mmap.mmap(file.fileno(), 0))
    answer(_READY, partial(stand.load, pickle.load(requests)))
    with suppress(EOFError), ThreadPoolExecutor(stand.threads) as pool:
        while job := pickle.load(requests):
            if stand.threads == 1:
                answer(job, partial(stand.play, job))
            else:
                pool.submit(answer, job, partial(stand.play, job))


class _Stand:
    """A worker's referee, which posts each call to a Python bot where the parent can read it."""

    def __init__(self, calls: mmap.mmap) -> None:
        self.calls, self.numbers, self.threads = calls, count(1), 1

    def load(self, pickled: bytes) -> tuple[Any, ...]:
        try:
            orders: _Orders = pickle.loads(pickled)
        except Exception as error:
            raise _cannot_travel(error) from None
        entered = orders.entered
        self._seed_lots(entered.seed)
        for slot, bot in enumerate(entered.load()):
            if isinstance(bot, UserBot) and not bot.program:  # a program keeps its own time
                bot.on_call, bot.any_thread = partial(self._post, slot), False
        self.referee = Referee(
            entered.matches, entered.rules, entered.seed, orders.threads, orders.recorded
        )
        if (threads := self.referee.threads) > 1:
            threadpool_limits(1, "blas")
        self.threads = threads
        return self.referee.sizes, threads, entered.hashes, entered.rules, entered.notes

    def play(self, job: Job) -> Played:
        self._seed_lots(self.referee.seed, job.pairs.start)
        return self.referee.play(job, threading.Event())

    def _post(self, slot: int, views: Tables | None) -> None:
        call = (
            (0, 0, b"") if views is None else (next(self.numbers), len(views), views[:1].tobytes())
        )
        _CALL.pack_into(self.calls, slot * _CALL.size, *call)

    @staticmethod
    def _seed_lots(*key: int) -> None:
        """So that a bot that uses the shared generators plays alike in whichever worker."""
        random.seed(repr(key))
        np.random.seed(random.getrandbits(32))


def _cannot_travel(error: Exception) -> BotError:
    return BotError(
        f"A bot cannot be sent to a worker process ({type(error).__name__}: {error}). "
        "Give its name instead, as in 'my_bot.py:make'."
    )


def _no_debugger(*arguments: object, **keywords: object) -> None:
    raise RuntimeError("A worker process has no terminal. To debug a bot, add --workers 0.")
