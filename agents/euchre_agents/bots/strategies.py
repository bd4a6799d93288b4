"""The seven strategies of a beginner's guide, one kernel each.

They are the yardstick of every learning curve: their play must never change. A `threat` is the
mask of cards that the opponents in question may still hold, as strategy 7 sees it.
"""

from euchre_agents.bots.card_sense import ACES, bowers, highest, lowest, masters
from euchre_env.engine.bits import count
from euchre_env.engine.cards import (
    ACE,
    CALL,
    KING,
    NONE,
    NUM_SUITS,
    PASS,
    cards_above,
    cards_beating,
    suit_cards,
    suit_of,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import DISCARD, ROUND_1, Table, trick_length
from euchre_env.engine.views import cards_out, void_cards


@kernel
def makers_lead_trump(view: Table, threat: int) -> int:
    """1. The makers' highest trump; NONE for a defender, or if we or they have no trump."""
    trumps = suit_cards(view.trump, view.trump)
    held = view.hands[view.viewer] & trumps
    if (view.maker ^ view.viewer) & 1 or not held or not threat & trumps:
        return NONE
    return highest(held, view.trump)


@kernel
def lead_outside_trump(view: Table) -> int:
    """2. The highest card outside trump, or with only trumps the highest."""
    hand = legal_actions(view)
    return highest(hand & ~suit_cards(view.trump, view.trump) or hand, view.trump)


@kernel
def call_with_two_high_trumps(view: Table) -> int:
    """3. The bid, never a lone one, or the dealer's discard: the lowest card."""
    legal = legal_actions(view)
    if view.phase == DISCARD:
        return lowest(legal, view.trump)
    hand = view.hands[view.viewer]
    if view.phase == ROUND_1 and view.viewer == view.dealer:
        hand |= 1 << view.upcard
    best_bid, most_high, most_trumps = PASS, -1, -1
    for suit in range(NUM_SUITS):
        if legal >> (CALL + suit) & 1:
            high = count(hand & (bowers(suit) | (1 << ACE | 1 << KING) << 6 * suit))
            trumps = count(hand & suit_cards(suit, suit))
            if high > most_high or (high == most_high and trumps > most_trumps):
                best_bid, most_high, most_trumps = CALL + suit, high, trumps
    return PASS if most_high < 2 and legal >> PASS & 1 else best_bid


@kernel
def dont_overtake_partner(view: Table, threat: int) -> int:
    """4. Under a winning partner: the lowest card, unless a safe one can secure the trick."""
    legal, partners = legal_actions(view), 1 << view.winning_card
    if not partners & (ACES | bowers(view.trump)) and not safe_cards(view, partners, threat):
        winners = safe_cards(view, legal & cards_beating(view.winning_card, view.trump), threat)
        if winners:
            return lowest(winners, view.trump)
    return lowest(legal, view.trump)


@kernel
def never_trump_partners_ace(view: Table) -> int:
    """5. The lowest card, if the viewer could trump a partner's winning ace; otherwise NONE."""
    legal, trumps = legal_actions(view), suit_cards(view.trump, view.trump)
    plain_ace_wins = (ACES & ~trumps) >> view.winning_card & 1
    if view.winning_seat == view.viewer ^ 2 and plain_ace_wins and legal & trumps:
        return lowest(legal, view.trump)
    return NONE


@kernel
def throw_low_or_win_cheaply(view: Table, threat: int) -> int:
    """6. Under a winning opponent: the lowest safe winner, else winner, else card."""
    legal = legal_actions(view)
    winners = legal & cards_beating(view.winning_card, view.trump)
    return lowest(safe_cards(view, winners, threat) or winners or legal, view.trump)


@kernel
def watch_what_is_played(view: Table, seat: int) -> int:
    """7. Mask of the cards out that `seat` may hold, judging by what it has played."""
    trump, possible = view.trump, cards_out(view) & ~void_cards(view, seat)
    for index in range(view.num_plays):
        if view.players[index] != seat:
            continue
        card, lead = view.plays[index], index - index % trick_length(view)
        suit = suit_of(card, trump)
        if suit != suit_of(view.plays[lead], trump):
            continue
        for earlier in range(lead, index):
            is_opponent = (view.players[earlier] ^ seat) & 1
            if is_opponent and cards_beating(card, trump) >> view.plays[earlier] & 1:
                possible &= ~suit_cards(suit, trump) | cards_above(card, trump)
    return possible


@kernel
def safe_cards(view: Table, cards: int, threat: int) -> int:
    """Those of `cards` that are safe in this trick. `threat` is empty if no opponent follows."""
    if not threat & suit_cards(view.led_suit, view.trump):
        return cards
    ruffs = 0 if view.led_suit == view.trump else cards & suit_cards(view.trump, view.trump)
    return ruffs | masters(cards, cards_out(view), view.trump)
