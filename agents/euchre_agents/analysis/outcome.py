"""Shortcuts for playing hands out: when the points are beyond doubt, and which moves are equal."""

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.bits import first
from euchre_env.engine.cards import JACK, NONE, cards_above, left_bower
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.scoring import contract_points, is_settled
from euchre_env.engine.table import (
    DISCARD,
    HAND_OVER,
    PLAY,
    Ints,
    Table,
    Tables,
    all_played,
    deck,
    num_tricks,
    was_ordered_up,
)

MOST_POINTS = 4  # that a team can net in one hand
OPEN = 99  # in place of points: the hand is not decided
_PROOF_TRICKS = 2  # with more left, proving that no play matters costs more than asking a network
PROOF_DEPTH = 4 * _PROOF_TRICKS + 1  # positions in a line of play: four cards a trick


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
def certain_points(table: Table, line: Tables, untried: Ints) -> int:
    """Team 0's net points if every way to finish the hand is shown to give the same, else `OPEN`.

    `line` and `untried` are working memory, each `PROOF_DEPTH` long.
    """
    if table.phase != PLAY:
        return OPEN
    net = _points_by_trumps(table)
    if net == OPEN and table.tricks[0] + table.tricks[1] >= num_tricks(table) - _PROOF_TRICKS:
        return _points_by_trying(table, line, untried)
    return net


@kernel
def _points_by_trumps(table: Table) -> int:
    makers = table.maker & 1
    won = table.tricks[makers] + _sure_tricks(table, makers)
    lost = table.tricks[1 - makers] + _sure_tricks(table, 1 - makers)
    least, most = contract_points(table, won), contract_points(table, num_tricks(table) - lost)
    return OPEN if least != most else -least if makers else least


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
def _points_by_trying(table: Table, line: Tables, untried: Ints) -> int:
    line[0], untried[0] = table, legal_actions(table)
    depth, found = 0, OPEN
    while True:
        move = first(untried[depth])
        untried[depth] &= untried[depth] - 1
        line[depth + 1] = line[depth]
        apply_action(line[depth + 1], move)
        net = settled_points(line[depth + 1])
        if net == OPEN:
            depth += 1
            untried[depth] = legal_actions(line[depth])
            continue
        if found != OPEN and net != found:
            return OPEN
        found = net
        while not untried[depth]:
            if depth == 0:
                return found
            depth -= 1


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
    equal, others, above = 1 << move, legal_actions(table), cards_above(move, table.trump)
    while others:
        other = first(others)
        others &= others - 1
        above_other = cards_above(other, table.trump)
        same_suit = (above >> other | above_other >> move) & 1
        if same_suit and not (above ^ above_other) & deck(table) & ~gone:
            equal |= 1 << other
    return equal
