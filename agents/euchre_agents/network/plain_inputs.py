"""The inputs that every policy reads, and the list of choices."""

from euchre_agents.network.code import (
    MAX_CHOICES,
    PLACE_START,
    Blocks,
    Code,
    add,
    bit,
    place,
    renamed,
    shape_if_called,
    trumps_if_called,
)
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import CALL, NONE, PASS, cards_beating, suit_cards, suit_of
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import (
    DISCARD,
    ROUND_2,
    Table,
    all_played,
    is_alone,
    num_players,
    place_of,
    seat_at,
    trick_length,
    was_ordered_up,
)

# A suit's holding is a bit for each place held, under a leading 1 that marks how many of its cards
# are live. Suits differ in length, so each has its own stretch of one block.
_HOLDING_START, _NUM_HOLDINGS = (0, 256, 320, 448), 576

_blocks = Blocks()
# Score and rules. The first axis is whether trump has been made.
_WE_NEED = _blocks.take(2, 10)
_THEY_NEED = _blocks.take(2, 10)
_HANDS_LEFT = _blocks.take(2, 4)
_LEAD = _blocks.take(2, 11)
_MAIN_RULES = _blocks.take(2, 2, 2)  # going alone, stick the dealer
_RARE_RULE = _blocks.take(5)
# Bidding
_TURN = _blocks.take(8)
_BID_UPCARD = _blocks.take(8, 6)  # turn, rank
_BID_CARD = _blocks.take(2, 24)  # round, card
_BID_TRUMPS = _blocks.take(4, 128)  # suit, what we would hold in it as trump
_BID_SHAPE = _blocks.take(4, 4, 4)  # suit, side suits and side aces if it were trump
NUM_BIDDING_INPUTS = _blocks.size
# Discard and play
_CONTRACT = _blocks.take(4, 2)  # maker, alone
_AUCTION = _blocks.take(4, 4, 4)  # maker, dealer, the upcard's suit
_UPCARD = _blocks.take(24)
_UPCARD_HELD = _blocks.take(4, 7)  # dealer, place
_TRICKS = _blocks.take(2, 5, 5)  # whether they called, ours, theirs
_CARD = _blocks.take(24)  # place
_HOLDING = _blocks.take(_NUM_HOLDINGS)
_TRUMPS = _blocks.take(7, 8)  # held, and live elsewhere
_VOID = _blocks.take(4, 4)  # seat, suit
_PLAYED = _blocks.take(4, 3, 24)  # seat, (led, followed or not), card
_NO_TRICK = _blocks.take(2)  # discarding, or leading
_TRICK = _blocks.take(4, 4, 4)  # cards down, suit led, seat winning
_WINNING_CARD = _blocks.take(2, 24)  # whether an opponent's, place
_OUTLOOK = _blocks.take(2, 2, 2, 2)  # an opponent's, we can follow, we can win, we play last
NUM_INPUTS = _blocks.size
# A small game's size: each missing rank, two players and three tricks. Stored weights fix the
# number of inputs, so these take the ones for a trick with no cards down, which nothing else uses.
_SMALL = _TRICK[0].ravel()
# Two players' turns to bid count as those of the first seat and the dealer at a full table.
_TWO_HANDED_TURNS = (0, 3, 4, 7)


@kernel
def add_plain_inputs(view: Table, code: Code, live: int, history: bool) -> None:
    add_score_and_rules(view, code)
    small = view.rules.missing_ranks | view.rules.two_handed << 6 | view.rules.three_tricks << 7
    while small:
        add(code, _SMALL[first(small)])
        small &= small - 1
    if view.trump == NONE:
        add_bidding(view, code)
    else:
        _add_contract(view, code, live)
        _add_hand(view, code, live)
        if history:
            _add_history(view, code)
        _add_voids(view, code)
        _add_trick(view, code, live)
    list_choices(view, code, live)


@kernel
def add_score_and_rules(view: Table, code: Code) -> None:
    rules, made = view.rules, int(view.trump != NONE)
    ours, theirs = view.score[view.viewer & 1], view.score[~view.viewer & 1]
    if rules.hands:
        add(code, _HANDS_LEFT[made, min(rules.hands - view.hands_played, 4) - 1])
        add(code, _LEAD[made, min(max(ours - theirs, -5), 5) + 5])
    else:
        add(code, _WE_NEED[made, min(rules.target_score - ours, 10) - 1])
        add(code, _THEY_NEED[made, min(rules.target_score - theirs, 10) - 1])
    add(code, _MAIN_RULES[made, bit(rules.going_alone), bit(rules.stick_the_dealer)])
    rare = (
        rules.canadian_loner,
        rules.must_hold_trump,
        rules.may_discard_upcard,
        rules.lead_left_of_loner,
        rules.loner_euchre_points == 4,
    )
    for index in range(len(rare)):
        if rare[index]:
            add(code, _RARE_RULE[index])


