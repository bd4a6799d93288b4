"""The `club` bot: the habits of a good club player."""

import numpy as np

from euchre_agents.bots.base import CheckingBot
from euchre_agents.bots.club_bidding import best_discard, club_bid
from euchre_agents.bots.club_play import club_card
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, PLAY, Ints, Table, Tables


class ClubBot(CheckingBot):
    """Counts points to bid and counts cards to play. It is deterministic and never searches."""

    def act_unchecked(self, views: Tables) -> Ints:
        return _club_moves(views)


@kernel
def _club_moves(views: Tables) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        actions[row] = club_move(views[row])
    return actions


@kernel
def club_move(view: Table) -> int:
    """The move of the seat to act, whose view this must be."""
    if view.phase == PLAY:
        return club_card(view)
    if view.phase == DISCARD:
        dealt = view.hands[view.viewer] & ~(1 << view.upcard)
        return best_discard(dealt, view.upcard, int(view.sitting_out == view.viewer ^ 2))
    return club_bid(view)
