"""Running work on other threads."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import pairwise
from typing import Literal, ParamSpec, TypeVar

from euchre_agents.support.cores import usable_cores

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """The caller's thread and those of `executor`: `count` in all.

    Jobs must give the same results however the work is cut up, so that any number of threads
    learns the same weights.
    """

    def __init__(self, executor: ThreadPoolExecutor | None = None, count: int = 2) -> None:
        self._executor, self.count = executor, count if executor else 1

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`job` of each item, in order. Each thread takes the next item as it comes free."""
        return list(self.imap(job, items))

    def imap(self, job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """As `map`, but the other threads work ahead while the caller uses each result."""
        tasks = [(partial(job, item), Future[Result]()) for item in items]
        waiting = iter(tasks)

        def work() -> None:
            for task in waiting:
                _settle(*task)

        helpers = [self.submit(work) for _ in range(min(self.count, len(tasks)) - 1)]
        try:
            for _, answer in tasks:
                while not answer.done() and (task := next(waiting, None)):
                    _settle(*task)
                yield answer.result()
        finally:
            list(waiting)  # so that after an error the others begin nothing new
            # A helper that never began is behind other work, and not needed.
            wait([helper for helper in helpers if not helper.cancel()])

    def one_ahead(self, results: Iterator[Result]) -> Iterator[Result]:
        """`results`, with the next being made on another thread while the caller uses each.

        Meanwhile, each of the two has half of the threads to share its work among.
        """
        count, self.count = self.count, -(-self.count // 2)
        try:
            coming = self.submit(next, results, None)
            while (result := coming.result()) is not None:
                coming = self.submit(next, results, None)
                yield result
        finally:
            self.count = count

    def shares(self, size: int, least: int, most: int = sys.maxsize, each: int = 1) -> list[slice]:
        """`range(size)` in equal slices of `least` to `most`: if it can be, `each` for a thread."""
        parts = max(1, min(each * self.count, size // least), -(-size // most))
        return [slice(*ends) for ends in pairwise(size * i // parts for i in range(parts + 1))]

    def submit(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        """Start `job` on another thread, or with none, do it now."""
        if self._executor:
            return self._executor.submit(job, *args, **kwargs)
        done: Future[Result] = Future()
        done.set_result(job(*args, **kwargs))
        return done


def in_background(call: Callable[[], Result]) -> Future[Result]:
    """Start `call` on a thread of its own. Unlike a pool's, it cannot delay the program's exit."""
    answer: Future[Result] = Future()
    answer.set_running_or_notify_cancel()
    threading.Thread(target=_settle, args=(call, answer), daemon=True).start()
    return answer


def _settle(call: Callable[[], Result], answer: Future[Result]) -> None:
    try:
        answer.set_result(call())
    except BaseException as error:
        answer.set_exception(error)


def thread_count(threads: int | Literal["auto"]) -> int:
    """`auto` shares the usable cores among this host's ranks."""
    if threads != "auto":
        return threads
    return max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
