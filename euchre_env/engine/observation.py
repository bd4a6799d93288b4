"""The one encoder of observations, action masks and the full state.

An observation is computed from a view, so it cannot hold a hidden card. Seats count from the
viewer (0 itself, 1 its left, 2 its partner, 3 its right) and pairs are (us, them). Suits and
cards are absolute, as in action ids. `OBSERVATION_LAYOUT` gives each field's slice.
"""

from collections import namedtuple
from collections.abc import Mapping
from itertools import accumulate
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.spread import spread
from euchre_env.engine.table import (
    MAX_THROWN_IN,
    TABLE,
    Ints,
    Table,
    Tables,
    is_alone,
    trick_length,
    was_ordered_up,
)
from euchre_env.engine.views import write_view

Floats: TypeAlias = NDArray[np.float32]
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
    "ordered_up": 1,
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
_AT: Any = namedtuple("_AT", STATE_LAYOUT)(*(part.start for part in STATE_LAYOUT.values()))  # type: ignore[misc]
# The `trick_number` of each play in turn, with three players and with four.
_TRICK_NUMBERS = ((np.arange(20) // np.array([[3], [4]]) + 1) / 5).astype(np.float32)


def observe_views(views: Tables) -> tuple[Floats, Masks]:
    """The observation and the action mask of each view."""
    observations = np.empty((len(views), OBSERVATION_SIZE), np.float32)
    masks = np.empty((len(views), NUM_ACTIONS), np.int8)
    _write_views(np.require(views, TABLE, ["C", "W"]), observations, masks)
    return observations, masks


def observe_states(tables: Tables, seats: Ints) -> Floats:
    """The full state of each table: what its seat observes, then all that is hidden from it."""
    states = np.empty((len(tables), STATE_SIZE), np.float32)
    _write_states(tables, seats, np.zeros(1, TABLE), states)
    return states


@kernel
def write_observation(view: Table, out: Floats, row: int) -> None:
    """Fill the first OBSERVATION_SIZE numbers of `out[row]`."""
    _write_cards(view, out, row)
    _write_hand(view, out, row)
    _write_game(view, out, row)


@kernel
def write_mask(view: Table, masks: Masks, row: int) -> None:
    spread(masks, row, 0, legal_actions(view), NUM_ACTIONS)


@kernel
def _bit(index: int) -> int:
    """The mask that holds only `index`, or nothing for NONE."""
    return 1 << (index + 1) >> 1


@kernel
def _seat_bit(seat: int, viewer: int) -> int:
    return int(seat != NONE) << ((seat - viewer) & 3)


@kernel
def _write_cards(view: Table, out: Floats, row: int) -> None:
    spread(out, row, _AT.hand, view.hands[view.viewer & 3], 24)
    spread(out, row, _AT.upcard, _bit(view.upcard), 24)
    spread(out, row, _AT.discard, _bit(view.discard), 24)
    for place in range(4):
        seat = (view.viewer + place) & 3
        spread(out, row, _AT.played_by + 24 * place, view.played[seat], 24)
        spread(out, row, _AT.voids + 4 * place, view.voids[seat], 4)
    spread(out, row, _AT.trick_number, 0, 24)
    players = trick_length(view)
    trick, trick_start = 0, view.num_plays - view.trick_size
    for index in range(view.num_plays):
        card = view.plays[index] & 31
        out[row, _AT.trick_number + card] = _TRICK_NUMBERS[players - 3, index]
        trick |= int(index >= trick_start) << card
    spread(out, row, _AT.current_trick, trick, 24)


@kernel
def _write_hand(view: Table, out: Floats, row: int) -> None:
    spread(out, row, _AT.passes, (1 << view.passes) - 1, 8)
    spread(out, row, _AT.phase, 1 << view.phase, 4)
    spread(out, row, _AT.dealer, _seat_bit(view.dealer, view.viewer), 4)
    spread(out, row, _AT.to_act, _seat_bit(view.to_act, view.viewer), 4)
    spread(out, row, _AT.maker, _seat_bit(view.maker, view.viewer), 4)
    spread(out, row, _AT.trump, _bit(view.trump), 4)
    spread(out, row, _AT.led_suit, _bit(view.led_suit), 4)
    spread(out, row, _AT.winning_seat, _seat_bit(view.winning_seat, view.viewer), 4)
    out[row, _AT.alone] = is_alone(view)
    out[row, _AT.ordered_up] = was_ordered_up(view)


@kernel
def _write_game(view: Table, out: Floats, row: int) -> None:
    rules, tenth = view.rules, np.float32(0.1)
    switches = (
        rules.going_alone
        | rules.stick_the_dealer << 1
        | rules.canadian_loner << 2
        | rules.must_hold_trump << 3
        | rules.may_discard_upcard << 4
        | rules.lead_left_of_loner << 5
        | (rules.loner_euchre_points == 4) << 6
    )
    spread(out, row, _AT.rules, switches, 7)
    target = 0 if rules.hands else rules.target_score
    for side in range(2):
        team = (view.viewer + side) & 1
        out[row, _AT.tricks_won + side] = np.float32(view.tricks[team]) * np.float32(0.2)
        out[row, _AT.score + side] = np.float32(view.score[team]) * tenth
        out[row, _AT.points_needed + side] = np.float32(max(target - view.score[team], 0)) * tenth
    out[row, _AT.target_score] = np.float32(target) * tenth
    out[row, _AT.hands_left] = np.float32(max(rules.hands - view.hands_played, 0)) * tenth
    out[row, _AT.fixed_hands] = rules.hands != 0
    out[row, _AT.thrown_in_run] = np.float32(view.thrown_in_run) * np.float32(1 / MAX_THROWN_IN)


@kernel
def _write_views(views: Tables, observations: Floats, masks: Masks) -> None:
    for row in range(len(views)):
        write_observation(views[row], observations, row)
        write_mask(views[row], masks, row)


@kernel
def _write_states(tables: Tables, seats: Ints, scratch: Tables, states: Floats) -> None:
    for row in range(len(tables)):
        table, seat = tables[row], seats[row]
        write_view(table, seat, scratch, 0)
        write_observation(scratch[0], states, row)
        for other in range(3):
            spread(
                states, row, _AT.other_hands + 24 * other, table.hands[(seat + 1 + other) & 3], 24
            )
        spread(states, row, _AT.dealer_discard, _bit(table.discard), 24)
        spread(states, row, _AT.seat, 1 << seat, 4)
