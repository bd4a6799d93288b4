"""What each legal move does, in terms that hold for any suit: its *traits*.

A move's logit has a term for each of its traits, so what is learned about emptying one suit, or
winning as cheaply as possible, serves for all.
"""

from euchre_agents.network.code import (
    TRAITS_A_MOVE,
    Blocks,
    Code,
    bit,
    hand_if_called,
    shape_if_called,
    trumps_if_called,
)
from euchre_env.engine.bits import count
from euchre_env.engine.cards import (
    CALL,
    CALL_ALONE,
    LOWEST_TRUMP,
    PASS,
    cards_above,
    cards_beating,
    power,
    suit_cards,
    suit_of,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, ROUND_1, Table, place_of, seat_at, trick_length

# A card's role. A side card has the number given here, and a trump the next one.
_LEAD, _FOLLOW, _RENOUNCE, _BURY = 0, 2, 4, 6

_blocks = Blocks(1)  # trait 0 fills the places that a bid leaves empty
_TRUMPS = _blocks.take(2, 2, 128)  # alone, round, what we would hold as trump
_SHAPE = _blocks.take(2, 2, 4, 4)  # alone, round, side suits, side aces
_STANDING = _blocks.take(8, 4, 3, 2, 2)  # role, cards out above and below, ours above and below
_LENGTH = _blocks.take(8, 6, 3)  # role, cards of the suit that are out, and that we hold
_EFFECT = _blocks.take(8, 3, 2, 3)  # role, (loses, wins, wins cheapest), over whom, players left
_VOIDS = _blocks.take(8, 8, 2)  # role, the seats void in the suit, whether it is the upcard's
_PAST = _blocks.take(8, 5, 8)  # role, who last led the suit, the seats that threw it away
_RANK = _blocks.take(8, 8, 3)  # role, rank, the upcard beats it (no, ours, theirs)
NUM_TRAITS = _blocks.size


@kernel
def add_traits(view: Table, code: Code, out: int) -> None:
    """`out` is the mask of the live cards that the viewer cannot see."""
    past = _past_of_suits(view)
    for choice in range(code.choices):
        action = code.actions[choice]
        if action < PASS:
            _describe_card(view, code, choice, out, past)
        else:
            for index in range(TRAITS_A_MOVE):
                code.traits[choice, index] = 0
            if action >= CALL:
                _describe_call(view, code, choice)


@kernel
def _describe_call(view: Table, code: Code, choice: int) -> None:
    action, held = int(code.actions[choice]), hand_if_called(view)
    suit = (action - CALL) & 3
    trumps, (suits, aces) = trumps_if_called(held, suit), shape_if_called(held, suit)
    round_ = bit(view.phase != ROUND_1)
    for alone in range(1 + (action >= CALL_ALONE)):  # a lone call has the call's traits too
        code.traits[choice, 2 * alone] = _TRUMPS[alone, round_, trumps]
        code.traits[choice, 2 * alone + 1] = _SHAPE[alone, round_, suits, aces]


@kernel
def _describe_card(view: Table, code: Code, choice: int, out: int, past: int) -> None:
    card, trump = int(code.actions[choice]), view.trump
    suit, higher = suit_of(card, trump), cards_above(card, trump)
    out &= suit_cards(suit, trump)
    others = view.hands[view.viewer] & suit_cards(suit, trump) & ~(1 << card)
    role = _BURY if view.phase == DISCARD else _LEAD
    wins = over_opponent = later = 0
    if view.trick_size:
        role = _FOLLOW if suit == view.led_suit else _RENOUNCE
        winners = cards_beating(view.winning_card, trump)
        wins = (winners >> card & 1) * (1 if others & winners & ~higher else 2)
        over_opponent = (view.winning_seat ^ view.viewer) & 1
        later = trick_length(view) - 1 - view.trick_size
    role += suit == trump
    above, below = min(count(out & higher), 3), min(count(out & ~higher), 2)
    ours_above, ours_below = bit(others & higher != 0), bit(others & ~higher != 0)
    voids = 0
    for seat in range(1, 4):
        voids = 2 * voids + (view.voids[seat_at(view, seat, view.viewer)] >> suit & 1)
    last_leader, throwers = past >> 6 * suit + 3 & 0b111, past >> 6 * suit & 0b111
    rank = power(card, trump) - LOWEST_TRUMP * (suit == trump)
    threat = ((out & higher) >> view.upcard & 1) << ((view.dealer ^ view.viewer) & 1)
    code.traits[choice, 0] = _STANDING[role, above, below, ours_above, ours_below]
    code.traits[choice, 1] = _LENGTH[role, min(count(out), 5), min(count(others), 2)]
    code.traits[choice, 2] = _EFFECT[role, wins, over_opponent, later]
    code.traits[choice, 3] = _VOIDS[role, voids, bit(suit == view.upcard // 6)]
    code.traits[choice, 4] = _PAST[role, last_leader, throwers]
    code.traits[choice, 5] = _RANK[role, rank, threat]


@kernel
def _past_of_suits(view: Table) -> int:
    """Six bits for each suit's past.

    The low three are the other seats that threw it away. The high three are 0 if it was never
    led, or else one more than the seat that led it last.
    """
    past = led_suit = left = 0
    for index in range(view.num_plays):
        suit = suit_of(view.plays[index], view.trump)
        seat = place_of(view, view.players[index], view.viewer)
        if left == 0:
            led_suit, left = suit, trick_length(view)
            past = past & ~(0b111000 << 6 * suit) | (1 + seat) << 6 * suit + 3
        elif suit != led_suit:
            past |= (1 << seat >> 1) << 6 * suit
        left -= 1
    return past
