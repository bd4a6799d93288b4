"""Whether records from outside are fit for kernels, which check no bounds."""

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.bits import byte_at, count
from euchre_env.engine.cards import JACK, NONE, NUM_CARDS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import (
    DISCARD,
    GAME_OVER,
    HAND_OVER,
    LONE_MARCH,
    MAX_PASSES,
    MAX_PLAYS,
    MAX_THROWN_IN,
    NUM_SEATS,
    NUM_TRICKS,
    PLAY,
    ROUND_2,
    RULES,
    TABLE,
    Table,
    Tables,
    all_played,
    deck,
    num_players,
    num_tricks,
    trick_length,
    was_ordered_up,
)

TABLES, VIEWS, MOVERS_VIEWS = range(3)  # the kinds of record that a caller may want

_MAX_GAME_LENGTH = 1000  # as `Rules` has it
_SEAT_OR_SUIT, _CARD = range(NONE, NUM_SEATS), range(NONE, NUM_CARDS)  # or NONE
# The values that each one-byte field may hold.
_RANGES = {
    **dict.fromkeys(("plays", "winning_card", "discard"), _CARD),
    **dict.fromkeys(("players", "trick_winners", "winning_seat", "to_act"), _SEAT_OR_SUIT),
    **dict.fromkeys(("maker", "sitting_out", "viewer", "led_suit", "trump"), _SEAT_OR_SUIT),
    "voids": range(0b1111 + 1),
    "tricks": range(NUM_TRICKS + 1),
    "points": range(LONE_MARCH + 1),
    "num_plays": range(MAX_PLAYS + 1),
    "trick_size": range(NUM_SEATS),
    "phase": range(GAME_OVER + 1),
    "dealer": range(NUM_SEATS),
    "upcard": range(NUM_CARDS),
    "passes": range(MAX_PASSES + 1),
    "truncated": range(2),
    "thrown_in_run": range(MAX_THROWN_IN + 1),
}


def _byte_limits(end: int, widest: int) -> NDArray[np.int8]:
    """For each byte of a record, that end of its range."""
    limits = np.full(TABLE.itemsize, widest, np.int8)
    for name, values in _RANGES.items():
        limits.view(TABLE)[name] = values[end]
    for name in RULES.names or ():
        if RULES[name] == np.bool_:
            limits.view(TABLE)["rules"][name] = (False, True)[end]
    return limits


_LOWEST, _HIGHEST = _byte_limits(0, -128), _byte_limits(-1, 127)


@kernel
def first_unfit(records: Tables, wanted: int) -> int:
    """The first record that is unsound or not of the `wanted` kind, or else NONE."""
    for row in range(len(records)):
        record = records[row]
        if (record.viewer == NONE) != (wanted == TABLES):
            return row
        if wanted == MOVERS_VIEWS and record.viewer != record.to_act:
            return row
        if not (is_safe(record) and _score_agrees(record)):
            return row
        if not (_cards_agree(record) and _plays_agree(record)):
            return row
    return NONE


@kernel
def is_safe(table: Table) -> bool:
    """Whether the engine's own kernels stay within bounds on this table or view."""
    return _in_range(table) and _fits_size(table) and _fields_agree(table)


@kernel
def is_one_safe_record(record: Tables) -> bool:
    return len(record) == 1 and is_safe(record[0])


@kernel
def _in_range(table: Table) -> bool:
    """Here and below, `&` in place of `and` spares branches, and lets loops be vectorised."""
    rules, inside = table.rules, True
    for index in range(len(_LOWEST)):
        byte = byte_at(table, index)
        inside &= (_LOWEST[index] <= byte) & (byte <= _HIGHEST[index])
    return bool(
        inside
        & ((table.score[0] | table.score[1] | table.hands_played) >= 0)
        & (1 <= rules.target_score <= _MAX_GAME_LENGTH)
        & (0 <= rules.hands <= _MAX_GAME_LENGTH)
        & (rules.canadian_loner <= rules.going_alone)
        & ((rules.loner_euchre_points == 2) | (rules.loner_euchre_points == 4))
    )


