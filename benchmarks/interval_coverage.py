"""How often the coach's 95% intervals hold, at every stage of a hand.

Each position is priced many times, under each renaming of the suits that keeps their colours and
with a new seed every time. An interval holds if it covers the mean of all the other runs. The
samplers of the two searches are measured in the same way, with the coach's intervals. A cell
gives the share that hold for a move's points, and then for its lead in the chance of winning.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from calibration import TABLES, played_hands, score_before

from euchre_agents import load_bot
from euchre_agents.coach.estimate import Adviser, Simulation, chances_after
from euchre_agents.coach.renaming import RENAMINGS, renamed_action_ids
from euchre_agents.coach.review import has_choice
from euchre_agents.search.beliefs import Worlds, likely_worlds
from euchre_agents.search.inference import likelihood
from euchre_agents.search.lookahead import LookaheadBot
from euchre_agents.search.player_model import Floats
from euchre_agents.search.sampler import sample_worlds
from euchre_env import Game, View
from euchre_env.engine.batch import copied
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Ints, Tables
from euchre_env.game import OpenPosition

STAGES = ("Round 1", "Round 2", "Discard", "Trick 1", "Trick 2", "Trick 3", "Trick 4")
SAMPLERS = ("champion", "club", "rules", "champion+search", "search")

Simulate = Callable[[View, int, int], Simulation]  # takes a view, the worlds and a seed


class Position(NamedTuple):
    hand: OpenPosition
    turn: int  # how many of the hand's moves have been made

    def view(self, suits: Ints = RENAMINGS[0]) -> View:
        return next(islice(replayed(self.hand, suits), self.turn, None))


def replayed(hand: OpenPosition, suits: Ints = RENAMINGS[0]) -> Iterator[View]:
    """Each mover's view in turn, with the hand's suits renamed."""
    renamed = renamed_action_ids(suits).tolist()
    dealt = [[renamed[card] for card in cards] for cards in hand.dealt]
    game = Game.from_deal(dealt, renamed[hand.upcard], hand.dealer, score_before(hand), hand.rules)
    for move in hand.actions:
        yield game.view(game.to_act)
        game.apply(renamed[move])


def stage_of(view: View) -> str:
    if view.phase == "play":
        return f"Trick {len(view.tricks) + 1}"
    return view.phase.replace("_", " ").capitalize()


def positions(stage: str, tables: Sequence[str], seed: int) -> Iterator[Position]:
    """Real choices at `stage`, at most one from a hand, from the tables of bots in turn."""
    rng = np.random.default_rng(seed)

    def at_table(table: str) -> Iterator[Position]:
        for hand in played_hands(table, seed):
            turns = [
                turn
                for turn, view in enumerate(replayed(hand))
                if stage_of(view) == stage and is_open(view) and has_choice(view)
            ]
            if turns:
                yield Position(hand, rng.choice(turns))

    return map(next, cycle([at_table(table) for table in tables]))


def is_open(view: View) -> bool:
    """Whether the tricks taken leave the points in doubt. If not, every interval would hold."""
    if view.maker is None:
        return True
    won, lost = view.tricks_won[view.maker % 2], view.tricks_won[1 - view.maker % 2]
    return lost < 3 and not (won >= 3 and lost)


def sampler(name: str) -> Simulate:
    """The coach with the bot `name`, or the worlds of a search played out by the champion."""
    if "search" not in name:
        return Adviser(load_bot(name)).simulate
    model = LookaheadBot(load_bot("champion")).model

    def draw(view: View, worlds: int, seed: int) -> Worlds:
        if name == "champion+search":
            return likely_worlds(view.record.copy(), model, np.array([worlds]), np.array([seed]))
        tables = sample_worlds(view.record, worlds, seed)
        return Worlds(tables, np.zeros(len(tables), np.int64), _likelihoods(tables, view.seat))

    def simulate(view: View, worlds: int, seed: int) -> Simulation:
        tables, _, weights = draw(view, worlds, seed)
        nets = {
            move: model.play_out(copied(tables), np.full(len(tables), move))
            for move in view.legal_actions()
        }
        return Simulation(weights / weights.sum(), nets, {}, chances_after(view))

    return simulate


@kernel
def _likelihoods(worlds: Tables, viewer: int) -> Floats:
    scratch = np.empty(2, worlds.dtype)
    return np.array([likelihood(worlds[row], viewer, scratch) for row in range(len(worlds))])


def coverage(simulate: Simulate, position: Position, worlds: int, runs: int) -> Floats:
    """The share of intervals that hold: for each move's points, and its lead over the one made."""
    made, moves = position.hand.actions[position.turn], position.view().legal_actions()
    figures = []
    for seed, suits in zip(range(runs), cycle(RENAMINGS)):
        simulation = simulate(position.view(suits), worlds, seed)
        renamed = renamed_action_ids(suits).tolist()
        points = [simulation.points(renamed[move]) for move in moves]
        leads = [simulation.win_chance(renamed[move], minus=renamed[made]) for move in moves]
        figures.append([[(value, *interval) for value, interval in row] for row in (points, leads)])
    values, lows, highs = np.moveaxis(figures, -1, 0)  # each by run, kind of figure, and move
    others = (values.sum(axis=0) - values) / (runs - 1)
    held = ((lows - 1e-9 <= others) & (others <= highs + 1e-9)).mean(axis=0)
    uncertain = (highs > lows).any(axis=0)  # a move's lead over its equal is exactly 0
    return np.array(
        [shares[counted].mean() for shares, counted in zip(held, uncertain, strict=True)]
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=45, help="at each stage")
    parser.add_argument("--runs", type=int, default=16, help="of each position")
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--samplers", nargs="+", default=SAMPLERS, metavar="BOT")
    parser.add_argument("--tables", nargs="+", default=TABLES, metavar="BOT")
    parser.add_argument("--stages", nargs="+", default=STAGES, choices=STAGES, metavar="STAGE")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--quick", action="store_true", help="only 2 positions at each stage")
    options = parser.parse_args(arguments)
    size = 2 if options.quick else options.positions
    stages = [[*islice(positions(s, options.tables, options.seed), size)] for s in options.stages]
    print(f"| Bot | {' | '.join(options.stages)} |\n|---|{'---:|' * len(stages)}")
    for name in options.samplers:
        simulate, cells = sampler(name), []
        for stage in stages:
            held = [coverage(simulate, each, options.worlds, options.runs) for each in stage]
            cells.append("{:.0%}, {:.0%}".format(*np.mean(held, axis=0)))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
