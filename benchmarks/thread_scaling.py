"""How training scales with threads, beside as many separate runs of one thread each.

Separate runs share nothing, so they show the most that the machine can give. That is far less than
their number where cores are hyperthreads. Only the updates are timed, and not the saves.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from training_rate import decisions_a_second

from euchre_agents import load_config


def rate(name: str, threads: int, updates: int) -> float:
    return decisions_a_second(load_config(name, [f"threads={threads}"]), updates)


def measure(name: str, count: int, rounds: int, updates: int) -> None:
    with ProcessPoolExecutor(count, get_context("spawn")) as pool:

        def total(runs: int, threads: int) -> float:
            return sum(pool.map(rate, [name] * runs, [threads] * runs, [updates] * runs))

        total(count, 1)  # so that every process has started
        rates = [(total(1, 1), total(1, count), total(count, 1)) for _ in range(rounds)]
    # Each round's own ratios, since a shared machine's speed drifts between rounds.
    one, threads, separate = np.transpose(rates)
    print(f"{name}: the median of {rounds} rounds, and their middle half")
    for label, ratios in (
        (f"{count} threads ÷ one", threads / one),
        (f"{count} separate runs ÷ one", separate / one),
        ("threads ÷ separate runs", threads / separate),
    ):
        print(
            "  {:26}{:.2f} ({:.2f} to {:.2f})".format(label, *np.percentile(ratios, [50, 25, 75]))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", default=["sprint", "quick"])
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--updates", type=int, default=12, help="to time in each run")
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    for name in options.configs[: 1 if options.quick else None]:
        for count in options.threads:
            measure(name, count, *((1, 1) if options.quick else (9, options.updates)))
