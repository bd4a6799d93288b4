"""What a sweep costs beside bare training, and how fast a dataset is written."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from euchre_agents import train
from euchre_agents.experiments import dataset
from euchre_agents.experiments.grid import plan
from euchre_agents.support.cores import usable_cores

VARY = "ppo.clip=0.1,0.2"
TINY = ["total_steps=1", "ppo.tables=32", "evaluation={games: 2, points: 1}"]


def bare_seconds(folder: Path, seeds: int, settings: list[str]) -> float:
    """The sweep's runs one after another on one thread, in a process that has already started."""
    runs = plan("sprint", [VARY], seeds, folder, [*settings, "threads=1"])
    start = time.perf_counter()
    for run in runs:
        train(run.config, run.folder)
    return time.perf_counter() - start


def sweep_seconds(folder: Path, seeds: int, settings: list[str], jobs: int) -> float:
    """The whole command, from its start to its exit."""
    command = [sys.executable, "-m", "euchre_agents", "sweep", "--config", "sprint", "--vary", VARY]
    command += ["--seeds", str(seeds), "--jobs", str(jobs), "--out", str(folder)]
    command += [f"--set={setting}" for setting in settings]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def time_sweep(folder: Path, quick: bool) -> None:
    seeds, settings, jobs = (1, TINY, 1) if quick else (4, [], min(usable_cores(), 8))
    bare_seconds(folder / "compile", 1, TINY)
    bare = bare_seconds(folder / "bare", seeds, settings)
    swept = sweep_seconds(folder / "sweep", seeds, settings, jobs)
    print(f"sprint, 2 settings by {seeds} seeds")
    print(f"  bare training, on one core  {bare:6.1f} s")
    print(f"  euchre sweep --jobs {jobs}       {swept:6.1f} s")
    print(f"  The sweep takes {swept * jobs / bare:.2f}x the bare time shared among its cores.")


def time_datasets(folder: Path, games: int) -> None:
    print("dataset, on one core")
    for bot in ("club", "champion-1"):
        dataset(bot, games=1, out=folder / "compile.npz")
        start = time.process_time()
        written = dataset(bot, games=games, out=folder / f"{bot}.npz")
        millions = 60e-6 * written.decisions / max(time.process_time() - start, 1e-3)
        size = written.path.stat().st_size / written.decisions
        print(f"  {bot:9} {millions:5.1f} million decisions a minute, {size:.0f} bytes each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    parser.add_argument("--only", choices=["sweep", "dataset"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "dataset":
            time_sweep(Path(scratch), options.quick)
        if options.only != "sweep":
            time_datasets(Path(scratch), 2 if options.quick else 3000)
