"""How a club player bids: count the hand's worth, and compare it with what the seat needs.

The points were fitted to hands played against `club` itself and against `rules`, and rounded.
"""

import numpy as np

from euchre_agents.bots.card_sense import ACES, lowest
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import (
    CALL,
    CALL_ALONE,
    JACK,
    KING,
    LOWEST_TRUMP,
    NINES,
    NONE,
    NUM_SUITS,
    PASS,
    left_bower,
    power,
    printed_cards,
    suit_cards,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import LONE_MARCH, NUM_SEATS, Table

# Every table has two rows: for a call with the partner, and for going alone. A card counts for
# what it adds to calling over passing, so one that would defend as well, such as an ace, is cheap.
_WITH_PARTNER, _ALONE = 0, 1

# Trumps by power: 9, 10, (unused), queen, king, ace, left bower, right bower.
_TRUMP = np.array([[19, 19, 0, 19, 20, 21, 23, 32], [18, 18, 0, 18, 19, 22, 30, 32]])
_ACE = np.array([[6, 2], [25, 24]])  # of the other colour; of trump's colour
_KING = np.array([[0, 0], [10, 3]])  # without its ace; with it
_VOID = np.array([12, 15])  # with two or more trumps to ruff with
_OTHER_JACK = np.array([-14, -1])  # a bower if the other colour is called
_NEXT_JACK = np.array([-8, 1])  # round 1: the left bower is the right one if next is called
_TURNED_JACK = np.array([6, 8])  # calling next, when its left bower was turned down
_BOWER_TO_OPPONENTS = -20

# What first seat, second, third and the dealer need: to order up, to call next, and to cross.
_NEEDED = np.array(
    [
        [[82, 43, 78, 56], [40, 57, 45, 57], [63, 39, 38, 57]],
        [[112, 121, 126, 118], [111, 114, 123, 105], [110, 118, 121, 110]],
    ]
)
_FORCED_LONER = 20  # less is needed when the Canadian rule leaves only a pass or a loner
_COSTLY_EUCHRE = 3  # more is needed when a euchred loner costs four


@kernel
def club_bid(view: Table) -> int:
    legal, hand = legal_actions(view), view.hands[view.viewer]
    suit, spare = best_suit(view, hand, legal)
    if spare < 0 and legal >> PASS & 1:
        return PASS
    if legal >> (CALL_ALONE + suit) & 1:
        lone_spare = surplus(view, hand, suit, _ALONE)
        if not legal >> (CALL + suit) & 1:
            return CALL_ALONE + suit if lone_spare + _FORCED_LONER >= 0 else PASS
        if lone_spare >= 0 and loner_can_help(view):
            return CALL_ALONE + suit
    return CALL + suit


@kernel
def best_suit(table: Table, hand: int, legal: int) -> tuple[int, int]:
    """Of the suits in the `legal` bids, the one with the largest surplus, and that surplus."""
    chosen, best = NONE, -1000
    for suit in range(NUM_SUITS):
        if legal >> suit & (1 << CALL | 1 << CALL_ALONE):
            spare = surplus(table, hand, suit, _WITH_PARTNER)
            if spare > best:
                chosen, best = suit, spare
    return chosen, best


@kernel
def surplus(table: Table, hand: int, trump: int, alone: int) -> int:
    """By how many points `hand` is worth more than the seat to act needs for this call."""
    seat, upcard = table.passes & 3, table.upcard
    worth = -_COSTLY_EUCHRE if alone and table.rules.loner_euchre_points == LONE_MARCH else 0
    if table.passes >= NUM_SEATS:
        is_next = trump == upcard // 6 ^ 3
        if is_next and upcard % 6 == JACK:
            worth += _TURNED_JACK[alone]
        worth -= _NEEDED[alone, 1 if is_next else 2, seat]
    else:
        if seat == 3:
            hand = (hand | 1 << upcard) & ~(1 << best_discard(hand, upcard, alone))
        if hand >> left_bower(trump) & 1:
            worth += _NEXT_JACK[alone]
        if _gives_opponents_the_bower(table):
            worth += _BOWER_TO_OPPONENTS
        worth -= _NEEDED[alone, 0, seat]
    return int(worth + hand_worth(hand, trump, alone))


@kernel
def _gives_opponents_the_bower(table: Table) -> bool:
    return bool(table.passes < NUM_SEATS and table.passes & 1 == 0 and table.upcard % 6 == JACK)


@kernel
def hand_worth(hand: int, trump: int, alone: int) -> int:
    """The points in five cards, with `trump` as trump."""
    trumps = hand & suit_cards(trump, trump)
    can_ruff, worth = count(trumps) >= 2, 0
    while trumps:
        worth += _TRUMP[alone, power(first(trumps), trump) - LOWEST_TRUMP]
        trumps &= trumps - 1
    for step in range(1, NUM_SUITS):
        held, is_next = hand & suit_cards(trump ^ step, trump), int(step == 3)
        has_ace = int(held & ACES != 0)
        worth += has_ace * _ACE[alone, is_next]
        if held & NINES << KING:
            worth += _KING[alone, has_ace]
        if held & NINES << JACK:
            worth += _OTHER_JACK[alone]
        if can_ruff and not held:
            worth += _VOID[alone]
    return worth


@kernel
def best_discard(hand: int, upcard: int, alone: int) -> int:
    """What to put away from the five cards `hand`: a low card, and one that makes a void."""
    trump = upcard // 6
    plain = hand & ~suit_cards(trump, trump)
    if not plain & ~ACES:
        return lowest(plain or hand, trump)
    best_card, least = 0, 1000
    for step in range(1, NUM_SUITS):
        held = plain & printed_cards(trump ^ step)
        if held & ~ACES:
            card = first(held)
            cost = card % 6 + (3 if card % 6 == KING else 0)
            if held == 1 << card:
                cost -= 2 if alone and count(plain) == 2 else 10
            elif held & ACES:
                cost += 2
            if cost < least:
                best_card, least = card, cost
    return best_card


@kernel
def loner_can_help(table: Table) -> bool:
    """Whether a lone march is possible, and would do more for the score than one with partner."""
    if _gives_opponents_the_bower(table):
        return False
    team = table.to_act & 1
    if not table.rules.hands:
        return bool(table.score[team] + 2 < table.rules.target_score)
    lead = table.score[team] - table.score[1 - team]
    reach = LONE_MARCH * (table.rules.hands - table.hands_played - 1)  # of the hands after this one
    return bool(lead + 2 <= reach and lead + LONE_MARCH >= -reach)
