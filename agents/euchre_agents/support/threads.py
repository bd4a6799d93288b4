"""Running work on other threads."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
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
        numbered = list(enumerate(items))
        waiting, results = iter(numbered), dict[int, Result]()

        def work() -> None:
            for number, item in waiting:
                results[number] = job(item)

        helpers = [self.submit(work) for _ in range(min(self.count, len(numbered)) - 1)]
        try:
            work()
        except BaseException:
            list(waiting)  # so that the others begin nothing new
            wait(helpers)
            raise
        for helper in helpers:
            if not helper.cancel():  # one that never began is behind other work, and not needed
                helper.result()
        return [results[number] for number in range(len(numbered))]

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

    def shares(self, size: int, least: int, most: int = sys.maxsize) -> list[slice]:
        """`range(size)` in equal slices of at most `most`, for each thread that is worth waking."""
        threads = max(1, min(self.count, size // least))
        parts = threads * max(1, -(-size // threads // most))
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

    def run() -> None:
        try:
            answer.set_result(call())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer


def thread_count(threads: int | Literal["auto"]) -> int:
    """`auto` shares the usable cores among this host's ranks."""
    if threads != "auto":
        return threads
    return max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