@kernel
def add_bidding(view: Table, code: Code) -> None:
    hand = cards = int(view.hands[view.viewer])
    turn = _TWO_HANDED_TURNS[view.passes] if view.rules.two_handed else view.passes
    add(code, _TURN[turn])
    add(code, _BID_UPCARD[turn, view.upcard % 6])
    while cards:
        add(code, _BID_CARD[bit(view.phase == ROUND_2), renamed(code, first(cards))])
        cards &= cards - 1
    for suit in range(4):
        slot = code.slots[suit]
        if slot == 0 and view.phase == ROUND_2:
            continue  # turned down
        held = hand | 1 << view.upcard if slot == 0 and view.viewer == view.dealer else hand
        add(code, _BID_TRUMPS[slot, trumps_if_called(held, suit)])
        suits, aces = shape_if_called(held, suit)
        add(code, _BID_SHAPE[slot, suits, aces])


@kernel
def _add_contract(view: Table, code: Code, live: int) -> None:
    maker = place_of(view, view.maker, view.viewer)
    dealer = place_of(view, view.dealer, view.viewer)
    add(code, _CONTRACT[maker, bit(is_alone(view))])
    add(code, _AUCTION[maker, dealer, code.slots[view.upcard // 6]])
    add(code, _UPCARD[renamed(code, view.upcard)])
    if was_ordered_up(view) and (live & ~all_played(view)) >> view.upcard & 1:
        add(code, _UPCARD_HELD[dealer, place(code, view.upcard, live, view.trump)])
    ours, theirs = view.tricks[view.viewer & 1], view.tricks[~view.viewer & 1]
    add(code, _TRICKS[maker & 1, ours, theirs])


@kernel
def _add_hand(view: Table, code: Code, live: int) -> None:
    hand = cards = int(view.hands[view.viewer])
    places = 0
    while cards:
        number = place(code, first(cards), live, view.trump)
        add(code, _CARD[number])
        places |= 1 << number
        cards &= cards - 1
    for suit in range(4):
        slot, marker = code.slots[suit], 1 << count(live & suit_cards(suit, view.trump))
        held = places >> PLACE_START[slot] & marker - 1
        add(code, _HOLDING[_HOLDING_START[slot] + marker + held])
    trumps = suit_cards(view.trump, view.trump) & live & ~all_played(view)
    add(code, _TRUMPS[count(trumps & hand), count(trumps & ~hand)])


@kernel
def _add_history(view: Table, code: Code) -> None:
    left, led_suit, length, last = 0, 0, trick_length(view), num_players(view) - 1
    for index in range(view.num_plays):
        card, seat = view.plays[index], (view.players[index] - view.viewer) & last
        suit = suit_of(card, view.trump)
        if left == 0:
            left, led_suit, manner = length, suit, 0
        else:
            manner = 1 if suit == led_suit else 2
        left -= 1
        add(code, _PLAYED[seat, manner, renamed(code, card)])


@kernel
def _add_voids(view: Table, code: Code) -> None:
    for seat in range(1, 4):
        voids = int(view.voids[seat_at(view, seat, view.viewer)])
        while voids:
            add(code, _VOID[seat, code.slots[first(voids)]])
            voids &= voids - 1


@kernel
def _add_trick(view: Table, code: Code, live: int) -> None:
    if view.trick_size == 0:
        add(code, _NO_TRICK[bit(view.phase != DISCARD)])
        return
    winner, legal = place_of(view, view.winning_seat, view.viewer), legal_actions(view)
    add(code, _TRICK[view.trick_size, code.slots[view.led_suit], winner])
    add(code, _WINNING_CARD[winner & 1, place(code, view.winning_card, live, view.trump)])
    follows = legal & suit_cards(view.led_suit, view.trump) != 0
    wins = legal & cards_beating(view.winning_card, view.trump) != 0
    last = view.trick_size == trick_length(view) - 1
    add(code, _OUTLOOK[winner & 1, bit(follows), bit(wins), bit(last)])


@kernel
def list_choices(view: Table, code: Code, live: int) -> None:
    legal = legal_actions(view)
    code.choices = count(legal)
    for choice in range(MAX_CHOICES):
        action = output = 0
        if legal:
            action = output = first(legal)
            legal &= legal - 1
            if action < PASS:
                output = place(code, action, live, view.trump)
            elif action >= CALL:
                suit = (action - CALL) & 3
                output = action - suit + code.slots[suit]
        code.actions[choice], code.outputs[choice] = action, output
