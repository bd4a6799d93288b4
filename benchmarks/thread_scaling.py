"""How training scales with threads. Only the updates are timed, and not the curves or the saves."""

import argparse

import numpy as np
from training_rate import decisions_a_second

from euchre_agents import load_config

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", default=["sprint", "quick"])
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    rounds, updates = (1, 1) if options.quick else (9, 12)
    for name in options.configs[: 1 if options.quick else None]:
        configs = [load_config(name, [f"threads={count}"]) for count in (1, *options.threads)]
        # Each round's own ratio, since a shared machine's speed drifts between rounds.
        rates = np.array([[decisions_a_second(c, updates) for c in configs] for _ in range(rounds)])
        quartiles = np.percentile(rates[:, 1:] / rates[:, :1], [25, 50, 75], axis=0).T
        for count, (low, median, high) in zip(options.threads, quartiles, strict=True):
            print(
                f"{name}: {count} threads give {median:.2f}× one "
                f"(the middle half of {rounds} rounds: {low:.2f} to {high:.2f})"
            )
