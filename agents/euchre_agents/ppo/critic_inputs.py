"""What only the critic is told: the other three hands, and who holds each seat."""

from euchre_agents.network.code import Blocks, Code, add, live_cards, place, renamed
from euchre_agents.network.inputs import NUM_INPUTS
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import JACK, NONE, left_bower, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table

_STRANGER_KINDS = 8  # any more share inputs

_blocks = Blocks(NUM_INPUTS)
_STRANGER = _blocks.take(2, _STRANGER_KINDS)  # as opponents or partner, which
_BID_CARD = _blocks.take(3, 24)  # seat, card
_BID_STRENGTH = _blocks.take(3, 4, 7, 4)  # seat, suit, trumps if it were called, bowers
_CARD = _blocks.take(3, 24)  # seat, place
_TRUMPS = _blocks.take(3, 128)  # seat, a bit for each place
_SUITS = _blocks.take(3, 16)  # seat, a bit for each suit held
_FOLLOWS = _blocks.take(3, 2, 2)  # seat, can follow the lead, has trump
NUM_CRITIC_INPUTS = _blocks.size


@kernel
def add_stranger(code: Code, stranger: int, is_partner: bool) -> None:
    add(code, _STRANGER + _STRANGER_KINDS * is_partner + stranger % _STRANGER_KINDS)


@kernel
def add_hidden_hands(table: Table, view: Table, code: Code) -> None:
    """Extend the code of `view` with the hands that the viewer cannot see."""
    for other in range(3):
        seat = (view.viewer + 1 + other) & 3
        if table.trump == NONE:
            _add_bidder(table, seat, other, code)
        elif seat != table.sitting_out:
            _add_player(view, table.hands[seat], other, code)


@kernel
def _add_bidder(table: Table, seat: int, other: int, code: Code) -> None:
    hand = cards = int(table.hands[seat])
    while cards:
        add(code, _BID_CARD + 24 * other + renamed(code, first(cards)))
        cards &= cards - 1
    for suit in range(4):
        slot = code.slots[suit]
        if slot == 0 and table.passes >= 4:
            continue
        held = hand | 1 << table.upcard if slot == 0 and seat == table.dealer else hand
        bowers = 2 * (held >> 6 * suit + JACK & 1) + (held >> left_bower(suit) & 1)
        trumps = count(held & suit_cards(suit, suit))
        add(code, _BID_STRENGTH + 112 * other + 28 * slot + 4 * trumps + bowers)


@kernel
def _add_player(view: Table, hand: int, other: int, code: Code) -> None:
    live, cards, places, suits = live_cards(view), int(hand), 0, 0
    while cards:
        number = place(code, first(cards), live, view.trump)
        add(code, _CARD + 24 * other + number)
        places |= 1 << number
        cards &= cards - 1
    for suit in range(4):
        if hand & suit_cards(suit, view.trump):
            suits |= 1 << code.slots[suit]
    add(code, _TRUMPS + 128 * other + (places & 127))
    add(code, _SUITS + 16 * other + suits)
    if view.led_suit != NONE:
        follows = suits >> code.slots[view.led_suit] & 1
        add(code, _FOLLOWS + 4 * other + 2 * follows + (suits & 1))
