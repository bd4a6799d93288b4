"""Running the trainer at a terminal: the progress bar, and stopping cleanly on a signal."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from euchre_agents.cli.options import trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.support.outputs import printable, say
from euchre_agents.support.user_code import prints_to_stderr

if TYPE_CHECKING:
    from euchre_agents.ppo.checkpoints import Progress
    from euchre_agents.ppo.config import Config

_LOG_SECONDS = 10  # between lines, where there is no terminal to draw a bar on


def is_first_rank() -> bool:
    return os.environ.get("RANK", "0") == "0"


def command_line(command: str, *arguments: object) -> str:
    """A command to paste, in the form that this one was typed in."""
    script = Path(sys.argv[0]).with_name(f"{command}.py") if sys.argv[0] else Path()
    by_script = sys.argv[0].endswith(".py") and script.is_file()
    return quoted(*(("python", script) if by_script else ("euchre", command)), *arguments)


def run_training(config: Config, folder: Path, resume: bool, trust_code: bool = False) -> Progress:
    """Train to the end. If the run stops short, say how to resume it, and exit."""
    with _stop_on_signals() as (stop, received), prints_to_stderr():
        from euchre_agents.ppo.errors import TrainingStopped
        from euchre_agents.ppo.training import train

        flags = "--run-dir", folder, "--resume", *trust_flag(trust_code or config.runs_code)
        hint = f"Resume with:\n  {command_line('train', *flags)}"
        if os.environ.get("WORLD_SIZE", "1") != "1":
            hint = f"Resume with the same torchrun command and {quoted(*flags)}"
        try:
            with _progress_bar(folder) as watch:
                progress = train(config, folder, resume, watch, stop, trust_code)
        except TrainingStopped as error:
            say(f"error: {error}\nThe last good checkpoint is intact. {hint}")
            raise SystemExit(1) from None
    if progress.steps < progress.total_steps or (is_first_rank() and progress.owes_point):
        if is_first_rank():
            say(f"Stopped and saved at {progress.steps:,} decisions. {hint}")
        raise SystemExit(128 + (received or [signal.SIGTERM])[0])
    return progress


@contextmanager
def _stop_on_signals() -> Iterator[tuple[threading.Event, list[int]]]:
    stop, received = threading.Event(), list[int]()

    def handle(number: int, frame: object) -> None:
        # torchrun passes on a Ctrl-C that its ranks have already had.
        if received and number == signal.SIGINT and "WORLD_SIZE" not in os.environ:
            raise KeyboardInterrupt
        received.append(number)
        stop.set()

    numbers = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGBREAK")]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    previous = {number: signal.signal(number, handle) for number in numbers if number}
    try:
        yield stop, received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _progress_bar(folder: Path) -> Iterator[Callable[[Progress], None]]:
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, quiet=not is_first_rank(), markup=False, highlight=False)
    status = bars.TextColumn("{task.description}", markup=False)
    bar = bars.Progress(
        bars.BarColumn(14), status, console=console, disable=not console.is_terminal
    )
    task = bar.add_task("starting", total=None)
    start: tuple[float, int] | None = None
    logged = -float("inf")

    def watch(progress: Progress) -> None:
        nonlocal start, logged
        now, left = time.monotonic(), max(progress.total_steps - progress.steps, 0)
        if start is None:
            console.print(f"Training in {printable(folder)}", soft_wrap=True)
            start = now, progress.steps
        parts = [f"{1 - left / progress.total_steps:4.0%}"]
        if progress.steps > start[1] and now > start[0]:
            speed = (progress.steps - start[1]) / (now - start[0])
            parts += [f"{speed / 1000:.0f}k/s", f"{timedelta(seconds=round(left / speed))} left"]
        rates = (f"{rate:.0%} vs {printable(name)}" for name, rate in progress.win_rates.items())
        text = "  ".join([*parts, f"wins {', '.join(rates)}"])
        bar.update(task, total=progress.total_steps, completed=progress.steps, description=text)
        if not console.is_terminal and (now - logged >= _LOG_SECONDS or not left):
            console.print(text, soft_wrap=True)
            logged = now

    with bar:
        yield watch
