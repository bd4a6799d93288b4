"""The `lean` encoder's inputs: those that a short run learns most from.

Few decisions change a hand's result, so a short run has few lessons, and each must carry far. No
input of the play names a card or a side suit. Each crosses the facts that matter together.
"""

from euchre_agents.network.code import (
    Blocks,
    Code,
    add,
    bit,
    describe_side_suit,
    hand_if_called,
    shape_if_called,
)
from euchre_agents.network.plain_inputs import NUM_BIDDING_INPUTS, add_bidding, add_score_and_rules
from euchre_agents.network.traits import NUM_TRAITS, add_traits
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import (
    ACE,
    CALL,
    JACK,
    NONE,
    NUM_SUITS,
    cards_above,
    left_bower,
    suit_cards,
    suit_of,
)
from euchre_env.engine.jit import kernel
from euchre_env.engine.scoring import majority
from euchre_env.engine.table import (
    DISCARD,
    NUM_SEATS,
    ROUND_1,
    Table,
    is_alone,
    next_active,
    place_of,
    seat_at,
    trick_length,
)
from euchre_env.engine.views import cards_out

_blocks = Blocks(NUM_BIDDING_INPUTS)
_AUCTION = _blocks.take(4, 4, 3)  # maker, dealer, trump is (the upcard's suit, its colour, neither)
_GOAL = _blocks.take(2, 2, 5, 5)  # whether they called, alone, our tricks, theirs
_TRUMP_COUNT = _blocks.take(4, 5, 4)  # maker, trumps out, trumps held
_TRUMP_ORDER = _blocks.take(128)  # which of the live trumps we hold, by their standing
_SIDE_SUIT = _blocks.take(4, 3, 4)  # cards out, cards we hold, cards out above our best
_SIDE_VOIDS = _blocks.take(8, 3, 3)  # the seats void in a side suit, cards out, cards we hold
# Whether they called, the tricks that our best trumps leave us short, best side cards, cards held
_PROSPECT = _blocks.take(2, 4, 4, 5)
_UPCARD = _blocks.take(4, 2, 3, 3)  # dealer, a trump is out above it, ours above and below
_OPENING = _blocks.take(4, 2, 7)  # who led first, whether a trump, the cards above it
_SEAT = _blocks.take(3, 2, 2, 3, 3)  # seat, is the maker, is void in trump, trumps played, and out
_TRICK = _blocks.take(3, 4, 2, 2)  # players left, seat winning, trump was led, a trump is winning
_TO_BEAT = _blocks.take(2, 3, 2, 4, 3)  # theirs, players left, a trump, out above it, and in suit
# Seat, is the maker, void in the suit, in trump, none is out
_TO_PLAY = _blocks.take(3, 2, 2, 2, 2)
_NO_TRICK = _blocks.take(2, 2, 5)  # discarding, they called, tricks played
NUM_LEAN_INPUTS = _blocks.size

_blocks = Blocks(NUM_TRAITS)
_STRENGTH = _blocks.take(35)  # of the hand for a call, in rough points
_TURN = _blocks.take(8, 2, 3)  # passes, the suit is of the upcard's colour, the upcard's rank
# A lead, a discard or neither; whether a trump; whether the best of its suit; trumps out; maker
_BEARING = _blocks.take(3, 2, 2, 4, 4)
NUM_LEAN_TRAITS = _blocks.size


@kernel
def add_lean_inputs(view: Table, code: Code) -> None:
    """`code` must list its choices already."""
    out = cards_out(view)
    add_score_and_rules(view, code)
    add_traits(view, code, out)
    if view.trump == NONE:
        add_bidding(view, code)
        _describe_calls(view, code)
    else:
        _add_contract(view, code, out)
        _add_hand(view, code, out)
        _add_seats(view, code, out)
        _add_trick(view, code, out)
        _describe_cards(view, code, out)


@kernel
def _add_contract(view: Table, code: Code, out: int) -> None:
    me, trump = view.viewer, view.trump
    maker, dealer = place_of(view, view.maker, me), place_of(view, view.dealer, me)
    trumps = suit_cards(trump, trump)
    held, turned = view.hands[me] & trumps, view.upcard // 6 ^ trump
    add(code, _AUCTION[maker, dealer, bit(turned != 0) + bit(0 < turned < 3)])
    add(code, _GOAL[maker & 1, bit(is_alone(view)), view.tricks[me & 1], view.tricks[~me & 1]])
    add(code, _TRUMP_COUNT[maker, min(count(out & trumps), 4), min(count(held), 3)])
    if out >> view.upcard & 1:
        higher = cards_above(view.upcard, trump)
        above, below = min(count(held & higher), 2), min(count(held & ~higher), 2)
        add(code, _UPCARD[dealer, bit(out & higher != 0), above, below])
    if view.num_plays:
        card, leader = view.plays[0], place_of(view, view.players[0], me)
        add(code, _OPENING[leader, trumps >> card & 1, count(cards_above(card, trump))])


