"""Cards, action ids and the order of cards under a trump suit.

A card is `6 * suit + rank`, with suits c d h s and ranks 9 T J Q K A. Suit `suit ^ 3` is the
other one of the same colour.
"""

from euchre_env.engine.jit import kernel

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
NINE, TEN, JACK, QUEEN, KING, ACE = range(6)
NUM_CARDS = 24
DECK = (1 << NUM_CARDS) - 1
NONE = -1  # no card, no suit or no seat

PASS = 24
CALL = 25  # + suit
CALL_ALONE = 29  # + suit
NUM_ACTIONS = 33

# `power` of the weakest trump and of the two bowers.
LOWEST_TRUMP = 6
LEFT_BOWER = 12
RIGHT_BOWER = 13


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
    bower = 1 << left_bower(trump)
    return printed_cards(suit) | bower if suit == trump else printed_cards(suit) & ~bower


@kernel
def suit_of(card: int, trump: int) -> int:
    """The suit that `card` counts as."""
    return trump if card == left_bower(trump) else card // 6


@kernel
def power(card: int, trump: int) -> int:
    """Orders cards: a plain card has its rank (0 to 5), and trumps run from 6 to 13."""
    suit, rank = card // 6, card % 6
    if suit == trump:
        return RIGHT_BOWER if rank == JACK else LOWEST_TRUMP + rank
    return LEFT_BOWER if card == left_bower(trump) else rank


@kernel
def cards_above(card: int, trump: int) -> int:
    """Mask of the higher cards of the suit that `card` counts as."""
    right, left = 1 << (6 * trump + JACK), 1 << left_bower(trump)
    if 1 << card == right:
        return 0
    if 1 << card == left:
        return right
    higher = printed_cards(card // 6) & -(2 << card)
    return higher | right | left if card // 6 == trump else higher & ~left


@kernel
def cards_beating(winning_card: int, trump: int) -> int:
    """Mask of the cards that take a trick from `winning_card`."""
    trumps = suit_cards(trump, trump)
    higher = cards_above(winning_card, trump)
    return higher if trumps >> winning_card & 1 else higher | trumps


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
