"""The record that holds one game, and the questions that every kernel asks of it.

A *view* is the same record with all that one seat may not know erased (see `views`).
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.bits import byte_at
from euchre_env.engine.cards import DECK, NINES, NONE
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel

# Phases. A table rests in HAND_OVER, score updated and cards still in place, until `next_hand`.
ROUND_1, ROUND_2, DISCARD, PLAY, HAND_OVER, GAME_OVER = range(6)

# The sizes of the full game, and so of the record. A small game leaves part of it empty.
NUM_SEATS = 4
NUM_TRICKS = 5  # in a hand, and so also the cards dealt to a seat
MAX_PLAYS = NUM_SEATS * NUM_TRICKS
MAX_PASSES = 2 * NUM_SEATS
MARCH, LONE_MARCH = 2, 4  # points for taking every trick
MAX_THROWN_IN = 50
_ODD_MULTIPLIER = 0x2545F4914F6CDD1D

RULES = np.dtype(
    [
        ("two_handed", np.bool_),
        ("three_tricks", np.bool_),
        ("missing_ranks", np.int16),  # a bit for each rank that is not in the deck
        ("target_score", np.int16),
        ("hands", np.int16),  # 0: play to the target score
        ("going_alone", np.bool_),
        ("stick_the_dealer", np.bool_),
        ("canadian_loner", np.bool_),
        ("must_hold_trump", np.bool_),
        ("may_discard_upcard", np.bool_),
        ("lead_left_of_loner", np.bool_),
        ("loner_euchre_points", np.int16),
    ],
    align=True,
)
_RULES_BYTES = RULES.itemsize  # none of which is padding

TABLE = np.dtype(
    [
        ("seed", np.int64),  # with hands_played, fixes every deal; erased in a view
        ("hands", np.int32, (NUM_SEATS,)),  # by seat; a view has only its own
        ("played", np.int32, (NUM_SEATS,)),  # by seat, this hand, the current trick included
        ("hands_played", np.int32),
        ("score", np.int16, (2,)),
        ("rules", RULES),
        ("plays", np.int8, (MAX_PLAYS,)),  # cards in the order played, then NONE
        ("players", np.int8, (MAX_PLAYS,)),  # the seat that played each
        ("trick_winners", np.int8, (NUM_TRICKS,)),
        ("voids", np.int8, (NUM_SEATS,)),  # by seat, a bit for each suit it failed to follow
        ("tricks", np.int8, (2,)),  # by team
        ("points", np.int8, (2,)),  # by team, for this hand, once it is over
        ("num_plays", np.int8),
        ("trick_size", np.int8),  # cards in the current trick
        ("led_suit", np.int8),  # these three describe the current trick; NONE on lead
        ("winning_card", np.int8),
        ("winning_seat", np.int8),
        ("phase", np.int8),
        ("to_act", np.int8),  # NONE once the hand is over
        ("dealer", np.int8),
        ("upcard", np.int8),
        ("discard", np.int8),  # NONE in every view but the dealer's
        ("passes", np.int8),  # in this hand, over both rounds
        ("trump", np.int8),
        ("maker", np.int8),
        ("sitting_out", np.int8),  # a loner's partner, or NONE
        ("thrown_in_run", np.int8),
        ("truncated", np.bool_),
        ("viewer", np.int8),  # the seat whose view this is; NONE in a full table
    ],
    align=True,
)

Table: TypeAlias = Any  # one TABLE record; kernels read its fields as attributes
Tables: TypeAlias = NDArray[Any]  # a one-dimensional array of them
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]


@kernel
def is_small(table: Table) -> bool:
    return bool(table.rules.two_handed | table.rules.three_tricks | table.rules.missing_ranks)


@kernel
def num_players(table: Table) -> int:
    return int(NUM_SEATS - 2 * table.rules.two_handed)


@kernel
def num_tricks(table: Table) -> int:
    return int(NUM_TRICKS - 2 * table.rules.three_tricks)


@kernel
def deck(table: Table) -> int:
    """Mask of the cards that this game is played with."""
    return int(DECK & ~(table.rules.missing_ranks * NINES))


@kernel
def left_of(table: Table, seat: int) -> int:
    return (seat + 1) & (num_players(table) - 1)


@kernel
def place_of(table: Table, seat: int, viewer: int) -> int:
    """How many places left of `viewer` a player sits. With two, the opponent is always 1."""
    return (seat - viewer) & (num_players(table) - 1)


@kernel
def seat_at(table: Table, place: int, viewer: int) -> int:
    """The inverse of `place_of`. With two players, places 2 and 3 are the empty seats."""
    last = num_players(table) - 1
    return (viewer + place) & last | place & ~last


@kernel
def next_active(table: Table, seat: int) -> int:
    """The first seat left of `seat` that takes part in the play."""
    left = left_of(table, seat)
    return left_of(table, left) if left == table.sitting_out else left


@kernel
def is_alone(table: Table) -> bool:
    return bool(table.sitting_out != NONE)


@kernel
def trick_length(table: Table) -> int:
    return num_players(table) - is_alone(table)


@kernel
def was_ordered_up(table: Table) -> bool:
    """Whether trump was made in round 1, so that the dealer took the upcard."""
    return bool(table.maker != NONE and table.passes < num_players(table))


@kernel
def all_played(table: Table) -> int:
    """Mask of the cards played in this hand."""
    return int(table.played[0] | table.played[1] | table.played[2] | table.played[3])


@kernel
def rules_key(table: Table) -> int:
    """A 63-bit hash of all of the table's rules, whatever fields `RULES` has."""
    key = 0
    for index in range(_RULES_BYTES):
        key = key * _ODD_MULTIPLIER + byte_at(table.rules, index)
    return mix(key, 0)
