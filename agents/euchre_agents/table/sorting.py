"""The order in which players hold their cards."""

from collections.abc import Iterable

from euchre_env.engine.cards import CLUBS, DIAMONDS, HEARTS, SPADES, power, suit_of

_ALTERNATING_COLOURS = (SPADES, HEARTS, CLUBS, DIAMONDS)


def sorted_hand(cards: Iterable[int], trump: int | None) -> list[int]:
    """Trumps first, the left bower among them; then suits in alternating colours, high to low."""
    place = _ALTERNATING_COLOURS.index
    if trump is None:
        return sorted(cards, key=lambda card: (place(card // 6), -card))
    return sorted(
        cards,
        key=lambda card: ((place(suit_of(card, trump)) - place(trump)) % 4, -power(card, trump)),
    )
