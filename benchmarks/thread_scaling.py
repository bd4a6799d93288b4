"""How training scales with threads here, and what holds it back on more cores than there are here.

For that, one thread does the work as if it were many. Timing each job shows how long they would
take side by side, and py-spy finds how much of the jobs' time holds the GIL.
"""

import argparse
import heapq
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from euchre_agents import Progress, load_config
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.machine import Workers, use_threads
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.ppo.training import advance
from euchre_agents.support.cores import usable_cores

SAMPLES_A_SECOND = 250


class Pretending(Workers):
    """Cuts work up for `count` threads, and then does it all on one."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count, self.shared, self.longest = count, 0.0, 0.0

    def map(self, job: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        items = list(items)
        return self.side_by_side(job, items) if len(items) > 1 else list(map(job, items))

    def side_by_side(self, job: Callable[[Any], Any], items: list[Any]) -> list[Any]:
        results, clocks = [], [0.0] * self.count
        for item in items:
            start = time.thread_time()
            results.append(job(item))
            heapq.heapreplace(clocks, clocks[0] + time.thread_time() - start)
        self.shared, self.longest = self.shared + sum(clocks), self.longest + max(clocks)
        return results


class Trainer:
    def __init__(self, name: str, quick: bool) -> None:
        config = load_config(name, ["total_steps=1e12", *["ppo.tables=256"] * quick])
        ranks, self.seconds = Ranks(torch.device("cpu")), 0.01 if quick else 0.4
        self.parts = Learner(config, ranks), SelfPlay(config, ranks), Progress()
        self.on_threads("auto", 8)  # past the first updates, in which play is random

    def train(self, workers: Workers, repeats: int = 1) -> int:
        end, before = time.perf_counter() + repeats * self.seconds, self.parts[2].steps
        while time.perf_counter() < end:
            advance(*self.parts, workers)
        return self.parts[2].steps - before

    def on_threads(self, threads: Any, repeats: int = 1) -> int:
        with use_threads(threads, one_stream=False) as workers:
            return self.train(workers, repeats)


def measured_scaling(trainer: Trainer, repeats: int) -> None:
    """Each round's ratio to one thread, since a shared machine's speed drifts between rounds."""
    counts, rounds = sorted({1, 2, 8, usable_cores()}), []
    for _ in range(repeats):
        rates = []
        for count in counts:
            start = time.perf_counter()
            rates.append(trainer.on_threads(count) / (time.perf_counter() - start))
        rounds.append(np.divide(rates, rates[0]))
    quartiles = np.percentile(rounds, [25, 50, 75], axis=0).T
    for count, (low, median, high) in zip(counts[1:], quartiles[1:], strict=True):
        print(
            f"  {count} threads on {usable_cores()} cores give {median:.2f}× one "
            f"(the middle half of {repeats} rounds: {low:.2f} to {high:.2f})"
        )


def implied_scaling(trainer: Trainer, threads: int, spy: str | None) -> None:
    with use_threads(1, one_stream=False), tempfile.TemporaryDirectory() as folder:
        workers = Pretending(threads)
        sums = np.zeros((2, 2))  # seconds and steps, uncut and cut up
        for _ in range(8):
            for tally, each in zip(sums, (Workers(), workers), strict=True):
                start, steps = time.thread_time(), trainer.train(each)
                tally += time.thread_time() - start, steps
        alone, (total, steps) = sums[0, 0] / sums[0, 1], sums[1]
        serial, with_gil = total - workers.shared, float("nan")
        if spy:
            stacks = Path(folder, "stacks")
            command = [spy, "record", "--pid", str(os.getpid()), "--gil", "--nonblocking"]
            command += ["--rate", str(SAMPLES_A_SECOND), "--format", "raw", "--output", str(stacks)]
            with subprocess.Popen([*command, "--duration", "10"], stdout=subprocess.DEVNULL) as job:
                while job.poll() is None:
                    trainer.train(Pretending(threads))
            lines = [line for line in stacks.read_text().splitlines() if "side_by_side" in line]
            with_gil = sum(int(line.split()[-1]) for line in lines) / SAMPLES_A_SECOND / 10
    # At worst, the time that holds the GIL overlaps nothing.
    best, worst = serial + workers.longest, serial + workers.longest + with_gil * total
    print(
        f"  cut up for {threads:2}: {serial / total:.1%} serial, {with_gil:.1%} more with the GIL, "
        f"which implies {alone * steps / worst:.1f}× to {alone * steps / best:.1f}×"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", default=["sprint", "quick"])
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    folders = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    py_spy = None if options.quick else shutil.which("py-spy", path=folders)
    for config_name in ["sprint"] if options.quick else options.configs:
        print(config_name, flush=True)
        subject = Trainer(config_name, options.quick)
        measured_scaling(subject, 1 if options.quick else 21)
        for thread_count in (2, 8, 16):
            implied_scaling(subject, thread_count, py_spy)
