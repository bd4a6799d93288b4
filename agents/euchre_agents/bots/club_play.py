"""How a club player plays the cards, counting what is gone and who has shown out."""

from euchre_agents.bots.card_sense import ACES, bowers, highest, lowest, masters, opponent_behind
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import NONE, NUM_SUITS, cards_above, cards_beating, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Table, is_alone, trick_length
from euchre_env.engine.views import may_hold, unseen_cards


@kernel
def club_card(view: Table) -> int:
    legal = legal_actions(view)
    if not legal & (legal - 1):
        return first(legal)
    left = (view.viewer + 1) & 3
    theirs = may_hold(view, left) | may_hold(view, left ^ 2)
    if view.trick_size:
        return _follow(view, legal, theirs)
    card = _trump_lead(view, legal, theirs)
    return card if card != NONE else _plain_lead(view, legal, theirs)


@kernel
def _trump_lead(view: Table, hand: int, theirs: int) -> int:
    """The trump to lead, or NONE if a plain card is better."""
    trump = view.trump
    all_trumps = suit_cards(trump, trump)
    trumps, plain = hand & all_trumps, hand & ~all_trumps
    if not trumps:
        return NONE
    top, has_master = highest(trumps, trump), masters(trumps, theirs, trump) != 0
    if not plain:
        return top if has_master or count(trumps) > 2 else lowest(trumps, trump)
    winners = masters(plain, theirs, trump)
    if view.sitting_out == view.viewer ^ 2:
        # A loner keeps its last trump to get back in, until the point is safe.
        if count(trumps) > 1:
            return top if has_master or theirs & all_trumps else NONE
        can_spare = view.tricks[view.viewer & 1] >= 2 or winners == plain
        return top if has_master and can_spare else NONE
    if not theirs & all_trumps:
        return NONE  # it would draw only the partner's
    drawn = _trump_was_led(view)
    if view.viewer == view.maker:
        if has_master and (count(trumps) > 1 or winners == plain or not drawn):
            return top
        if not drawn and (count(trumps) > 2 or (count(trumps) == 2 and winners)):
            return lowest(trumps, trump)
    elif view.viewer == view.maker ^ 2:
        if not drawn:
            return top if trumps & bowers(trump) else lowest(trumps, trump)
        if has_master and winners == plain:
            return top
    elif has_master and winners == plain:
        return top
    return NONE


@kernel
def _trump_was_led(view: Table) -> bool:
    trumps = suit_cards(view.trump, view.trump)
    for index in range(0, view.num_plays, trick_length(view)):
        if trumps >> view.plays[index] & 1:
            return True
    return False


@kernel
def _plain_lead(view: Table, hand: int, theirs: int) -> int:
    """Cash a winner that may stand up; failing that, lead for a ruff by us and not by them."""
    trump, left = view.trump, (view.viewer + 1) & 3
    all_trumps, partners = suit_cards(trump, trump), may_hold(view, view.viewer ^ 2)
    against_loner = is_alone(view) and (view.maker ^ view.viewer) & 1
    best_card, best = NONE, -1000
    for step in range(1, NUM_SUITS):
        suit = suit_cards(trump ^ step, trump)
        held = hand & suit
        if not held:
            continue
        card, out = highest(held, trump), count(unseen_cards(view) & suit)
        if masters(held, theirs, trump):
            appeal = 20 + 2 * out
            # A single ace will stop the march at the end; with two, one would have to be thrown.
            if against_loner and view.num_plays == 0 and count(hand & ACES & ~all_trumps) == 1:
                appeal = -10
        else:
            appeal = (6 if hand & all_trumps and count(held) == 1 else 0) - card % 6
            card = first(held)
        for opponent in (left, left ^ 2):
            cards = may_hold(view, opponent)
            if cards & all_trumps and not cards & suit:
                appeal -= 8
        if partners & all_trumps and not partners & suit:
            appeal += 10
        if appeal > best:
            best_card, best = card, appeal
    return best_card


@kernel
def _follow(view: Table, legal: int, theirs: int) -> int:
    trump, opponent = view.trump, opponent_behind(view)
    led = suit_cards(view.led_suit, trump)
    behind = 0 if opponent == NONE else may_hold(view, opponent)
    # An opponent who may still follow suit is trusted to.
    danger = behind & led or behind
    winners = legal & cards_beating(view.winning_card, trump)
    all_trumps = suit_cards(trump, trump)
    sure = masters(winners & all_trumps if danger & all_trumps else winners, danger, trump)
    if view.winning_seat == view.viewer ^ 2:
        if sure and cards_beating(view.winning_card, trump) & danger:
            return lowest(sure, trump)
        return _throw(view, legal, theirs)
    if not winners:
        return _throw(view, legal, theirs)
    if view.trick_size == 1 and view.sitting_out != view.viewer ^ 2:
        # Second hand low: under a trump lead, or to spare a master trump while partner may win.
        partner_may_win = cards_above(view.winning_card, trump) & may_hold(view, view.viewer ^ 2)
        costly_ruff = not legal & led and masters(winners, theirs, trump) == winners != legal
        if (view.led_suit == trump and not sure) or (costly_ruff and partner_may_win):
            return _throw(view, legal, theirs)
    return lowest(sure or winners, trump)


@kernel
def _throw(view: Table, legal: int, theirs: int) -> int:
    """The card that is least likely to take a trick, or whose loss makes a void."""
    trump = view.trump
    all_trumps = suit_cards(trump, trump)
    if legal & suit_cards(view.led_suit, trump) or not legal & ~all_trumps:
        return lowest(legal, trump)
    against_loner = is_alone(view) and (view.maker ^ view.viewer) & 1
    best_card, least = NONE, 1000
    for step in range(1, NUM_SUITS):
        suit = suit_cards(trump ^ step, trump)
        held = legal & suit
        if not held:
            continue
        card = first(held)
        above = count(cards_above(card, trump) & theirs)
        cost = 20 if above == 0 else 10 - 2 * above
        if against_loner and not theirs & suit:
            cost = -20  # the loner has none left
        elif held != 1 << card:
            if above == 0:
                cost = 10 if not against_loner else 0
            elif count(cards_above(highest(held, trump), trump) & theirs) == 1:
                cost += 3  # the guard of a second-best card
        elif legal & all_trumps and theirs & suit:
            cost -= 6  # a void to ruff in
        if cost < least:
            best_card, least = card, cost
    return best_card
