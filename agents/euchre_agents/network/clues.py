"""A detailed policy's extra inputs: how each card was played, and what our own cards amount to.

The manner says what a player may still hold: a low card under an opponent's winner denies a
higher one, and under the partner's it does not.
"""

from euchre_agents.network.code import Blocks, Code, add, bit, describe_side_suit
from euchre_agents.network.plain_inputs import NUM_INPUTS
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import NONE, beats, cards_above, suit_cards, suit_of
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table, next_active, place_of, trick_length

# The manners of playing a card. A card that followed suit or was thrown away without winning has
# the number given here if the partner was winning, and the next one if an opponent was.
_LED, _TOOK, _RUFFED, _FOLLOWED, _THREW = 0, 1, 2, 3, 5

_blocks = Blocks(NUM_INPUTS)
_PLAY = _blocks.take(4, 4, 2, 7)  # seat, trick, whether trump was led, manner
_GAPS = _blocks.take(3, 7, 4, 3, 3)  # seat, manner, suit, cards still out below and above
_WINNERS = _blocks.take(4, 4, 4)  # our trumps, how many are the best left, such side cards
_SIDE_SUIT = _blocks.take(4, 3, 4)  # cards out, cards we hold, cards out above our best
# Players left; whether trump was led; whether the next player is void in that suit, and in trump;
# cards out above the winning one
_STILL_TO_PLAY = _blocks.take(3, 2, 2, 2, 3)
NUM_DETAILED_INPUTS = _blocks.size


@kernel
def add_clues(view: Table, code: Code, out: int, history: bool) -> None:
    """`out` is the mask of the live cards that the viewer cannot see."""
    if history:
        _add_manners(view, code, out)
    _add_winners(view, code, out)
    if view.trick_size:
        _add_threat(view, code, out)


@kernel
def _add_winners(view: Table, code: Code, out: int) -> None:
    """The hand, in inputs that the side suits share."""
    hand, trump = int(view.hands[view.viewer]), view.trump
    trumps, cards, best = suit_cards(trump, trump), hand, 0
    while cards:
        card = first(cards)
        cards &= cards - 1
        higher = cards_above(card, trump)
        best |= (out & higher == 0) << card
        if not (trumps >> card & 1 or hand & higher):
            add(code, _SIDE_SUIT[describe_side_suit(card, hand, out, trump)])
    held, top = min(count(hand & trumps), 3), min(count(best & trumps), 3)
    add(code, _WINNERS[held, top, min(count(best & ~trumps), 3)])


@kernel
def _add_threat(view: Table, code: Code, out: int) -> None:
    """What is known of the opponent who plays next, if one does."""
    later, led = trick_length(view) - 1 - view.trick_size, view.led_suit
    voids = view.voids[next_active(view, view.viewer)] if later else 0
    no_suit, no_trump = voids >> led & 1, voids >> view.trump & 1
    danger = min(count(out & cards_above(view.winning_card, view.trump)), 2)
    add(code, _STILL_TO_PLAY[later, bit(led == view.trump), no_suit, no_trump, danger])


@kernel
def _add_manners(view: Table, code: Code, out: int) -> None:
    trump, length = view.trump, trick_length(view)
    trick, position = 0, 0
    led_suit = winning_card = winning_seat = NONE
    for index in range(view.num_plays):
        card, seat = view.plays[index], place_of(view, view.players[index], view.viewer)
        suit, to_beat = suit_of(card, trump), card
        if position == 0:
            led_suit, manner = suit, _LED
        elif beats(card, winning_card, trump):
            manner = _TOOK if suit == led_suit else _RUFFED
        else:
            manner = (_FOLLOWED if suit == led_suit else _THREW) + ((seat ^ winning_seat) & 1)
            if suit == suit_of(winning_card, trump):
                to_beat = winning_card
        if manner < _FOLLOWED:
            winning_card, winning_seat = card, seat
        add(code, _PLAY[seat, min(trick, 3), bit(led_suit == trump), manner])
        if seat:
            below = count(out & suit_cards(suit, trump) & ~cards_above(card, trump))
            above = count(out & cards_above(to_beat, trump))
            add(code, _GAPS[seat - 1, manner, code.slots[suit], min(below, 2), min(above, 2)])
        position += 1
        if position == length:
            trick, position = trick + 1, 0
