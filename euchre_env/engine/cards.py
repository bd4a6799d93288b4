"""Cards, action ids and the order of cards under a trump suit.

A card is `6 * suit + rank`, with suits c d h s and ranks 9 T J Q K A. Suit `suit ^ 3` is the
other one of the same colour.
"""

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.jit import kernel

NUM_SUITS = 4
CLUBS, DIAMONDS, HEARTS, SPADES = range(NUM_SUITS)
NINE, TEN, JACK, QUEEN, KING, ACE = range(6)
NUM_CARDS = 24
DECK = (1 << NUM_CARDS) - 1
NINES = 0b000001_000001_000001_000001  # times a mask of ranks, the cards of those ranks
NONE = -1  # no card, no suit or no seat

PASS = 24
CALL = 25  # + suit
CALL_ALONE = 29  # + suit
NUM_ACTIONS = 33

# `power` of the weakest trump and of the two bowers.
LOWEST_TRUMP = 6
LEFT_BOWER = 12
RIGHT_BOWER = 13


def _suit_and_power(card: int, trump: int) -> tuple[int, int]:
    suit, rank = divmod(card, 6)
    if rank == JACK and trump in (suit, suit ^ 3):
        return trump, RIGHT_BOWER if suit == trump else LEFT_BOWER
    return suit, rank + LOWEST_TRUMP * (suit == trump)


def _order_tables() -> NDArray[np.int64]:
    tables = np.zeros((5, _TRUMP_MASK + 1, _CARD_MASK + 1), np.int64)
    bits = 1 << np.arange(NUM_CARDS)
    for trump in range(_TRUMP_MASK + 1):
        suits, powers = np.array([_suit_and_power(card, trump) for card in range(NUM_CARDS)]).T
        in_suit = suits == np.arange(NUM_CARDS)[:, None]
        higher = (suits == suits[:, None]) & (powers > powers[:, None])
        ruffs = (suits == trump) & (suits[:, None] != trump)
        masks = [cards @ bits for cards in (in_suit, higher, higher | ruffs)]
        tables[:, trump, :NUM_CARDS] = suits, powers, *masks
    return tables


# The order of the cards is looked up, by trump and then by card or suit: working it out takes
# branches that a processor cannot predict. Masks cut each index to the tables' size, so that no
# number reads outside them. The rows past the four suits, where NONE lands, have no trump.
_TRUMP_MASK, _CARD_MASK = 7, 31
_SUIT, _POWER, _SUIT_CARDS, _ABOVE, _BEATING = _order_tables()


@kernel
def printed_cards(suit: int) -> int:
    """Mask of the six cards printed in `suit`."""
    return 0b111111 << (6 * suit)


@kernel
def left_bower(trump: int) -> int:
    return 6 * (trump ^ 3) + JACK


@kernel
def suit_cards(suit: int, trump: int) -> int:
    """Mask of the cards that count as `suit`: the left bower goes with trump."""
    return int(_SUIT_CARDS[trump & _TRUMP_MASK, suit & _CARD_MASK])


@kernel
def suit_of(card: int, trump: int) -> int:
    """The suit that `card` counts as."""
    return int(_SUIT[trump & _TRUMP_MASK, card & _CARD_MASK])


@kernel
def power(card: int, trump: int) -> int:
    """Orders cards: a plain card has its rank (0 to 5), and trumps run from 6 to 13."""
    return int(_POWER[trump & _TRUMP_MASK, card & _CARD_MASK])


@kernel
def cards_above(card: int, trump: int) -> int:
    """Mask of the higher cards of the suit that `card` counts as."""
    return int(_ABOVE[trump & _TRUMP_MASK, card & _CARD_MASK])


@kernel
def cards_beating(winning_card: int, trump: int) -> int:
    """Mask of the cards that take a trick from `winning_card`."""
    return int(_BEATING[trump & _TRUMP_MASK, winning_card & _CARD_MASK])


@kernel
def beats(card: int, winning_card: int, trump: int) -> bool:
    return cards_beating(winning_card, trump) >> card & 1 == 1


@kernel
def legal_cards(hand: int, led_suit: int, trump: int) -> int:
    """Mask of the cards in `hand` that may be played; `led_suit` is NONE on lead."""
    if led_suit == NONE:
        return hand
    following = hand & suit_cards(led_suit, trump)
    return following if following else hand
