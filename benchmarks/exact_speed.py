"""Exact exploitability of the built-in network, against the time that `sprint` takes."""

import argparse
import tempfile
import time

from euchre_agents import PolicyBot, exploitability, load_config, train
from euchre_agents.exact.tree import game_tree


def processor_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a short run, and only tiny")
    quick = parser.parse_args().quick
    short = ["total_steps=2000", "evaluation={games: 2, points: 1}"]
    with tempfile.TemporaryDirectory() as folder:
        train(load_config("sprint", short), f"{folder}/warm-up")
        config = load_config("sprint", ["threads=1", *short * quick])
        training = processor_seconds(lambda: train(config, f"{folder}/run"))
        bot = PolicyBot(f"{folder}/run", temperature=1)
    exploitability(bot, "tiny")  # loads the kernels
    game_tree.cache_clear()
    print(f"sprint trains in {training:.1f} processor-seconds.")
    for rules in ["tiny"] if quick else ["tiny", "mini"]:
        for call in ("first call, which builds the tree", "later call"):
            seconds = processor_seconds(lambda rules=rules: exploitability(bot, rules))
            print(f"{rules}, {call}: {seconds:.2f} s, {seconds / training:.3f} of sprint")


if __name__ == "__main__":
    main()
