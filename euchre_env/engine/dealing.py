"""Starting games and hands. A deal depends on the seed, the hand's number and the game's size."""

from euchre_env.engine.bits import count
from euchre_env.engine.cards import NONE, NUM_CARDS
from euchre_env.engine.chance import below, mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import (
    MAX_PLAYS,
    NUM_SEATS,
    NUM_TRICKS,
    ROUND_1,
    Table,
    deck,
    left_of,
    num_players,
    num_tricks,
)

_DEALER_STREAM, _DEAL_STREAM = 0, 1


@kernel
def start_game(table: Table, seed: int) -> None:
    """Begin a game at 0-0 under the rules that `table` already holds."""
    table.seed = seed
    table.score[0] = table.score[1] = 0
    table.hands_played = table.thrown_in_run = 0
    table.truncated = False
    table.viewer = NONE
    start_hand(table, below(mix(seed, _DEALER_STREAM), num_players(table)))
    deal_cards(table)


@kernel
def start_hand(table: Table, dealer: int) -> None:
    """Clear the bids and plays. The hands and the upcard are the caller's to fill."""
    table.phase = ROUND_1
    table.dealer = dealer
    table.to_act = left_of(table, dealer)
    table.passes = table.num_plays = table.trick_size = 0
    table.trump = table.maker = table.sitting_out = table.discard = NONE
    table.led_suit = table.winning_card = table.winning_seat = NONE
    for team in range(2):
        table.tricks[team] = table.points[team] = 0
    for seat in range(NUM_SEATS):
        table.played[seat] = table.voids[seat] = 0
    for trick in range(NUM_TRICKS):
        table.trick_winners[trick] = NONE
    for index in range(MAX_PLAYS):
        table.plays[index] = table.players[index] = NONE


@kernel
def deal_cards(table: Table) -> None:
    """Give each card a free place at random, which is a uniform shuffle that needs no deck."""
    key = mix(mix(table.seed, _DEAL_STREAM), table.hands_played)
    hand_0 = hand_1 = hand_2 = hand_3 = upcard = 0
    # The free places stand in a row; these are where each holder's stretch of it ends.
    size, dealt = num_tricks(table), num_players(table) * num_tricks(table)
    end_0, end_1, end_2, end_3, end_up = size, 2 * size, min(3 * size, dealt), dealt, dealt + 1
    cards = deck(table)
    for card in range(NUM_CARDS):
        if not cards >> card & 1:
            continue
        place = below(mix(key, card), count(cards >> card))
        in_0, in_1, in_2 = int(place < end_0), int(place < end_1), int(place < end_2)
        in_3, in_up = int(place < end_3), int(place < end_up)
        hand_0 |= in_0 << card
        hand_1 |= (in_1 - in_0) << card
        hand_2 |= (in_2 - in_1) << card
        hand_3 |= (in_3 - in_2) << card
        upcard += (in_up - in_3) * card
        end_0, end_1, end_2 = end_0 - in_0, end_1 - in_1, end_2 - in_2
        end_3, end_up = end_3 - in_3, end_up - in_up
    table.hands[0], table.hands[1], table.hands[2], table.hands[3] = hand_0, hand_1, hand_2, hand_3
    table.upcard = upcard
