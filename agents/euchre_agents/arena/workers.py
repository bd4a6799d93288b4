"""Playing in other processes: side by side, and safe from a bot that hangs or crashes.

Each worker loads every bot, and then plays the jobs that it is sent. It posts each call to a Python
bot in shared memory, where we can read it even if the bot never returns.
"""

import mmap
import os
import pickle
import struct
import sys
import tempfile
import threading
import time
from collections.abc import Hashable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import numpy as np
from threadpoolctl import threadpool_limits

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.pairs import Played
from euchre_agents.arena.referee import Job, Referee
from euchre_agents.bots.base import BotError
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.program import MOVE_TIMEOUT
from euchre_agents.bots.user import UserBot
from euchre_agents.support.cores import usable_cores
from euchre_agents.support.outputs import say
from euchre_agents.support.pool import Caller, Pool, WorkerEnded, result_of
from euchre_env.engine.table import TABLE, Tables
from euchre_env.view import View

_TO_EXIT, _TO_ABANDON = 10.0, 1.5  # seconds for a worker to run its bots' exit handlers
# A worker's call to a bot: when it began, the bot, its views (0 if at rest), and the first of them.
_CALL = struct.Struct(f"dqq{TABLE.itemsize}s")

_referee: Referee  # a worker's, once it has loaded the bots


class Workers(Referee):
    """`count` processes that play the matches of `entered`, which is not loaded here."""

    def __init__(self, count: int, entered: Field, threads: int | None, recorded: int) -> None:
        self._entered, self._names = entered, [member.label for member in entered.members.values()]
        self._warned: set[float] = set()  # the slow calls that have been reported
        self._reached = 0  # pairs, of the furthest job
        try:
            pickled = cloudpickle.dumps(entered)
        except Exception as error:
            raise _cannot_travel(error) from error
        share = max((threads or usable_cores()) // count, 1)
        # Libraries that take every core would fight over them.
        environment = {"OMP_NUM_THREADS": str(share), **os.environ} if count > 1 else {}
        with tempfile.NamedTemporaryFile(prefix="euchre-calls-", buffering=0) as file:
            file.write(bytes(_CALL.size * count))
            self._calls = mmap.mmap(file.fileno(), 0)
            self._pool = Pool(count, lambda slot: environment, self._limits)
            try:
                loading = [
                    worker.submit(_load, pickled, share, recorded, file.name, slot * _CALL.size)
                    for slot, worker in enumerate(self._pool.workers)
                ]
                # Every worker loads the same bots, so the first answer serves for all.
                loaded, *_ = (self._answer(*each) for each in enumerate(loading))
            except BaseException:
                self.abandon()
                raise
        self.sizes, self._each, entered.hashes, entered.rules, entered.notes = loaded
        self.threads = count * self._each
        self._idle = SimpleQueue[int]()
        for number in range(self.threads):
            self._idle.put(number % count)

    def play(self, job: Job, stop: threading.Event) -> Played:
        slot, self._reached = self._idle.get(), max(self._reached, job.pairs.stop)
        try:
            playing = self._pool.workers[slot].submit(_play, job, on_thread=self._each > 1)
            played: Played = self._answer(slot, playing)
            return played
        finally:
            self._idle.put(slot)

    def abandon(self) -> None:
        self._pool.close(_TO_ABANDON)

    def close(self) -> None:
        self._pool.close(_TO_EXIT)

    def _answer(self, slot: int, future: Future[Any]) -> Any:
        try:
            return result_of(future)
        except WorkerEnded as ended:
            raise KeyboardInterrupt if ended.was_stopped else self._blame(slot, ended) from None

    def _limits(self, slot: int) -> dict[Hashable, float]:
        began, bot, views, _ = _CALL.unpack_from(self._calls, slot * _CALL.size)
        if not (began and views):  # at rest, or we have read the record as it was being written
            return {}
        if self._entered.move_timeout:
            return {began: self._entered.move_timeout * views}
        if time.monotonic() - began > MOVE_TIMEOUT and began not in self._warned:
            self._warned.add(began)
            say(
                f"warning: {self._names[bot]} has spent {MOVE_TIMEOUT:g} s on one move. "
                "--move-timeout would end the match and show the position."
            )
        return {}

    def _blame(self, slot: int, ended: WorkerEnded) -> BotError:
        fault, limit = f"brought down its process, which {ended}.", self._entered.move_timeout
        if ended.overdue:
            fault = f"took more than {limit:g} s over a move. --move-timeout allows longer."
        fault += ended.last_errors
        _, bot, views, record = _CALL.unpack_from(self._calls, slot * _CALL.size)
        if not (views and self._reached):
            return BotError(f"One of the bots {', '.join(self._names)} {fault}")
        error = MoveError(self._names[bot], fault, View(np.frombuffer(record, TABLE)))
        return error.in_match(self._entered.seed, 2 * self._reached)


def _load(
    caller: Caller, pickled: bytes, threads: int, recorded: int, calls_file: str, offset: int
) -> tuple[Any, ...]:
    global _referee
    sys.breakpointhook = _no_debugger
    # Windows lets a second process open a temporary file only as a temporary file.
    calls = mmap.mmap(os.open(calls_file, os.O_RDWR | getattr(os, "O_TEMPORARY", 0)), 0)
    try:
        entered: Field = pickle.loads(pickled)
    except Exception as error:
        raise _cannot_travel(error) from None

    def post(bot: int, views: Tables | None) -> None:
        if views is None:
            _CALL.pack_into(calls, offset, 0, 0, 0, b"")
        else:  # which keeps as many bytes as the first view has
            _CALL.pack_into(calls, offset, time.monotonic(), bot, len(views), views.tobytes())

    entered.load()
    for number, member in enumerate(entered.members.values()):
        if isinstance(bot := member.bot, UserBot) and not bot.program:  # a program times itself
            bot.on_call, bot.any_thread = partial(post, number), False  # so, one call at a time
    _referee = Referee(entered, threads, recorded)
    if _referee.threads > 1:
        threadpool_limits(1, "blas")
    return _referee.sizes, _referee.threads, entered.hashes, entered.rules, entered.notes


def _play(caller: Caller, job: Job) -> Played:
    return _referee.play(job, caller.stop)


def _cannot_travel(error: Exception) -> BotError:
    return BotError(
        f"A bot cannot be sent to a worker process ({type(error).__name__}: {error}). "
        "Give its name instead, as in 'my_bot.py:make'."
    )


def _no_debugger(*arguments: object, **keywords: object) -> None:
    raise RuntimeError("A worker process has no terminal. To debug a bot, add --workers 0.")
