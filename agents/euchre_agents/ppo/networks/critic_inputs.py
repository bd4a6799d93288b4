"""What only the critic is told: the other three hands, and who holds each seat."""

import numpy as np

from euchre_agents.network.code import Blocks, Code, Codes, add, live_cards, place, renamed
from euchre_agents.network.inputs import PLAIN
from euchre_agents.ppo.rollout import Rollout
from euchre_agents.ppo.seating import LEARNER
from euchre_env.engine.batch import mover_views
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import JACK, NONE, left_bower, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import ROUND_2, Ints, Table, Tables

_MEMBER_KINDS = 8  # of the pool; any more share inputs

_blocks = Blocks(PLAIN.num_inputs)
_MEMBER = _blocks.take(2, _MEMBER_KINDS)  # as opponents or partner, which
_BID_CARD = _blocks.take(3, 24)  # seat, card
_BID_STRENGTH = _blocks.take(3, 4, 7, 4)  # seat, suit, trumps if it were called, bowers
_CARD = _blocks.take(3, 24)  # seat, place
_TRUMPS = _blocks.take(3, 128)  # seat, a bit for each place
_SUITS = _blocks.take(3, 16)  # seat, a bit for each suit held
_FOLLOWS = _blocks.take(3, 2, 2)  # seat, can follow the lead, has trump
NUM_CRITIC_INPUTS = _blocks.size


def encode_positions(rollout: Rollout, hidden_hands: bool) -> Codes:
    """The plain inputs of each decision, and with `hidden_hands`, those of this module too."""
    views = mover_views(rollout.positions, np.arange(len(rollout)))
    codes = PLAIN.encode(views)
    if hidden_hands:
        _add_hidden(rollout.positions, views, rollout.episodes.seating[rollout.numbers], codes)
    return codes


@kernel
def _add_hidden(tables: Tables, views: Tables, seating: Ints, codes: Codes) -> None:
    for row in range(len(tables)):
        table, view, code = tables[row], views[row], codes[row]
        for other in range(3):  # left, partner, right
            seat = (view.viewer + 1 + other) & 3
            if table.trump == NONE:
                _add_bidder(table, seat, other, code)
            elif seat != table.sitting_out:
                _add_player(view, table.hands[seat], other, code)
            if other < len(_MEMBER) and seating[row, seat] != LEARNER:
                add(code, _MEMBER[other, seating[row, seat] % _MEMBER_KINDS])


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
