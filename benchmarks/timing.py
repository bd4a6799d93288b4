"""Side-by-side timing for the benchmarks: interleaved repeats, and the median of each."""

import statistics
import time
from collections.abc import Callable, Mapping


def median_rates(
    jobs: Mapping[str, Callable[[], float]],
    repeats: int = 5,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """Units a second for each job, a function that does some work and returns how many units.

    Each job first runs once untimed, to compile and to warm the caches. The jobs then take turns,
    so that a slow spell of the machine falls on all alike. The default clock counts this
    process's CPU time; pass `time.perf_counter` for work that uses several cores.
    """
    for job in jobs.values():
        job()
    rates: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            units, start = 0.0, clock()
            while (elapsed := clock() - start) == 0 or not units:  # some clocks tick coarsely
                units += job()
            rates[name].append(units / elapsed)
    return {name: statistics.median(values) for name, values in rates.items()}
