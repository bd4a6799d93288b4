"""How long commands take with an empty kernel cache and with a full one.

Each command does next to no work, so its time is its start. Times are on the clock and, in
brackets, on the processor. The trainer's warm start is also given as a ratio to importing torch.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ONE_UPDATE = "total_steps=100 ppo.tables=32 evaluation.games=2 evaluation.points=1"
COMMANDS = {  # Python's arguments
    "evaluate": "-m euchre_agents evaluate champion rules --games 200",
    "advise": "-m euchre_agents advise Jh Ah 9h As Tc --upcard Qh --seat second --worlds 10",
    "train": f"-m euchre_agents train --config smoke --set {ONE_UPDATE}",
}
QUICK_COMMANDS = {"Game()": "-c 'import euchre_env; euchre_env.Game()'"}

Times = tuple[float, float]


def timed(python: str, arguments: str, cache: str) -> Times:
    """Seconds on the clock, and on the processor (which Windows does not report)."""
    with tempfile.TemporaryDirectory() as folder:
        before, start = os.times(), time.perf_counter()
        done = subprocess.run(
            [python, *shlex.split(arguments)],
            cwd=folder,
            env=os.environ | {"NUMBA_CACHE_DIR": cache},
            capture_output=True,
            text=True,
        )
        elapsed, after = time.perf_counter() - start, os.times()
    if done.returncode:
        sys.exit(done.stderr)
    return elapsed, sum(after[2:4]) - sum(before[2:4])


def median(times: list[Times]) -> Times:
    clock, processor = zip(*times, strict=True)
    return statistics.median(clock), statistics.median(processor)


def shown(times: Times) -> str:
    return "{:.1f} s ({:.1f})".format(*times)


def ratio(ours: Times, theirs: Times) -> str:
    return f"{ours[0] / theirs[0]:.2f}x ({ours[1] / (theirs[1] or float('nan')):.2f})"


def report(name: str, arguments: str, pythons: list[str], repeats: int) -> None:
    """Print a command's times under each Python. They take turns, to share any slow spell."""
    with tempfile.TemporaryDirectory() as caches:
        runs = [(python, arguments, f"{caches}/{index}") for index, python in enumerate(pythons)]
        cold = [timed(*run) for run in runs]
        if name == "train":
            runs.append((sys.executable, "-c 'import torch'", caches))
        rounds = [[timed(*run) for run in runs] for _ in range(repeats)]
    warm = [median(list(times)) for times in zip(*rounds, strict=True)]
    for state, times in (("cold", cold), ("warm", warm)):
        line = f"{name:10}{state:6}{shown(times[0]):16}"
        if len(pythons) > 1:
            line += f"{ratio(times[0], times[1])} of the other's {shown(times[1])}"
        print(line.rstrip(), flush=True)
    if name == "train":
        print(f"{'':32}{ratio(warm[0], warm[-1])} of importing torch, {shown(warm[-1])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="check that it runs")
    parser.add_argument("--against", type=Path, help="another checkout, with its own .venv")
    parser.add_argument("--only", choices=COMMANDS, help="time just this command")
    options = parser.parse_args()
    pythons = [sys.executable]
    if options.against:
        scripts = "Scripts/python.exe" if os.name == "nt" else "bin/python"
        pythons.append(str(options.against.absolute() / ".venv" / scripts))
        if not os.path.exists(pythons[-1]):
            parser.error(f"There is no {pythons[-1]}. Install that checkout first.")
    commands = {options.only: COMMANDS[options.only]} if options.only else COMMANDS
    for name, arguments in (QUICK_COMMANDS if options.quick else commands).items():
        report(name, arguments, pythons, repeats=1 if options.quick else 5)


if __name__ == "__main__":
    main()
