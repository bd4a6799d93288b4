"""How often a bot's bid, near the end of a game under random house rules, throws the game away.

Four of the bot play whole games. A few late bids of each are priced by the coach's simulation, on
ever more deals for as long as some other bid may win the game 10 times in 100 more often.
"""

import argparse
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from euchre_agents import load_bot
from euchre_agents.bots.base import Bot
from euchre_agents.coach.estimate import Adviser
from euchre_env import Game, Rules, View, action_name
from euchre_env.engine.cards import PASS

BLUNDER = 0.10  # of a game
WORLDS = (24, 96, 400, 1600)
BIDS_A_GAME = 3


def random_rules(random: np.random.Generator) -> Rules:
    alone, stick, canadian, must_hold, may_discard, lead, penalty, by_hands = (
        random.random(8) < [0.75, *[0.5] * 7]
    ).tolist()
    return Rules(
        going_alone=alone,
        stick_the_dealer=stick,
        canadian_loner=alone and canadian,
        must_hold_trump=must_hold,
        may_discard_upcard=may_discard,
        loner_lead="loner" if lead else "dealer",
        loner_euchre_points=4 if penalty else 2,
        target_score=10 if by_hands else int(random.integers(5, 22)),
        hands=int(random.integers(2, 13)) if by_hands else None,
    )


def is_late(game: Game) -> bool:
    """In the last two hands, or with a team within a loner of the target."""
    if game.rules.hands:
        return game.rules.hands - len(game.history) <= 2
    return game.rules.target_score - max(game.score) <= 4


def late_bids(bot: Bot, seed: int) -> Iterator[tuple[View, int]]:
    random = np.random.default_rng(seed)
    for number in count():
        game, bids = Game(random_rules(random), seed * 10**6 + number), []
        while not game.is_over:
            view = game.view(game.to_act)
            move = bot.act(view)
            if move >= PASS and len(view.legal_actions()) > 1 and is_late(game):
                bids.append((view, move))
            game.apply(move)
        yield from (bids[index] for index in random.permutation(len(bids))[:BIDS_A_GAME])


def given_up(adviser: Adviser, view: View, move: int) -> tuple[float, int] | None:
    """The share of a game that `move` gives up, and the better bid, if that is a blunder."""
    for worlds in WORLDS:
        simulation = adviser.simulate(view, worlds, seed=worlds)
        best = simulation.ranking()[0]
        loss = simulation.win_chance(best, minus=move)
        if best == move or loss.interval[1] < BLUNDER:
            return None
    return (loss.value, best) if loss.value >= BLUNDER else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bots", nargs="*", default=["champion"])
    parser.add_argument("--bids", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--quick", action="store_const", const=5, dest="bids", help="only 5 bids")
    arguments = parser.parse_args()
    for name in arguments.bots:
        bot, blunders = load_bot(name), 0
        adviser = Adviser(bot)
        for view, move in islice(late_bids(bot, arguments.seed), arguments.bids):
            if found := given_up(adviser, view, move):
                blunders += 1
                print(
                    f"  {action_name(move)} for {action_name(found[1])} gives up {found[0]:.0%}, "
                    f"at {view.score} under {view.rules.name}"
                )
        print(f"{name}: {blunders} of {arguments.bids:,} late bids give up {BLUNDER:.0%} of a game")


if __name__ == "__main__":
    main()
