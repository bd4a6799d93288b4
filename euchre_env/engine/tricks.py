"""Playing the tricks."""

from euchre_env.engine.cards import NONE, beats, suit_of
from euchre_env.engine.jit import kernel
from euchre_env.engine.scoring import finish_hand
from euchre_env.engine.table import PLAY, Table, is_alone, next_active, num_tricks, trick_length


@kernel
def start_play(table: Table) -> None:
    from_loner = is_alone(table) and table.rules.lead_left_of_loner
    table.to_act = next_active(table, table.maker if from_loner else table.dealer)
    table.phase = PLAY


@kernel
def apply_card(table: Table, card: int) -> None:
    seat, suit = table.to_act, suit_of(card, table.trump)
    table.hands[seat] &= ~(1 << card)
    table.played[seat] |= 1 << card
    table.plays[table.num_plays] = card
    table.players[table.num_plays] = seat
    table.num_plays += 1
    if table.trick_size == 0:
        table.led_suit = suit
    elif suit != table.led_suit:
        table.voids[seat] |= 1 << table.led_suit
    if table.trick_size == 0 or beats(card, table.winning_card, table.trump):
        table.winning_card, table.winning_seat = card, seat
    table.trick_size += 1
    if table.trick_size < trick_length(table):
        table.to_act = next_active(table, seat)
    else:
        _finish_trick(table)


@kernel
def _finish_trick(table: Table) -> None:
    winner, number = table.winning_seat, table.tricks[0] + table.tricks[1]
    table.trick_winners[number] = table.to_act = winner
    table.tricks[winner & 1] += 1
    table.trick_size = 0
    table.led_suit = table.winning_card = table.winning_seat = NONE
    if number == num_tricks(table) - 1:
        finish_hand(table)
