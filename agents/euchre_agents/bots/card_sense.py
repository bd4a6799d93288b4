"""Small questions about cards that the hand-written bots share."""

from euchre_env.engine.bits import first
from euchre_env.engine.cards import ACE, JACK, NINES, NONE, cards_above, left_bower, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table, next_active, trick_length

ACES = NINES << ACE


@kernel
def bowers(trump: int) -> int:
    return 1 << (6 * trump + JACK) | 1 << left_bower(trump)


@kernel
def lowest(cards: int, trump: int) -> int:
    """The lowest of `cards`, which is not empty. Equal ranks go to the first suit."""
    plain = cards & ~suit_cards(trump, trump)
    if plain:
        for rank in range(6):
            if plain & NINES << rank:
                return first(plain & NINES << rank)
    if cards & ~bowers(trump):
        return first(cards & ~bowers(trump))
    return left_bower(trump) if cards >> left_bower(trump) & 1 else first(cards)


@kernel
def highest(cards: int, trump: int) -> int:
    """The highest of `cards`, which is not empty. Equal ranks go to the first suit."""
    if cards >> (6 * trump + JACK) & 1:
        return 6 * trump + JACK
    if cards >> left_bower(trump) & 1:
        return left_bower(trump)
    best = cards & suit_cards(trump, trump) or cards
    for rank in range(ACE, -1, -1):
        if best & NINES << rank:
            return first(best & NINES << rank)
    return NONE


@kernel
def masters(cards: int, theirs: int, trump: int) -> int:
    """Those of `cards` that none of `theirs` outranks in its own suit."""
    found = 0
    while cards:
        card = first(cards)
        cards &= cards - 1
        if not cards_above(card, trump) & theirs:
            found |= 1 << card
    return found


@kernel
def opponent_behind(view: Table) -> int:
    """The opponent who plays to this trick after the seat to follow, or NONE."""
    seat: int = view.to_act
    for _ in range(trick_length(view) - 1 - view.trick_size):
        seat = next_active(view, seat)
        if (seat ^ view.to_act) & 1:
            return seat
    return NONE