@kernel
def _fits_size(table: Table) -> bool:
    """Whether the rules give a size of game, and the seats and cards are all within it."""
    rules, cards = table.rules, 1 << table.upcard
    for seat in range(NUM_SEATS):
        cards |= table.hands[seat] | table.played[seat]
    return bool(
        (rules.missing_ranks & ~(0b111111 ^ 1 << JACK) == 0)
        & (count(deck(table)) > num_players(table) * num_tricks(table))
        & (cards & ~deck(table) == 0)
        & (not rules.two_handed or _fits_two_seats(table))
    )


@kernel
def _fits_two_seats(table: Table) -> bool:
    last = max(table.dealer, table.to_act, table.maker, table.viewer, table.winning_seat)
    return bool(last < 2 and table.sitting_out == NONE and not table.rules.going_alone)


@kernel
def _fields_agree(table: Table) -> bool:
    phase, called = table.phase, table.maker != NONE
    over, on_lead = phase >= HAND_OVER, table.trick_size == 0
    tricks = table.tricks[0] + table.tricks[1]
    return bool(
        ((table.to_act == NONE) == over)
        & ((table.trump != NONE) == called)
        & (over | (called == (phase >= DISCARD)))
        & ((phase >= DISCARD) | ((phase == ROUND_2) == (table.passes >= num_players(table))))
        & ((table.sitting_out == NONE) | (called & (table.sitting_out == table.maker ^ 2)))
        & ((phase != DISCARD) | (table.to_act == table.dealer))
        & ((phase != PLAY) | (table.to_act != table.sitting_out))
        & ((phase >= PLAY) | (table.num_plays == 0))
        & (table.num_plays == tricks * trick_length(table) + table.trick_size)
        & (table.trick_size < trick_length(table))
        & (over | (table.passes < 2 * num_players(table)))
        & (over | (table.points[0] | table.points[1] | table.truncated == 0))
        & (tricks < num_tricks(table) + (over & on_lead))
        & ((table.led_suit == NONE) == on_lead)
        & ((table.winning_card == NONE) == on_lead)
        & ((table.winning_seat == NONE) == on_lead)
    )


@kernel
def _score_agrees(table: Table) -> bool:
    """Whether a game that is still going on has not reached its end."""
    rules = table.rules
    if table.phase == GAME_OVER:
        return True
    if rules.hands:
        return bool(table.hands_played < rules.hands)
    return bool(table.score[0] < rules.target_score and table.score[1] < rules.target_score)


@kernel
def _cards_agree(table: Table) -> bool:
    """Whether each seat has as many cards as it should, and no card is in two places."""
    tricks, ordered_up = table.tricks[0] + table.tricks[1], was_ordered_up(table)
    discard = 1 << (table.discard + 1) >> 1  # no bit for NONE
    agree, placed = not discard or (ordered_up & (table.phase > DISCARD)), discard
    agree &= discard & ~deck(table) == 0
    for seat in range(NUM_SEATS):
        hand, played, is_dealer = table.hands[seat], table.played[seat], seat == table.dealer
        seated = seat < num_players(table)
        known = seated & ((table.viewer == NONE) | (table.viewer == seat))
        size = num_tricks(table) - count(played) + (is_dealer & (table.phase == DISCARD))
        # 1 once the seat has played to this trick.
        ahead = count(played) - tricks * (seated & (seat != table.sitting_out))
        agree &= (count(hand) == size * known) & (ahead >= 0)
        agree &= ahead <= seated & (seat != table.to_act)
        agree &= (hand & played | (hand | played) & placed) == 0
        agree &= (hand | played) >> table.upcard & 1 <= (ordered_up & is_dealer)
        placed |= hand | played
    return bool(agree)


@kernel
def _plays_agree(table: Table) -> bool:
    """Whether the list of plays holds just the cards that each seat has played."""
    agree, listed = True, 0
    for index in range(MAX_PLAYS):
        agree &= (table.plays[index] & table.players[index] == NONE) | (index < table.num_plays)
    for index in range(table.num_plays):
        card, seat = table.plays[index], table.players[index]
        agree &= (card | seat) >= 0
        listed |= table.played[seat & 3] & 1 << (card & 31)
    return bool(agree & (listed == all_played(table)) & (count(listed) == table.num_plays))
