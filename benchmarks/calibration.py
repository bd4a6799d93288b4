"""How far the coach's figures are from what then happens, at tables of strangers.

Four of one bot play whole games. In each hand a coach prices a card that a defender played, from
that player's view, and the figure is set against the points that the hand then gave. So a positive
error promises the defenders too much. ± is a 95% interval.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_agents import load_bot
from euchre_agents.coach.estimate import Adviser
from euchre_env import Game, View
from euchre_env.game import OpenPosition
from euchre_env.records import read_egn

COACHES = ("rules", "club", "champion")
TABLES = ("rules", "club", "champion")
KINDS = ("Ordered up", "Second round", "Alone")
WORLDS = 20  # enough, since their noise averages out over the hands


class Case(NamedTuple):
    view: View
    move: int
    points: int  # the net that the mover's team went on to score


def kind_of(hand: OpenPosition) -> str:
    return "Alone" if hand.alone else "Ordered up" if hand.ordered_up else "Second round"


def played_hands(table: str, seed: int) -> Iterator[OpenPosition]:
    """Hands from endless games among four of the bot `table`."""
    bot = load_bot(table, seed)
    for number in count():
        game = Game("tournament", seed * 10**6 + number)
        while not game.is_over:
            game.apply(bot.act(game.view(game.to_act)))
        yield from game.history


def score_before(hand: OpenPosition) -> list[int]:
    return [score - points for score, points in zip(hand.score, hand.points, strict=True)]


def case_in(hand: OpenPosition, trick: int) -> Case:
    """The defenders' first card in `trick`, counted from 0."""
    game = Game.from_deal(hand.dealt, hand.upcard, hand.dealer, score_before(hand), hand.rules)
    for move in hand.actions:
        team = game.to_act % 2
        if game.phase == "play" and len(game.tricks) == trick and team != game.maker % 2:
            break
        game.apply(move)
    return Case(game.view(game.to_act), move, hand.points[team] - hand.points[1 - team])


def table_cases(table: str, kind: str, hands: int, trick: int, seed: int) -> list[Case]:
    if (table, kind) == ("rules", "Alone"):
        return []  # it never goes alone
    of_kind = (hand for hand in played_hands(table, seed) if kind_of(hand) == kind)
    return [case_in(hand, trick) for hand in islice(of_kind, hands)]


def recorded_cases(folder: Path, kind: str, trick: int) -> list[Case]:
    """The like from people's games. A deal that is in several files counts once."""
    cases = {}
    for deal in (deal for path in sorted(folder.glob("*.egn")) for deal in read_egn(path).deals):
        if deal.points and (hand := deal.position) and kind_of(hand) == kind:
            case = case_in(hand, trick)
            if view := deal.recorded(case.view):
                cases[hand.upcard, hand.plays] = case._replace(view=view)
    return list(cases.values())


def errors(coach: Adviser, cases: Sequence[Case]) -> NDArray[np.float64]:
    """What the coach promises in each case, less what happened."""
    promised = [
        coach.simulate(view, WORLDS, seed, only=[move]).points(move).value
        for seed, (view, move, _) in enumerate(cases)
    ]
    return np.array(promised) - [case.points for case in cases]


def cell(found: NDArray[np.float64]) -> str:
    if len(found) < 2:
        return ""
    return f"{found.mean():+z.2f} ± {1.96 * found.std(ddof=1) / np.sqrt(len(found)):.2f}"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=1000, help="of each kind, at each table")
    parser.add_argument("--trick", type=int, default=1, choices=range(1, 5), help="of the card")
    parser.add_argument("--coaches", nargs="+", default=COACHES, metavar="BOT")
    parser.add_argument("--records", type=Path, help="a folder of people's games, as .egn files")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--quick", action="store_true", help="only 5 hands of each kind")
    options = parser.parse_args(arguments)
    hands, trick = 5 if options.quick else options.hands, options.trick - 1
    tables = {
        f"`{table}`": [table_cases(table, kind, hands, trick, options.seed) for kind in KINDS]
        for table in TABLES
    }
    if options.records:
        people = [recorded_cases(options.records, kind, trick) for kind in KINDS]
        tables[f"people ({', '.join(str(len(cases)) for cases in people)} hands)"] = people
    print(f"| Coach | Table | {' | '.join(KINDS)} |\n|---|---|{'---:|' * len(KINDS)}")
    for name in options.coaches:
        coach = Adviser(load_bot(name))
        for table, by_kind in tables.items():
            cells = " | ".join(cell(errors(coach, cases)) for cases in by_kind)
            print(f"| `{name}` | {table} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
