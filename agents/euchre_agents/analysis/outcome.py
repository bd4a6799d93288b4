"""Shortcuts for playing hands out: when the points are beyond doubt, and which moves are equal."""

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import (
    JACK,
    NONE,
    cards_above,
    cards_beating,
    left_bower,
    legal_cards,
    suit_cards,
    suit_of,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.scoring import contract_points, is_settled
from euchre_env.engine.table import (
    DISCARD,
    HAND_OVER,
    NUM_SEATS,
    PLAY,
    Table,
    all_played,
    deck,
    num_tricks,
    was_ordered_up,
)

MOST_POINTS = 4  # that a team can net in one hand
OPEN = 99  # in place of points: the hand is not decided


def _sure_trump_tricks() -> NDArray[np.int8]:
    """By one hand's trumps and both opponents': the tricks its team takes however it goes.

    Each of the hand's trumps falls in a different trick, which only a higher trump can take.
    """
    sizes = np.array([trumps.bit_count() for trumps in range(128)], np.int8)
    above = sizes[np.arange(128) >> np.arange(8)[:, None]]
    return np.asarray((above[:, :, None] - above[:, None, :]).max(axis=0))


SURE_TRICKS = _sure_trump_tricks()  # a set of trumps is seven bits, weakest first


@kernel
def settled_points(table: Table) -> int:
    """Team 0's net points if the tricks taken so far fix them, else `OPEN`."""
    if table.phase >= HAND_OVER:
        return int(table.points[0] - table.points[1])
    if not is_settled(table):
        return OPEN
    makers = table.maker & 1
    points = contract_points(table, table.tricks[makers])
    return -points if makers else points


@kernel
def certain_points(table: Table) -> int:
    """Team 0's net points if every way to finish is shown to give the same, else `OPEN`."""
    if table.phase != PLAY:
        return OPEN
    makers, left = table.maker & 1, num_tricks(table) - table.tricks[0] - table.tricks[1]
    # With more than two tricks left, trying every play would cost more than asking a network.
    if left == 2:
        fewest, most = _last_two_tricks(table, makers)
    else:
        fewest, most = _sure_tricks(table, makers), left - _sure_tricks(table, 1 - makers)
    worst = contract_points(table, table.tricks[makers] + fewest)
    best = contract_points(table, table.tricks[makers] + most)
    return OPEN if worst != best else -worst if makers else worst


@kernel
def _sure_tricks(table: Table, team: int) -> int:
    theirs = _trumps(table, 1 - team) | _trumps(table, 3 - team)
    mine, partners = _trumps(table, team), _trumps(table, team + 2)
    return int(max(SURE_TRICKS[mine, theirs], SURE_TRICKS[partners, theirs]))


@kernel
def _trumps(table: Table, seat: int) -> int:
    """A bit for each trump that `seat` holds or is winning this trick with, weakest first."""
    if seat == table.sitting_out:
        return 0
    hand, trump = int(table.hands[seat]), table.trump
    if table.trick_size and seat == table.winning_seat:
        hand |= 1 << table.winning_card
    printed = hand >> 6 * trump & 63
    bowers = (hand >> left_bower(trump) & 1) | (printed >> JACK & 1) << 1
    return int(printed & 0b11 | printed >> 3 << 2 | bowers << 5)  # the jack moves to the top


@kernel
def _last_two_tricks(table: Table, team: int) -> tuple[int, int]:
    """The fewest and the most of them that `team` takes, over every way to play."""
    hands, trump, held, fewest, most = table.hands, table.trump, 0, 2, 0
    for seat in range(NUM_SEATS):
        held |= hands[seat] * (seat != table.sitting_out)
    ours = hands[team] | hands[team + 2] | table.played[team] | table.played[team + 2]
    starts = 1 << table.winning_card if table.trick_size else hands[table.to_act]
    while starts:
        start = first(starts)
        starts &= starts - 1
        led = table.led_suit if table.trick_size else suit_of(start, trump)
        lowest, higher = 1 << start, 0  # of the cards that each seat still to play may choose from
        for seat in range(NUM_SEATS):
            is_to_play = count(hands[seat] & ~(1 << start)) == 2  # one who sits out holds more
            legal = legal_cards(hands[seat], led, trump) * is_to_play
            lowest, higher = lowest | legal & -legal, higher | legal & legal - 1
        swapped = higher
        for _ in range(1 << count(higher)):  # each subset of seats that play their higher card
            trick = lowest ^ _hands_with(table, swapped)
            taker, last = _taker(trick, start, trump), held & ~trick
            last_taker = _taker(last, first(_hands_with(table, 1 << taker) & last), trump)
            taken = (ours >> taker & 1) + (ours >> last_taker & 1)
            fewest, most, swapped = min(fewest, taken), max(most, taken), swapped - 1 & higher
    return fewest, most


@kernel
def _hands_with(table: Table, cards: int) -> int:
    """All that is held by the seats that hold or have played any of `cards`."""
    found = 0
    for seat in range(NUM_SEATS):
        found |= table.hands[seat] * ((table.hands[seat] | table.played[seat]) & cards != 0)
    return found


@kernel
def _taker(trick: int, winning: int, trump: int) -> int:
    """The card of the mask `trick` that takes it, from one that is `winning` so far."""
    for _ in range(NUM_SEATS - 1):  # always, as a loop's early end could not be predicted
        winning = first(trick & cards_beating(winning, trump) or 1 << winning)
    return winning


@kernel
def equal_moves(table: Table, move: int) -> int:
    """Mask of the legal moves that are as good as `move` for certain, itself included.

    Two cards of a suit are equal when the mover knows that no card that matters lies between.
    """
    if table.phase != PLAY and table.phase != DISCARD:
        return 1 << move
    gone = all_played(table) | table.hands[table.to_act]
    if not was_ordered_up(table):
        gone |= 1 << table.upcard
    elif table.to_act == table.dealer and table.discard != NONE:
        gone |= 1 << table.discard
    if table.winning_card != NONE:
        gone &= ~(1 << table.winning_card)
    equal, above = 1 << move, cards_above(move, table.trump)
    others = legal_actions(table) & suit_cards(suit_of(move, table.trump), table.trump) & ~equal
    while others:
        other = first(others)
        others &= others - 1
        between = (above ^ cards_above(other, table.trump)) & deck(table) & ~gone
        equal |= (between == 0) << other
    return equal
