"""The open-hand solver against OpenSpiel's Python alpha-beta, on the same hands and one core.

Each hand is dealt at random, bid by the `club` bot under `tournament` rules, and solved from the
opening lead. The two solvers must agree on every value.
"""

import argparse
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms.minimax import _alpha_beta
from timing import median_rates

from euchre_agents.bots.club import ClubBot
from euchre_agents.search.solver import solve, solve_tables
from euchre_env import Game

SPIEL_PASS, SPIEL_SUIT, SPIEL_ALONE, SPIEL_WITH_PARTNER = 24, 25, 29, 30


class TeamZero(int):
    """Player 0, equal to its partner too: OpenSpiel's search knows only one maximising player."""

    def __eq__(self, player: Any) -> bool:
        return bool(player % 2 == 0)


def at_opening_lead(seed: int) -> Game:
    game, bot = Game("tournament", seed), ClubBot()
    while game.phase != "play":
        game.apply(bot.act(game.view(game.to_act)))
    return game


def spiel_state(game: Game) -> Any:
    """The same position in OpenSpiel, which numbers cards by rank and deals to the dealer first."""
    cards = [game.dealt[(game.dealer + turn) % 4][turn // 4] for turn in range(20)]
    discard = [] if game.discard is None else [game.discard]
    spiel_card = [4 * (card % 6) + card // 6 for card in range(24)]
    state = pyspiel.load_game("euchre").new_initial_state()
    for action in (
        game.dealer,
        *(spiel_card[card] for card in (*cards, game.upcard)),
        *[SPIEL_PASS] * (len(game.bids) - 1),
        SPIEL_SUIT + game.trump,
        *(spiel_card[card] for card in discard),
        SPIEL_ALONE if game.alone else SPIEL_WITH_PARTNER,
    ):
        state.apply_action(action)
    return state


def spiel_points(state: Any) -> float:
    # The public wrapper refuses any game that is not for two players with perfect information.
    return float(_alpha_beta(state, 20, -np.inf, np.inf, None, TeamZero(0))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few hands, timed once")
    quick = parser.parse_args().quick
    games = [at_opening_lead(seed) for seed in range(4 if quick else 100)]
    states = [spiel_state(game) for game in games]
    tables = np.concatenate([game.record for game in games])
    if [spiel_points(state) for state in states] != solve_tables(tables).tolist():
        raise SystemExit("The two solvers disagree.")

    peer = "OpenSpiel's Python alpha-beta"
    rates = median_rates(
        {
            peer: lambda: len([spiel_points(state) for state in states]),
            "solve, which values every lead": lambda: len([solve(game) for game in games]),
            "solve_tables": lambda: len(solve_tables(tables)),
        },
        repeats=1 if quick else 3,
    )
    print(f"{len(games)} open hands, on whose values both solvers agree")
    for name, rate in rates.items():
        print(f"{name:32}{rate:12,.0f} hands a second{rate / rates[peer]:10,.1f}x")


if __name__ == "__main__":
    main()
