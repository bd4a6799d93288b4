"""What only the critic is told: the other three hands, and who holds each seat."""

from dataclasses import replace

import numpy as np

from euchre_agents.network.code import Blocks, Code, Codes, add, live_cards, place, renamed
from euchre_agents.network.inputs import PLAIN
from euchre_env.engine.batch import mover_views
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import JACK, NONE, left_bower, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import ROUND_2, Ints, Table, Tables, num_players, seat_at

_MEMBER_KINDS = 8  # of the pool; any more share inputs

_blocks = Blocks(PLAIN.num_inputs)
_MEMBER = _blocks.take(2, _MEMBER_KINDS)  # as opponents or partner, which
_BID_CARD = _blocks.take(3, 24)  # seat, card
_BID_STRENGTH = _blocks.take(3, 4, 7, 4)  # seat, suit, trumps if it were called, bowers
_CARD = _blocks.take(3, 24)  # seat, place
_TRUMPS = _blocks.take(3, 128)  # seat, a bit for each place
_SUITS = _blocks.take(3, 16)  # seat, a bit for each suit held
_FOLLOWS = _blocks.take(3, 2, 2)  # seat, can follow the lead, has trump
WITH_HIDDEN_CARDS = replace(PLAIN, name="critic", num_inputs=_blocks.size)


def encode_positions(tables: Tables, members: Ints | None) -> Codes:
    """The plain inputs of each table's mover, and with `members`, those of this module too.

    `members[row, seat]` is the number of the pool's member in that seat, or NONE.
    """
    views = mover_views(tables, np.arange(len(tables)))
    codes = PLAIN.encode(views)
    if members is not None:
        _add_hidden(tables, views, members, codes)
    return codes


@kernel
def _add_hidden(tables: Tables, views: Tables, members: Ints, codes: Codes) -> None:
    for row in range(len(tables)):
        table, view, code = tables[row], views[row], codes[row]
        for other in range(num_players(table) - 1):  # left, partner, right
            seat = seat_at(table, 1 + other, view.viewer)
            if table.trump == NONE:
                _add_bidder(table, seat, other, code)
            elif seat != table.sitting_out:
                _add_player(view, table.hands[seat], other, code)
            if other < len(_MEMBER) and members[row, seat] != NONE:
                add(code, _MEMBER[other, members[row, seat] % _MEMBER_KINDS])


@kernel
def _add_bidder(table: Table, seat: int, other: int, code: Code) -> None:
    hand = cards = int(table.hands[seat])
    while cards:
        add(code, _BID_CARD[other, renamed(code, first(cards))])
        cards &= cards - 1
    for suit in range(4):
        slot = code.slots[suit]
        if slot == 0 and table.phase == ROUND_2:
            continue
        held = hand | 1 << table.upcard if slot == 0 and seat == table.dealer else hand
        bowers = 2 * (held >> 6 * suit + JACK & 1) + (held >> left_bower(suit) & 1)
        trumps = count(held & suit_cards(suit, suit))
        add(code, _BID_STRENGTH[other, slot, trumps, bowers])


@kernel
def _add_player(view: Table, hand: int, other: int, code: Code) -> None:
    live, cards, places, suits = live_cards(view), int(hand), 0, 0
    while cards:
        number = place(code, first(cards), live, view.trump)
        add(code, _CARD[other, number])
        places |= 1 << number
        cards &= cards - 1
    for suit in range(4):
        if hand & suit_cards(suit, view.trump):
            suits |= 1 << code.slots[suit]
    add(code, _TRUMPS[other, places & 127])
    add(code, _SUITS[other, suits])
    if view.led_suit != NONE:
        follows = suits >> code.slots[view.led_suit] & 1
        add(code, _FOLLOWS[other, follows, suits & 1])
