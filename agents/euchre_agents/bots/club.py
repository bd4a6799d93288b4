"""The `club` bot: the habits of a good club player."""

import numpy as np

from euchre_agents.bots.base import CheckingBot, refuse_small_games
from euchre_agents.bots.club_bidding import best_discard, club_bid
from euchre_agents.bots.club_play import club_card
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, PLAY, Ints, Table, Tables, is_small
from euchre_env.rules import Rules


class ClubBot(CheckingBot):
    """Counts points to bid and counts cards to play. It is deterministic and never searches."""

    def check_rules(self, rules: Rules) -> None:
        rules.require_full_game("The bot club")

    def act_unchecked(self, views: Tables) -> Ints:
        actions, met_small_game = _club_moves(views)  # cheaper than looking first
        if met_small_game:
            refuse_small_games(self, views)
        return actions


@kernel
def _club_moves(views: Tables) -> tuple[Ints, bool]:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        if is_small(views[row]):
            return actions, True
        actions[row] = club_move(views[row])
    return actions, False


@kernel
def club_move(view: Table) -> int:
    """The move of the seat to act, whose view this must be."""
    if view.phase == PLAY:
        return club_card(view)
    if view.phase == DISCARD:
        dealt = view.hands[view.viewer] & ~(1 << view.upcard)
        return best_discard(dealt, view.upcard, int(view.sitting_out == view.viewer ^ 2))
    return club_bid(view)
