"""How often a bot goes alone where that cannot help, in the first bid of a deal.

At 8 points a march with the partner wins the game too. And an order from first seat gives the
upcard to the other side, so if that is the right bower, no march is possible.
"""

import argparse

import numpy as np

from euchre_agents import load_bot
from euchre_env import CALL_ALONE, BatchEnv
from euchre_env.engine.cards import JACK

DEALS_AT_ONCE = 10_000


def count_loners(name: str, batches: int, seed: int) -> dict[str, tuple[int, int]]:
    """For each kind of position, the lone calls and the bids."""
    bot, env = load_bot(name), BatchEnv(DEALS_AT_ONCE, "tournament")
    counts = np.zeros((2, 2), int)
    for batch in range(batches):
        env.reset(seed=seed * 10**6 + batch)
        views = env.views()
        into_bower = views.take(np.flatnonzero(views["upcard"] % 6 == JACK))
        rows, ours = np.arange(len(views)), views["viewer"] % 2
        views["score"][rows, ours], views["score"][rows, 1 - ours] = 8, rows % 10
        for kind, some in enumerate((views, into_bower)):
            counts[kind] += np.sum(bot.act_batch(some) >= CALL_ALONE), len(some)
    return dict(zip(("at 8 points", "into the right bower"), counts.tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="*", default=["champion"])
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--quick", action="store_true", help="a hundredth of the deals")
    options = parser.parse_args()
    for name in options.bots:
        found = count_loners(name, 1 if options.quick else 100, options.seed)
        for kind, (alone, bids) in found.items():
            print(f"{name}: alone {kind} in {alone:,} of {bids:,} bids")


if __name__ == "__main__":
    main()
