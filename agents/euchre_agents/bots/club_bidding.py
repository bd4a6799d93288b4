"""How a club player bids: count the hand's worth, and compare it with what the seat needs.

The points were fitted to hands played against `club` itself and against `rules`, and rounded.
"""

import numpy as np

from euchre_agents.bots.card_sense import ACES, NINES, lowest
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import (
    CALL,
    CALL_ALONE,
    JACK,
    KING,
    LOWEST_TRUMP,
    PASS,
    left_bower,
    power,
    printed_cards,
    suit_cards,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Table

# Every table has two rows: for a call with the partner, and for going alone.
_WITH_PARTNER, _ALONE = 0, 1

# Trumps by power: 9, 10, (unused), queen, king, ace, left bower, right bower.
_TRUMP = np.array([[19, 19, 0, 19, 20, 21, 23, 32], [18, 18, 0, 18, 19, 22, 30, 32]])
_ACE = np.array([[6, 2], [25, 24]])  # of the other colour; of trump's colour
_KING = np.array([[0, 0], [10, 3]])  # without its ace; with it
_VOID = np.array([12, 15])  # with two or more trumps to ruff with
_OTHER_JACK = np.array([-14, -1])  # a bower if someone else calls the other colour
_NEXT_JACK = np.array([-8, 1])  # round 1: the left bower is the right one if next is called
_UPCARD = np.array([[0, -20, 0, 0], [0, 2, 0, 2]])  # plain, jack: to opponents; to partner
_TURNED_JACK = np.array([6, 8])  # calling next, when its left bower was turned down
_STUCK_DEALER = np.array([0, -17])  # round 2: a pass may leave an opponent stuck
# The worth needed by first seat, second, third and the dealer: to order up, call next, or cross.
_NEEDED = np.array(
    [
        [[82, 43, 78, 56], [40, 57, 45, 57], [63, 39, 38, 57]],
        [[112, 121, 126, 118], [94, 114, 106, 105], [93, 118, 104, 110]],
    ]
)
_FORCED_LONER = 20  # surplus for a call that the Canadian rule turns into a loner
_COSTLY_EUCHRE = 3  # more is needed when a euchred loner costs four


@kernel
def club_bid(view: Table) -> int:
    legal, hand = legal_actions(view), view.hands[view.viewer] + 0
    best_suit, best = PASS, -1000
    for suit in range(4):
        if legal >> suit & (1 << CALL | 1 << CALL_ALONE):
            spare = surplus(view, hand, suit, _WITH_PARTNER)
            if spare > best:
                best_suit, best = suit, spare
    if best < 0 and legal >> PASS & 1:
        return PASS
    if legal >> (CALL_ALONE + best_suit) & 1:
        if loner_can_help(view) and surplus(view, hand, best_suit, _ALONE) >= 0:
            return CALL_ALONE + best_suit
        if not legal >> (CALL + best_suit) & 1:
            return CALL_ALONE + best_suit if best >= _FORCED_LONER else PASS
    return CALL + best_suit


@kernel
def surplus(table: Table, hand: int, trump: int, alone: int) -> int:
    """By how many points `hand` is worth more than the seat to act needs for this call."""
    seat, upcard = table.passes & 3, table.upcard + 0
    is_jack = int(upcard % 6 == JACK)
    if table.passes == 3:
        hand = (hand | 1 << upcard) & ~(1 << best_discard(hand, upcard, alone))
    worth = hand_worth(hand, trump, alone)
    if alone and table.rules.loner_euchre_points == 4:
        worth -= _COSTLY_EUCHRE
    if table.passes < 4:
        if hand >> left_bower(trump) & 1:
            worth += _NEXT_JACK[alone]
        if seat != 3:
            worth += _UPCARD[alone, 2 * (seat & 1) + is_jack]
        return int(worth - _NEEDED[alone, 0, seat])
    is_next = trump == upcard // 6 ^ 3
    if is_next and is_jack:
        worth += _TURNED_JACK[alone]
    if table.rules.stick_the_dealer and not seat & 1:
        worth += _STUCK_DEALER[alone]
    return int(worth - _NEEDED[alone, 1 if is_next else 2, seat])


@kernel
def hand_worth(hand: int, trump: int, alone: int) -> int:
    """The points in five cards, with `trump` as trump."""
    trumps = hand & suit_cards(trump, trump)
    can_ruff, worth = count(trumps) >= 2, 0
    while trumps:
        worth += _TRUMP[alone, power(first(trumps), trump) - LOWEST_TRUMP]
        trumps &= trumps - 1
    for step in range(1, 4):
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
    for step in range(1, 4):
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
    """Whether four points would do more for the seat to act than the two of a march."""
    team = table.to_act & 1
    if not table.rules.hands:
        return bool(table.score[team] + 2 < table.rules.target_score)
    lead = table.score[team] - table.score[1 - team]
    reach = 4 * (table.rules.hands - table.hands_played - 1)  # of the hands after this one
    return bool(lead + 2 <= reach and lead + 4 >= -reach)
