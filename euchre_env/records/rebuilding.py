"""Completing a deal's hands with unseen cards that contradict nothing in its record."""

from typing import NamedTuple

from euchre_env.engine.bits import members
from euchre_env.engine.cards import DECK, printed_cards
from euchre_env.engine.table import NUM_SEATS
from euchre_env.engine.views import void_cards
from euchre_env.records.tracing import Trace


class Rebuilt(NamedTuple):
    hands: list[list[int]]  # as dealt
    discard: int | None
    made_up: frozenset[int]  # the cards whose holder the record does not show
    discard_known: bool
    possible: bool  # False if the unseen cards cannot be shared out as the voids demand


def rebuild(trace: Trace) -> Rebuilt:
    game, dealer = trace.game, trace.game.dealer
    allowed = [DECK & ~void_cards(game.record[0], seat) for seat in range(NUM_SEATS)]
    slots = [seat for seat in range(NUM_SEATS) for _ in range(5 - len(trace.dealt[seat]))]
    wants = [allowed[seat] for seat in slots]
    discard, discard_known, discard_slot = trace.discard, True, None
    if game.ordered_up and discard is None:
        upcard = [game.upcard] if game.rules.may_discard_upcard else []
        unplayed = [c for c in (*sorted(trace.dealt[dealer]), *upcard) if c not in trace.plays]
        shown_out_of = [card for card in unplayed if not allowed[dealer] >> card & 1]
        if shown_out_of:
            discard = shown_out_of[0]
        elif dealer in slots:
            discard_slot, discard_known = slots.index(dealer), False
            wants[discard_slot] = DECK
        elif unplayed:
            discard, discard_known = unplayed[0], len(unplayed) == 1
        else:
            discard = game.upcard  # against the rules, as the engine will say
    unseen = DECK & ~sum(1 << card for card in set().union(*trace.dealt, [game.upcard]))
    cards = _share_out(unseen, wants)
    if game.rules.must_hold_trump and game.trump is not None:
        # Better still if one of the maker's unknown cards justifies the call.
        for slot in (slot for slot, seat in enumerate(slots) if seat == game.maker):
            stricter = [*wants[:slot], wants[slot] & printed_cards(game.trump), *wants[slot + 1 :]]
            cards = _share_out(unseen, stricter) or cards
    possible = cards is not None
    cards = members(unseen)[: len(slots)] if cards is None else cards
    hands = [sorted(hand) for hand in trace.dealt]
    for seat, card in zip(slots, cards, strict=True):
        hands[seat].append(card)
    discard = discard if discard_slot is None else cards[discard_slot]
    made_up = set(cards)
    if not discard_known and game.rules.may_discard_upcard and game.upcard not in trace.plays:
        made_up.add(game.upcard)  # that the dealer kept it is a guess too
    return Rebuilt(hands, discard, frozenset(made_up), discard_known, possible)


def _share_out(cards: int, wants: list[int]) -> list[int] | None:
    """A different one of `cards` from each mask in `wants`, by augmenting paths."""
    holder: dict[int, int] = {}

    def place(slot: int, tried: set[int]) -> bool:
        for card in members(cards & wants[slot]):
            if card not in tried:
                tried.add(card)
                if card not in holder or place(holder[card], tried):
                    holder[card] = slot
                    return True
        return False

    if not all(place(slot, set()) for slot in range(len(wants))):
        return None
    return sorted(holder, key=holder.__getitem__)
