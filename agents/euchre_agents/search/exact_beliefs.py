"""Exactly where the hidden cards may lie, when every seat is one known bot.

A seat's move depends only on its own cards and on what is public. So one list for each seat serves
every viewer: the hands with which the bot would have made that seat's moves. A world is a hand from
each of three lists, with no card twice. Unlike those of `beliefs`, these worlds are all equally
likely, but the bot is asked about ten thousand hands for each that is played.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import Bot
from euchre_agents.search.rewinding import dealt_hand
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NONE, NUM_CARDS
from euchre_env.engine.chance import below, mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, NUM_SEATS, PLAY, Ints, Table, Tables, was_ordered_up

# Every five cards, as masks in rising order.
_HANDS = np.sort([sum(five) for five in combinations([1 << card for card in range(NUM_CARDS)], 5)])


class Holdings(NamedTuple):
    """The hands that one seat may have, as masks."""

    dealt: Ints
    held: Ints  # what is left of each now

    def where(self, wanted: NDArray[np.bool_]) -> "Holdings":
        return Holdings(self.dealt[wanted], self.held[wanted])


class ExactBeliefs:
    """Follows first hands of games under one set of rules. Threads may share it."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._openings: dict[tuple[int, ...], NDArray[np.int8]] = {}  # the bot's move, by hand

    @staticmethod
    def at_deal(upcard: int) -> list[Holdings]:
        hands = _HANDS[_HANDS >> upcard & 1 == 0]
        return [Holdings(hands, hands)] * NUM_SEATS

    def after(self, seats: list[Holdings], view: Tables, move: int) -> list[Holdings]:
        """Each seat's holdings once the mover, whose `view` this is, has made `move`."""
        mover, phase, seats = int(view["viewer"][0]), view["phase"][0], list(seats)
        own, truth = seats[mover], dealt_hand(view[0], mover)
        if phase == PLAY:
            seats = [each.where(each.dealt >> move & 1 == 0) for each in seats]
            own = own.where(own.held >> move & 1 == 1)
        moves = self._moves(view, own)
        moves[own.dealt == truth] = move  # the true hand must stay, even if the bot plays at random
        if phase == DISCARD:  # nobody sees it, so it rules out no hand
            own = Holdings(own.dealt, (own.held | 1 << int(view["upcard"][0])) & ~(1 << moves))
        else:
            own = own.where(moves == move)
            own = Holdings(own.dealt, own.held & ~(1 << move))  # a bid's id is no card's
        seats[mover] = own
        return seats

    def _moves(self, view: Tables, own: Holdings) -> Ints:
        if view["phase"][0] == PLAY:
            return np.array(self.bot.act_unchecked(_views_holding(view, *own)), np.int64)
        key = tuple(
            view[name][0] for name in ("dealer", "upcard", "phase", "passes", "sitting_out")
        )
        known = self._openings.setdefault(key, np.full(len(_HANDS), NONE, np.int8))
        places = np.searchsorted(_HANDS, own.dealt)
        if (new := known[places] == NONE).any():
            known[places[new]] = self.bot.act_unchecked(_views_holding(view, *own.where(new)))
        return known[places].astype(np.int64)


def hidden_from(view: Tables, seats: list[Holdings]) -> tuple[Holdings, ...]:
    """The holdings of the viewer's three neighbours, clockwise, that have none of its cards."""
    viewer = int(view["viewer"][0])
    own, others = dealt_hand(view[0], viewer), (seats[(viewer + step) & 3] for step in (1, 2, 3))
    return tuple(other.where(other.dealt & own == 0) for other in others)


@kernel
def draw_worlds(view: Table, hidden: tuple[Holdings, ...], key: int, worlds: Tables) -> None:
    """Fill `worlds` with equally likely deals, given `hidden_from(view, ...)`."""
    left, partner, right = hidden
    draw = 0
    for row in range(len(worlds)):
        while True:  # it ends, since the true deal is among those drawn from
            draw += 3
            on_left = below(mix(key, draw), len(left.dealt))
            across = below(mix(key, draw + 1), len(partner.dealt))
            if not left.dealt[on_left] & partner.dealt[across]:
                on_right = below(mix(key, draw + 2), len(right.dealt))
                if not (left.dealt[on_left] | partner.dealt[across]) & right.dealt[on_right]:
                    break
        worlds[row] = view
        worlds[row].viewer = NONE
        for step, pick in enumerate((on_left, across, on_right)):
            seat = (view.viewer + 1 + step) & 3
            _give(worlds[row], seat, hidden[step].dealt[pick], hidden[step].held[pick])


@kernel
def _views_holding(view: Tables, dealt: Ints, held: Ints) -> Tables:
    views = np.empty(len(dealt), view.dtype)
    for row in range(len(views)):
        views[row] = view[0]
        _give(views[row], view[0].viewer, dealt[row], held[row])
    return views


@kernel
def _give(table: Table, seat: int, dealt: int, held: int) -> None:
    table.hands[seat] = held
    if seat == table.dealer and table.phase == DISCARD:
        table.hands[seat] |= 1 << table.upcard
    elif seat == table.dealer and was_ordered_up(table):
        table.discard = first((dealt | 1 << table.upcard) & ~held & ~table.played[seat])
