"""Running the trainer at a terminal: the progress bar, and stopping cleanly on a signal."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

from euchre_agents.cli.options import trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.runs.progress import Progress
from euchre_agents.settings.config import Config
from euchre_agents.support.outputs import printable, prints_to_stderr, say
from euchre_agents.support.signals import stop_on_signals
from euchre_agents.support.training_errors import TrainingStopped


def is_first_rank() -> bool:
    return os.environ.get("RANK", "0") == "0"


def command_line(command: str, *arguments: object) -> str:
    """A command to paste, in the form that this one was typed in."""
    script = Path(sys.argv[0]).with_name(f"{command}.py") if sys.argv[0] else Path()
    by_script = sys.argv[0].endswith(".py") and script.is_file()
    return quoted(*(("python", script) if by_script else ("euchre", command)), *arguments)


def run_training(config: Config, folder: Path, resume: bool, trust_code: bool = False) -> Progress:
    """Train to the end. If the run stops short, say how to resume it, and exit."""
    bar = progress_bar(lasting=True) if is_first_rank() else nullcontext(None)
    has_begun = False

    def watch(progress: Progress) -> None:
        nonlocal has_begun
        if show:
            if not has_begun:
                say(f"Training in {printable(folder)}")
            has_begun = True
            rates = ", ".join(f"{rate:.0%} vs {name}" for name, rate in progress.win_rates.items())
            show(progress.steps, progress.total_steps, rates and f"wins {rates}")

    with stop_on_signals() as stop, prints_to_stderr():
        from euchre_agents.runs.training import train

        flags = "--run-dir", folder, "--resume", *trust_flag(trust_code or config.runs_code)
        hint = f"Resume with:\n  {command_line('train', *flags)}"
        if os.environ.get("WORLD_SIZE", "1") != "1":
            hint = f"Resume with the same torchrun command and {quoted(*flags)}"
        try:
            with bar as show:
                progress = train(config, folder, resume, watch, stop, trust_code)
        except TrainingStopped as error:
            say(f"error: {error}\nThe last good checkpoint is intact. {hint}")
            raise SystemExit(1) from None
    if progress.steps < progress.total_steps or (is_first_rank() and progress.owes_point):
        if is_first_rank():
            say(f"Stopped and saved at {progress.steps:,} decisions. {hint}")
        raise SystemExit(stop.status)
    return progress
