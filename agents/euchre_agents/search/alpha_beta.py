"""The heart of the solver: with all hands open, can the makers take so many tricks?

A yes-or-no question is alpha-beta with the narrowest window. The search keeps its own stack,
because a cached recursive kernel can crash numba. It gives each suit a byte, weakest card first
and trump on top, so that touching cards are found with one addition. Which card follows or beats
which is copied from the engine.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import SURE_TRICKS
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import (
    NUM_CARDS,
    NUM_SUITS,
    cards_above,
    cards_beating,
    suit_cards,
    suit_of,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import (
    MAX_PLAYS,
    NUM_SEATS,
    TABLE,
    Table,
    next_active,
    num_tricks,
    trick_length,
)

# One record holds all working memory: unlike arrays, it costs nothing to pass between kernels.
SOLVER = np.dtype(
    [
        ("slots", np.int64, (NUM_SUITS * NUM_CARDS,)),  # by trump and card: its bit in the search
        ("same_suit", np.int64, (32,)),  # by slot
        ("beating", np.int64, (32,)),  # by slot
        ("hands", np.int64, (NUM_SEATS,)),
        ("next_seat", np.int64, (NUM_SEATS,)),
        ("left", np.int64, (MAX_PLAYS + 1,)),  # the stack, by ply: cards not yet played,
        ("moves", np.int64, (MAX_PLAYS + 1,)),  # those not yet tried,
        ("promising", np.int64, (MAX_PLAYS + 1,)),  # those to try first,
        ("state", np.int64, (MAX_PLAYS + 1,)),  # and the small numbers, a byte each
        ("bidding", TABLE),  # tables on which callers try moves out
        ("contract", TABLE),
        ("discarding", TABLE),
        ("after_move", TABLE),
    ],
    align=True,
)
Solvers: TypeAlias = NDArray[Any]
Solver: TypeAlias = Any  # one SOLVER record; each thread needs its own

_TRUMP_SHIFT = 24
_CARD_SLOTS = 0x7F7F7F7F  # the top bit of each byte stays clear, and stops a carry


def new_solvers() -> Solvers:
    """An array of one solver. A kernel that made its own could free it while using the record."""
    solvers = np.zeros(1, SOLVER)
    _copy_card_order(solvers)
    return solvers


@kernel
def _copy_card_order(solvers: Solvers) -> None:
    solver = solvers[0]
    for trump in range(NUM_SUITS):
        for card in range(NUM_CARDS):
            suit = suit_of(card, trump)
            below = count(suit_cards(suit, trump) & ~cards_above(card, trump)) - 1
            solver.slots[NUM_CARDS * trump + card] = 8 * (suit ^ trump ^ 3) + below
        for card in range(NUM_CARDS):
            slot = solver.slots[NUM_CARDS * trump + card]
            suit_mask = suit_cards(suit_of(card, trump), trump)
            solver.same_suit[slot] = _to_slots(solver, suit_mask, trump)
            solver.beating[slot] = _to_slots(solver, cards_beating(card, trump), trump)


@kernel
def can_take(solver: Solver, table: Table, target: int) -> bool:
    """Whether the makers can be sure of `target` tricks in all. The cards must be in play."""
    trump, makers, length = table.trump, table.maker & 1, trick_length(table)
    left = 0
    for seat in range(NUM_SEATS):
        hand = 0 if seat == table.sitting_out else table.hands[seat]
        solver.hands[seat] = _to_slots(solver, hand, trump)
        solver.next_seat[seat] = next_active(table, seat)
        left |= solver.hands[seat]
    # `needed` tricks win it for the makers and `fatal` ones for the defenders.
    needed = target - table.tricks[makers]
    fatal = num_tricks(table) + 1 - target - table.tricks[1 - makers]
    if needed <= 0 or fatal <= 0:
        return bool(needed <= 0)
    seat, size, led, best, winner = table.to_act, table.trick_size, 0, 0, 0
    if size:
        led = solver.slots[NUM_CARDS * trump + table.plays[table.num_plays - size]]
        best, winner = solver.slots[NUM_CARDS * trump + table.winning_card], table.winning_seat

    ply = 0
    while True:
        verdict = _verdict(solver, left, seat, makers, needed, fatal) if size == 0 else 0
        if verdict == 0:
            if size == 0:
                moves, promising = _leads(solver, left, seat)
            else:
                moves, promising = _replies(solver, left, seat, length - size, led, best, winner)
            solver.left[ply], solver.promising[ply] = left, promising
            solver.state[ply] = (
                seat | size << 8 | led << 16 | best << 24 | winner << 32 | needed << 40
            ) | fatal << 48
        else:
            # Back up to the last player who dislikes the verdict and has a card left to try.
            while True:
                ply -= 1
                if ply < 0:
                    return verdict > 0
                state, moves = solver.state[ply], solver.moves[ply]
                if moves and (state & 1 == makers) != (verdict > 0):
                    break
            seat, size, led = state & 255, state >> 8 & 255, state >> 16 & 255
            best, winner = state >> 24 & 255, state >> 32 & 255
            needed, fatal = state >> 40 & 255, state >> 48
            left, promising = solver.left[ply], solver.promising[ply]

        slot = first(moves & promising or moves)
        solver.moves[ply] = moves ^ 1 << slot
        left ^= 1 << slot
        ply += 1
        if size == 0:
            led, best, winner = slot, slot, seat
        elif solver.beating[best] >> slot & 1:
            best, winner = slot, seat
        seat, size = solver.next_seat[seat], size + 1
        if size == length:
            to_makers = int(winner & 1 == makers)
            seat, size, needed, fatal = winner, 0, needed - to_makers, fatal - 1 + to_makers


@kernel
def _to_slots(solver: Solver, cards: int, trump: int) -> int:
    slots = 0
    while cards:
        slots |= 1 << solver.slots[NUM_CARDS * trump + first(cards)]
        cards &= cards - 1
    return slots


@kernel
def _verdict(solver: Solver, left: int, leader: int, makers: int, needed: int, fatal: int) -> int:
    """Between tricks: 1 if the makers are sure to succeed, -1 if to fail, and 0 if it is open."""
    hands = solver.hands
    maker_a, maker_b = hands[makers] & left, hands[makers + 2] & left
    other_a, other_b = hands[1 - makers] & left, hands[3 - makers] & left
    if _sure_tricks(maker_a, maker_b, other_a | other_b) >= needed:
        return 1
    if _sure_tricks(other_a, other_b, maker_a | maker_b) >= fatal:
        return -1
    if needed + fatal > 2:
        cashed = _cashing_tricks(solver, left, leader)
        if leader & 1 == makers:
            return int(cashed >= needed)
        return -int(cashed >= fatal)
    best, winner = first(hands[leader] & left), leader  # the last trick plays itself
    for seat in range(NUM_SEATS):
        if hands[seat] & left & solver.beating[best]:
            best, winner = first(hands[seat] & left), seat
    return 1 if winner & 1 == makers else -1


@kernel
def _sure_tricks(hand: int, partners: int, opponents: int) -> int:
    theirs = opponents >> _TRUMP_SHIFT
    mine, other = hand >> _TRUMP_SHIFT, partners >> _TRUMP_SHIFT
    return int(max(SURE_TRICKS[mine, theirs], SURE_TRICKS[other, theirs]))


@kernel
def _cashing_tricks(solver: Solver, left: int, leader: int) -> int:
    """The tricks that the leader can run off, if its top trumps draw all the others."""
    hand = solver.hands[leader] & left
    outranked = left ^ hand  # each of the others' cards is smeared down its own byte
    outranked |= outranked >> 1 & 0x7F7F7F7F
    outranked |= outranked >> 2 & 0x3F3F3F3F
    outranked |= outranked >> 4 & 0x0F0F0F0F
    masters, rounds = hand & ~outranked, 0
    for step in range(1, NUM_SEATS):
        rounds = max(rounds, count((solver.hands[leader ^ step] & left) >> _TRUMP_SHIFT))
    if count(masters >> _TRUMP_SHIFT) < rounds:
        return 0
    return count(masters | hand & -(1 << _TRUMP_SHIFT))


@kernel
def _distinct(cards: int, live: int) -> int:
    """The lowest of each run of `cards` that no other `live` card splits."""
    gaps = _CARD_SLOTS & ~live
    return cards & ~((cards << 1) + gaps)


@kernel
def _playable(solver: Solver, left: int, seat: int, led: int) -> int:
    hand = solver.hands[seat] & left
    return int(hand & solver.same_suit[led] or hand)


@kernel
def _leads(solver: Solver, left: int, seat: int) -> tuple[int, int]:
    """The leads worth trying, and those of them that win the trick for the leader's team."""
    moves = _distinct(solver.hands[seat] & left, left)
    promising, waiting = 0, moves
    while waiting:
        slot = first(waiting)
        waiting &= waiting - 1
        theirs = _playable(solver, left, seat ^ 1, slot) | _playable(solver, left, seat ^ 3, slot)
        ours = _playable(solver, left, seat ^ 2, slot)
        theirs, ours = theirs & solver.beating[slot], ours & solver.beating[slot]
        if not theirs or ours > theirs:  # of two cards that beat the lead, the higher slot wins
            promising |= 1 << slot
    return moves, promising & -(1 << _TRUMP_SHIFT) or promising


@kernel
def _replies(
    solver: Solver, left: int, seat: int, to_come: int, led: int, best: int, winner: int
) -> tuple[int, int]:
    """The cards worth trying, and the promising ones: those that secure a trick in danger."""
    moves = _distinct(_playable(solver, left, seat, led), left | 1 << best)
    beating, threat, help_ = solver.beating[best], 0, 0
    behind = seat
    for _ in range(to_come - 1):
        behind = solver.next_seat[behind]
        if (behind ^ seat) & 1:
            threat = _playable(solver, left, behind, led) & beating
        else:
            help_ = _playable(solver, left, behind, led) & beating
    if help_ > threat or (winner == seat ^ 2 and not threat):
        return moves, ~beating
    for shift in (1, 2, 4, 8, 16):
        threat |= threat >> shift
    return moves, moves & beating & ~threat or ~beating
