"""The one encoder of observations, action masks and the full state.

An observation holds all that one seat has seen in this hand, and nothing else. Seats count from the
viewer (0 itself, 1 its left, 2 its partner, 3 its right) and pairs are (us, them). Suits and
cards are absolute, as in action ids. `OBSERVATION_LAYOUT` gives each field's slice.

A small game has the same layout, and shows its size there: the two empty seats are void in every
suit, a card that is not in the deck has a `trick_number` of 1, and a short hand has fewer cards.
"""

from collections import namedtuple
from collections.abc import Mapping
from itertools import accumulate
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.cards import DECK, NONE, NUM_ACTIONS, NUM_CARDS, NUM_SUITS
from euchre_env.engine.jit import inlined_kernel, kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.spread import spread
from euchre_env.engine.table import (
    MAX_PLAYS,
    MAX_THROWN_IN,
    NUM_SEATS,
    NUM_TRICKS,
    TABLE,
    Floats,
    Ints,
    Table,
    Tables,
    deck,
    is_alone,
    place_of,
    seat_at,
    trick_length,
    was_ordered_up,
)

Masks: TypeAlias = NDArray[np.int8]

_OBSERVATION_FIELDS = {
    "hand": 24,  # the cards held now
    "played_by": 96,  # 4 x 24: the cards that each seat has played in this hand
    "trick_number": 24,  # for each played card, its trick (1 to 5) / 5
    "current_trick": 24,  # the cards of the trick in progress
    "upcard": 24,
    "discard": 24,  # the viewer's own, as dealer
    "voids": 16,  # 4 x 4: the suits that each seat has failed to follow
    "passes": 8,  # a one for each pass so far, starting left of the dealer
    "phase": 4,  # round 1, round 2, discard, play; zeros once the hand is over
    "dealer": 4,
    "to_act": 4,
    "maker": 4,
    "trump": 4,
    "led_suit": 4,
    "winning_seat": 4,  # of the trick in progress
    "alone": 1,
    "sitting_out": 1,  # whether the viewer is a loner's partner
    "ordered_up": 1,  # whether the dealer took the upcard
    # going_alone, stick_the_dealer, canadian_loner, must_hold_trump, may_discard_upcard,
    # loner_lead == "loner", loner_euchre_points == 4
    "rules": 7,
    "tricks_won": 2,  # / 5
    "score": 2,  # / 10
    "points_needed": 2,  # / 10; zeros in a game of a fixed number of hands
    "target_score": 1,  # / 10; likewise
    "hands_left": 1,  # / 10, this hand included; zero in a game to a target score
    "fixed_hands": 1,  # whether the game is of a fixed number of hands
    "thrown_in_run": 1,  # / 50, at which the game is truncated
}
_HIDDEN_FIELDS = {
    "other_hands": 72,  # 3 x 24: left, partner, right
    "dealer_discard": 24,
    "seat": 4,  # the absolute seat that the other fields count from
}


def _layout(fields: Mapping[str, int]) -> Mapping[str, slice]:
    ends = zip(fields.items(), accumulate(fields.values()), strict=True)
    return MappingProxyType({name: slice(end - size, end) for (name, size), end in ends})


OBSERVATION_LAYOUT = _layout(_OBSERVATION_FIELDS)
OBSERVATION_SIZE = sum(_OBSERVATION_FIELDS.values())
STATE_LAYOUT = _layout(_OBSERVATION_FIELDS | _HIDDEN_FIELDS)
STATE_SIZE = OBSERVATION_SIZE + sum(_HIDDEN_FIELDS.values())

