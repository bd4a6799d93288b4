"""Whether records from outside are fit for kernels, which check no bounds."""

from euchre_env.engine.bits import count
from euchre_env.engine.cards import DECK, NONE, NUM_CARDS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import (
    DISCARD,
    GAME_OVER,
    HAND_OVER,
    MAX_PLAYS,
    MAX_THROWN_IN,
    NUM_SEATS,
    NUM_TRICKS,
    PLAY,
    ROUND_2,
    Table,
    Tables,
    trick_length,
)

TABLES, VIEWS, MOVERS_VIEWS = range(3)  # the kinds of record that a caller may want

_LAST_CARD, _LAST_SEAT, _LAST_SUIT = NUM_CARDS - 1, NUM_SEATS - 1, 3
_MAX_GAME_LENGTH = 1000  # as `Rules` has it


@kernel
def first_unfit(records: Tables, wanted: int) -> int:
    """The first record that is unsound or not of the `wanted` kind, or else NONE."""
    for row in range(len(records)):
        record = records[row]
        if (record.viewer == NONE) != (wanted == TABLES):
            return row
        if wanted == MOVERS_VIEWS and record.viewer != record.to_act:
            return row
        if not (is_safe(record) and _cards_agree(record) and _score_agrees(record)):
            return row
    return NONE


@kernel
def is_safe(table: Table) -> bool:
    """Whether the engine's own kernels stay within bounds on this table or view."""
    return _margins(table) >= 0 and _fields_agree(table)


@kernel
def is_one_safe_record(record: Tables) -> bool:
    return len(record) == 1 and is_safe(record[0])


@kernel
def _margin(value: int, lowest: int, highest: int) -> int:
    """Negative if `value` is out of range. Margins are joined with `|`, which needs no branch."""
    return (value - lowest) | (highest - value)


@kernel
def _margins(table: Table) -> int:
    """Negative if any field is out of its range."""
    rules = table.rules
    margin = (
        _margin(table.phase, 0, GAME_OVER)
        | _margin(table.dealer, 0, _LAST_SEAT)
        | _margin(table.viewer, NONE, _LAST_SEAT)
        | _margin(table.to_act, NONE, _LAST_SEAT)
        | _margin(table.maker, NONE, _LAST_SEAT)
        | _margin(table.winning_seat, NONE, _LAST_SEAT)
        | _margin(table.trump, NONE, _LAST_SUIT)
        | _margin(table.led_suit, NONE, _LAST_SUIT)
        | _margin(table.upcard, 0, _LAST_CARD)
        | _margin(table.discard, NONE, _LAST_CARD)
        | _margin(table.winning_card, NONE, _LAST_CARD)
        | _margin(table.passes, 0, 2 * NUM_SEATS - (table.phase < HAND_OVER))
        | _margin(table.trick_size, 0, trick_length(table) - 1)
        | _margin(table.thrown_in_run, 0, MAX_THROWN_IN)
        | _margin(rules.target_score, 1, _MAX_GAME_LENGTH)
        | _margin(rules.hands, 0, _MAX_GAME_LENGTH)
        | table.hands_played
    )
    for team in range(2):
        margin |= table.score[team] | table.tricks[team] | _margin(table.points[team], 0, 4)
    for seat in range(NUM_SEATS):
        margin |= _margin(table.voids[seat], 0, 0b1111)
        margin |= _margin(table.hands[seat] | table.played[seat], 0, DECK)
    for trick in range(NUM_TRICKS):
        margin |= _margin(table.trick_winners[trick], NONE, _LAST_SEAT)
    for index in range(MAX_PLAYS):
        unplayed = index >= table.num_plays  # then both are NONE
        margin |= _margin(table.plays[index], -unplayed, _LAST_CARD | -unplayed)
        margin |= _margin(table.players[index], -unplayed, _LAST_SEAT | -unplayed)
    return int(margin)


@kernel
def _fields_agree(table: Table) -> bool:
    rules, phase, called = table.rules, table.phase, table.maker != NONE
    over, on_lead = phase >= HAND_OVER, table.trick_size == 0
    tricks = table.tricks[0] + table.tricks[1]
    return bool(
        ((table.to_act == NONE) == over)
        & ((table.trump != NONE) == called)
        & (over | (called == (phase >= DISCARD)))
        & ((phase >= DISCARD) | ((phase == ROUND_2) == (table.passes >= NUM_SEATS)))
        & ((table.sitting_out == NONE) | (called & (table.sitting_out == table.maker ^ 2)))
        & ((phase != DISCARD) | (table.to_act == table.dealer))
        & ((phase != PLAY) | (table.to_act != table.sitting_out))
        & ((phase >= PLAY) | (table.num_plays == 0))
        & (table.num_plays == tricks * trick_length(table) + table.trick_size)
        & (tricks < NUM_TRICKS + (over & on_lead))
        & ((table.led_suit == NONE) == on_lead)
        & ((table.winning_card == NONE) == on_lead)
        & ((table.winning_seat == NONE) == on_lead)
        & ((rules.loner_euchre_points == 2) | (rules.loner_euchre_points == 4))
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
    tricks = table.tricks[0] + table.tricks[1]
    agree, held, played, listed = True, 0, 0, 0
    for seat in range(NUM_SEATS):
        hand, gone = table.hands[seat], count(table.played[seat])
        known = (table.viewer == NONE) | (table.viewer == seat)
        size = NUM_TRICKS - gone + ((table.phase == DISCARD) & (seat == table.dealer))
        due = tricks * (seat != table.sitting_out)
        agree &= (count(hand) == size * known) & (hand & held == 0)
        agree &= _margin(gone, due, due + (seat != table.to_act)) >= 0
        held |= hand
        played |= table.played[seat]
    for index in range(MAX_PLAYS):
        listed |= 1 << (table.plays[index] + 1) >> 1
    return bool(
        agree & (listed == played) & (count(played) == table.num_plays) & (held & played == 0)
    )
