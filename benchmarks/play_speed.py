"""What `run.play` costs, as a ratio to the forward passes that it needs, on one thread.

It is timed from inside an algorithm. The passes are over the same decisions, 1,024 at a time: once
from fresh positions, as `play` has them, and once from inputs that are already made.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import torch

from euchre_agents import load_config, train

EXAMPLES = Path(__file__).parents[1] / "examples"
NETWORKS = {
    "built-in": "sprint",
    **{name: EXAMPLES / f"{name}.yaml" for name in ("features", "mlp")},
}


class Stopwatch:
    def __init__(self, run, hands=4096):
        self.run, self.network, self.hands = run, run.make_network(), hands

    def update(self):
        start = time.process_time()
        batch = self.run.play(self.network, self.hands)
        playing = time.process_time() - start
        parts = [batch.inputs[row : row + 1024] for row in range(0, len(batch), 1024)]
        fresh, ready = self.passes(parts), self.passes(parts)
        return {"fresh": playing / fresh, "ready": playing / ready, "rate": len(batch) / playing}

    @torch.no_grad()
    def passes(self, parts):
        start = time.process_time()
        for inputs in parts:
            self.network(inputs)
        return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    quick = parser.parse_args().quick
    settings = [f"algorithm='{Path(__file__).resolve()}:Stopwatch'", "threads=1"]
    settings += ["evaluation={games: 2, points: 1}", f"total_steps={1 if quick else 2e6}"]
    print(f"{'':10}{'decisions/s':>12}{'÷ passes':>10}{'÷ passes on ready inputs':>26}")
    for name, config in NETWORKS.items():
        seen = []
        with tempfile.TemporaryDirectory() as folder:
            watch = lambda progress, seen=seen: seen.append(progress.metrics)  # noqa: E731
            train(load_config(config, settings), folder, watch=watch)
        rate, fresh, ready = (
            median(m[tag] for m in seen[1:]) for tag in ("rate", "fresh", "ready")
        )
        print(f"{name:10}{rate:12,.0f}{fresh:10.2f}{ready:26.2f}")
