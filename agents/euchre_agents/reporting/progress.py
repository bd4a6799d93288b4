"""The progress of long work, on standard error."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from euchre_agents.support.outputs import printable, say

_SECONDS_A_LINE = 10.0


class Pace:
    """The rate of steady work: that of the latter half of what has been done.

    Starting up and compiling slow the first steps. The very first never counts, and the others
    drop out as the work goes on.
    """

    def __init__(self) -> None:
        self._start: int | None = None  # what was done before, as in a run that resumes
        self._marks: deque[tuple[int, float]] = deque()  # amounts done, and their times

    def measure(self, done: int, now: float) -> float | None:
        """Take note of `done`, and give the units a second, if there have been two steps."""
        if self._start is None:
            self._start = done
        done, marks = done - self._start, self._marks
        if done > 1.01 * (marks[-1][0] if marks else 0):  # closer ones would only take memory
            marks.append((done, now))
        while len(marks) > 1 and marks[1][0] <= done / 2:
            marks.popleft()
        if marks and done > marks[0][0] and now > marks[0][1]:
            return (done - marks[0][0]) / (now - marks[0][1])
        return None


@contextmanager
def progress_bar(unit: str | None = None, lasting: bool = False) -> Iterator[Callable[..., None]]:
    """A function of the amount done, the total and, if wanted, a note. It draws a bar.

    The bar counts in `unit`, or else gives the rate. Without a terminal there is a line now and
    then. A `lasting` bar stays at the end, and always gives its first line and its last.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console, pace = Console(file=sys.stderr), Pace()
    columns = BarColumn(14), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=not lasting, refresh_per_second=4)
    task = bar.add_task("starting", total=None)
    next_line = time.monotonic() + _SECONDS_A_LINE * (not lasting)

    def show(done: int, total: int, note: str = "") -> None:
        nonlocal next_line
        now, left = time.monotonic(), max(total - done, 0)
        parts = [f"{1 - left / max(total, 1):4.0%}"]
        if unit:
            parts.append(f"{done:,} of {total:,} {unit}")
        if rate := pace.measure(done, now):
            if not unit:
                parts.append(f"{rate / 1000:.0f}k/s" if rate > 1000 else f"{rate:.0f}/s")
            parts.append(f"{timedelta(seconds=round(min(left / rate, 1e9)))} left")
        text = printable("  ".join([*parts, note]).rstrip())
        if console.is_terminal:
            bar.update(task, completed=done, total=total, description=text)
        elif now >= next_line or (lasting and not left):
            say(text)
            next_line = now + _SECONDS_A_LINE

    with bar if console.is_terminal else nullcontext():
        yield show