@kernel
def _add_hand(view: Table, code: Code, out: int) -> None:
    hand, trump = int(view.hands[view.viewer]), view.trump
    trumps, cards, best, order = suit_cards(trump, trump), hand, 0, 0
    while cards:
        card = first(cards)
        cards &= cards - 1
        higher = cards_above(card, trump)
        best |= (out & higher == 0) << card
        order |= (trumps >> card & 1) << count((out | hand) & higher)
        if not (trumps >> card & 1 | hand & higher):
            add(code, _SIDE_SUIT[describe_side_suit(card, hand, out, trump)])
    add(code, _TRUMP_ORDER[order])
    lacking = max(majority(view) - view.tricks[view.viewer & 1] - count(best & trumps), 0)
    theirs, winners = (view.maker ^ view.viewer) & 1, min(count(best & ~trumps), 3)
    add(code, _PROSPECT[theirs, lacking, winners, min(count(hand), 5) - 1])


@kernel
def _add_seats(view: Table, code: Code, out: int) -> None:
    trump, voids = view.trump, 0  # three bits for each suit
    trumps = suit_cards(trump, trump)
    for place in range(1, NUM_SEATS):
        seat = seat_at(view, place, view.viewer)
        shown, left = min(count(view.played[seat] & trumps), 2), min(count(out & trumps), 2)
        is_void = view.voids[seat] >> trump & 1
        add(code, _SEAT[place - 1, bit(seat == view.maker), is_void, shown, left])
        for suit in range(NUM_SUITS):
            voids |= (view.voids[seat] >> suit & 1) << 3 * suit + place - 1
    for step in range(1, NUM_SUITS):
        seats, suit = voids >> 3 * (trump ^ step) & 0b111, suit_cards(trump ^ step, trump)
        if seats:
            ours = min(count(view.hands[view.viewer] & suit), 2)
            add(code, _SIDE_VOIDS[seats, min(count(out & suit), 2), ours])


@kernel
def _add_trick(view: Table, code: Code, out: int) -> None:
    me, trump, led = view.viewer, view.trump, view.led_suit
    if not view.trick_size:
        theirs, played = (view.maker ^ me) & 1, view.tricks[0] + view.tricks[1]
        add(code, _NO_TRICK[bit(view.phase == DISCARD), theirs, played])
        return
    later, winner = trick_length(view) - 1 - view.trick_size, place_of(view, view.winning_seat, me)
    is_trump = bit(suit_of(view.winning_card, trump) == trump)
    in_suit = out & suit_cards(led, trump)
    above = min(count(out & cards_above(view.winning_card, trump)), 3)
    add(code, _TRICK[later, winner, bit(led == trump), is_trump])
    add(code, _TO_BEAT[winner & 1, later, is_trump, above, min(count(in_suit), 2)])
    seat, is_drawn = int(me), bit(out & suit_cards(trump, trump) == 0)
    for _ in range(later):
        seat = next_active(view, seat)
        who = _TO_PLAY[place_of(view, seat, me) - 1, bit(seat == view.maker)]
        voids = view.voids[seat]
        add(code, who[voids >> led & 1, voids >> trump & 1 | is_drawn, bit(in_suit == 0)])


@kernel
def _describe_calls(view: Table, code: Code) -> None:
    """In the two places that a call's other traits leave empty."""
    held, upcard, rank = hand_if_called(view), 0, view.upcard % 6
    if view.phase == ROUND_1:
        upcard = 2 * (rank == JACK) + (rank == ACE)
    for choice in range(code.choices):
        if code.actions[choice] >= CALL:
            suit = (code.actions[choice] - CALL) & 3
            trumps = count(held & suit_cards(suit, suit))
            suits, aces = shape_if_called(held, suit)
            honours = 4 * (held >> 6 * suit + JACK & 1) + 2 * (held >> left_bower(suit) & 1)
            honours += held >> 6 * suit + ACE & 1
            ruffs = (3 - suits) * (trumps > 2)
            code.traits[choice, 4] = _STRENGTH[4 * trumps + honours + 3 * aces + ruffs]
            code.traits[choice, 5] = _TURN[view.passes, bit(suit == view.upcard // 6 ^ 3), upcard]


@kernel
def _describe_cards(view: Table, code: Code, out: int) -> None:
    """In place of a card's rank, how it bears on the contract."""
    trump, trumps = view.trump, suit_cards(view.trump, view.trump)
    stage = bit(view.phase == DISCARD) + 2 * bit(view.trick_size > 0)
    left, maker = min(count(out & trumps), 3), place_of(view, view.maker, view.viewer)
    for choice in range(code.choices):
        card = code.actions[choice]
        is_best = bit(out & cards_above(card, trump) == 0)
        code.traits[choice, 5] = _BEARING[stage, trumps >> card & 1, is_best, left, maker]
