"""`euchre sweep`: a grid of settings over seeds."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from euchre_agents.cli.options import TrustCode, trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.support.outputs import INTERRUPTED, printable, say
from euchre_agents.support.user_code import prints_to_stderr
from euchre_env.errors import EuchreError

if TYPE_CHECKING:
    from euchre_agents.experiments.sweeps import RunState

_SECONDS_A_LINE = 10  # where there is no terminal to draw a bar on


def sweep(
    config: Annotated[
        list[str], Option(metavar="FILE", help="A YAML file or a packaged config. Repeatable.")
    ],
    out: Annotated[str, Option(metavar="DIR", help="The runs go in DIR/SETTING/seedN.")],
    vary: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Values to try for a key. Repeatable.")
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="Runs of each setting.")] = 5,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a key in every run. Repeatable."),
    ] = None,
    one_at_a_time: Annotated[
        bool,
        Option("--one-at-a-time", help="The config and each single change, not all combinations."),
    ] = False,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Runs at once.", show_default="one a core")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print a command for each run, and train none.")
    ] = False,
    trust_code: TrustCode = False,
    more_settings: Annotated[list[str] | None, Argument(hidden=True)] = None,
) -> None:
    """Train a grid of settings over seeds, on all cores. Run it again to resume."""
    from euchre_agents.experiments import sweeps
    from euchre_agents.experiments.grid import plan

    if more_settings and not settings:  # they are the rest of `--set a=1 b=2`
        raise EuchreError(f"Unexpected {more_settings[0]!r}. Put --vary or --set before it.")
    settings = [*(settings or ()), *(more_settings or ())]
    runs = plan(config, vary or (), seeds, out, settings, one_at_a_time)
    if dry_run:
        with prints_to_stderr():
            commands = list(sweeps.commands_to_run(runs, trust_code))
        for words in commands:
            print(quoted(*words))
        return

    try:
        with _stop_on_sigterm(), _progress_display() as watch:
            states = sweeps.sweep(
                config,
                vary or (),
                seeds,
                out=out,
                settings=settings,
                one_at_a_time=one_at_a_time,
                jobs=jobs,
                trust_code=trust_code,
                watch=watch,
            )
    except (KeyboardInterrupt, _Terminated) as stop:
        say("Stopped. The same command goes on from where each run last saved.")
        raise Exit(128 + signal.SIGTERM if isinstance(stop, _Terminated) else INTERRUPTED) from None

    count = Counter(state.status for state in states)
    parts = {"trained": count["finished"], "already finished": count["skipped"]}
    parts["failed"] = count["failed"]
    summary = ", ".join(f"{number} {what}" for what, number in parts.items() if number)
    print(printable(f"Runs in {out}: {summary}."))
    for state in states:
        if state.error:
            print(printable(f"  Failed: {state.folder}"))
    if count["failed"] < len(states):
        folder = Path(os.path.expanduser(out))
        trust = trust_flag(trust_code or any(run.config.network.module for run in runs))
        print(f"See the curves:\n  {quoted('tensorboard', '--logdir', folder)}")
        print(f"Compare the settings:\n  {quoted('euchre', 'compare', folder, *trust)}")
    if count["failed"]:
        raise Exit(1)


class _Terminated(BaseException):
    """SIGTERM, as a cluster's scheduler sends it."""


@contextmanager
def _stop_on_sigterm() -> Iterator[None]:
    def stop(number: int, frame: object) -> None:
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


@contextmanager
def _progress_display() -> Iterator[Callable[[list[RunState]], None]]:
    """One bar for the whole sweep, or a line now and then. Failures are told as they happen."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False)
    status = bars.TextColumn("{task.description}", markup=False)
    bar = bars.Progress(
        bars.BarColumn(20), status, console=console, disable=not console.is_terminal
    )
    task = bar.add_task("checking the configs", total=1)
    told: set[Path] = set()
    start: tuple[float, float] | None = None  # the time and the share done when training began
    logged = -float("inf")

    def watch(states: list[RunState]) -> None:
        nonlocal start, logged
        for state in states:
            if state.error and state.folder not in told:
                told.add(state.folder)
                say(f"{printable(state.folder)} failed: {state.error}")
        now, count = time.monotonic(), Counter(state.status for state in states)
        left = sum(
            max(state.total_steps - state.steps, 0) for state in states if state.status != "failed"
        )
        share = 1 - left / sum(state.total_steps for state in states)
        text = f"{share:4.0%}  {count['finished'] + count['skipped']} of {len(states)} runs done"
        text += "".join(f", {count[word]} {word}" for word in ("training", "failed") if count[word])
        if start is None and count["training"]:
            start = now, share
        elif start and left and share > start[1]:
            seconds = (now - start[0]) * (1 - share) / (share - start[1])
            text += f", {timedelta(seconds=round(seconds))} left"
        bar.update(task, completed=share, description=text)
        if not console.is_terminal and now - logged >= _SECONDS_A_LINE:
            say(text)
            logged = now

    with bar:
        yield watch