# Where each field starts, in a form that kernels take as a constant.
_AT: Any = namedtuple("_AT", STATE_LAYOUT)(*(part.start for part in STATE_LAYOUT.values()))
_NUM_FLAGS = _AT.tricks_won - _AT.voids
# The `trick_number` of each play in turn, with four players, three and two.
_TRICK_LENGTHS = np.array([[4], [3], [2]])
_TRICK_NUMBERS = ((np.arange(MAX_PLAYS) // _TRICK_LENGTHS + 1) / NUM_TRICKS).astype(np.float32)
_EMPTY_SEATS_VOIDS = 0b1111_1111 << 2 * NUM_SUITS


def observe_views(views: Tables) -> tuple[Floats, Masks]:
    """The observation and the action mask of each view."""
    observations = np.empty((len(views), OBSERVATION_SIZE), np.float32)
    masks = np.empty((len(views), NUM_ACTIONS), np.int8)
    observe_seat(np.require(views, TABLE, ["C", "W"]), NONE, observations, masks)
    return observations, masks


@kernel
def observe_seat(tables: Tables, seat: int, observations: Floats, masks: Masks) -> None:
    """Write what `seat` observes at each table. For views, NONE stands for each one's viewer."""
    for row in range(len(tables)):
        viewer = int(tables[row].viewer) if seat == NONE else seat
        write_observation(tables[row], viewer, observations, row)
        write_mask(seat_actions(tables[row], viewer), masks, row)


@kernel
def observe_states(tables: Tables, seats: Ints) -> Floats:
    """The full state of each table: what its seat observes, then all that is hidden from it."""
    states = np.empty((len(tables), STATE_SIZE), np.float32)
    for row in range(len(tables)):
        table, seat = tables[row], seats[row]
        write_observation(table, seat, states, row)
        for other in range(3):
            hand = table.hands[seat_at(table, 1 + other, seat)]
            spread(states, row, _AT.other_hands + NUM_CARDS * other, hand, NUM_CARDS)
        spread(states, row, _AT.dealer_discard, _bit(table.discard), NUM_CARDS)
        spread(states, row, _AT.seat, 1 << seat, NUM_SEATS)
    return states


@inlined_kernel
def write_observation(table: Table, seat: int, out: Floats, row: int) -> None:
    """Fill the first OBSERVATION_SIZE numbers of `out[row]`, from a table or `seat`'s view of it.

    All of this avoids branches: from one table to the next a processor cannot predict them.
    """
    _write_tricks(table, out, row)
    _write_cards(table, seat, out, row)
    spread(out, row, _AT.voids, _flags(table, seat), _NUM_FLAGS)
    _write_counts(table, seat, out, row)


@kernel
def seat_actions(table: Table, seat: int) -> int:
    """A waiting seat has none: the mover's legal actions would show the mover's cards."""
    return legal_actions(table) if seat == table.to_act else 0


@inlined_kernel
def write_mask(actions: int, masks: Masks, row: int) -> None:
    # The caller finds the actions. A call from here would make numba count a reference to `masks`,
    # with an atomic instruction that waits for every streamed row to reach memory.
    spread(masks, row, 0, actions, NUM_ACTIONS)


@kernel
def _bit(index: int) -> int:
    """The mask that holds only `index`, or nothing for NONE."""
    return 1 << (index + 1) >> 1


@kernel
def _seat_bit(table: Table, other: int, seat: int) -> int:
    return int(other != NONE) << place_of(table, other, seat)


@inlined_kernel
def _write_tricks(table: Table, out: Floats, row: int) -> None:
    # A card not yet played is NONE, and lands at the end of `played_by`, which is written later.
    spread(out, row, _AT.trick_number, DECK ^ deck(table), NUM_CARDS)
    absent = np.uint32(NUM_SEATS - trick_length(table))
    for index in range(MAX_PLAYS):
        column = np.uint32(_AT.trick_number + table.plays[index])
        out[row, column] = _TRICK_NUMBERS[absent, index]
    trick = 0
    for back in range(1, NUM_SEATS):
        trick |= _bit(table.plays[max(table.num_plays - back, 0)]) * (back <= table.trick_size)
    spread(out, row, _AT.current_trick, trick, NUM_CARDS)


@inlined_kernel
def _write_cards(table: Table, seat: int, out: Floats, row: int) -> None:
    # These two lines are the only ones in an observation that read a field that is not public.
    spread(out, row, _AT.hand, table.hands[seat & 3], NUM_CARDS)
    spread(out, row, _AT.discard, _bit(table.discard) * (seat == table.dealer), NUM_CARDS)
    spread(out, row, _AT.upcard, _bit(table.upcard), NUM_CARDS)
    for place in range(NUM_SEATS):
        played = table.played[seat_at(table, place, seat)]
        spread(out, row, _AT.played_by + NUM_CARDS * place, played, NUM_CARDS)


@inlined_kernel
def _flags(table: Table, seat: int) -> int:
    """The fields from `voids` to `rules`, a bit for each number."""
    rules, start = table.rules, _AT.voids
    flags = (
        _EMPTY_SEATS_VOIDS * rules.two_handed
        | ((1 << table.passes) - 1) << _AT.passes - start
        | (1 << table.phase & 0b1111) << _AT.phase - start
        | _seat_bit(table, table.dealer, seat) << _AT.dealer - start
        | _seat_bit(table, table.to_act, seat) << _AT.to_act - start
        | _seat_bit(table, table.maker, seat) << _AT.maker - start
        | _bit(table.trump) << _AT.trump - start
        | _bit(table.led_suit) << _AT.led_suit - start
        | _seat_bit(table, table.winning_seat, seat) << _AT.winning_seat - start
        | is_alone(table) << _AT.alone - start
        | (table.sitting_out == seat) << _AT.sitting_out - start
        | was_ordered_up(table) << _AT.ordered_up - start
    )
    for place in range(NUM_SEATS):
        flags |= table.voids[seat_at(table, place, seat)] << NUM_SUITS * place
    switches = (
        rules.going_alone
        | rules.stick_the_dealer << 1
        | rules.canadian_loner << 2
        | rules.must_hold_trump << 3
        | rules.may_discard_upcard << 4
        | rules.lead_left_of_loner << 5
        | (rules.loner_euchre_points == 4) << 6
    )
    return int(flags | switches << _AT.rules - start)


@inlined_kernel
def _write_counts(table: Table, seat: int, out: Floats, row: int) -> None:
    rules, tenth = table.rules, np.float32(0.1)
    target = rules.target_score * (rules.hands == 0)
    for side in range(2):
        team = (seat + side) & 1
        score = table.score[team]
        out[row, _AT.tricks_won + side] = np.float32(table.tricks[team]) * np.float32(0.2)
        out[row, _AT.score + side] = np.float32(score) * tenth
        out[row, _AT.points_needed + side] = np.float32(max(target - score, 0)) * tenth
    out[row, _AT.target_score] = np.float32(target) * tenth
    out[row, _AT.hands_left] = np.float32(max(rules.hands - table.hands_played, 0)) * tenth
    out[row, _AT.fixed_hands] = min(rules.hands, 1)
    out[row, _AT.thrown_in_run] = np.float32(table.thrown_in_run) * np.float32(1 / MAX_THROWN_IN)
