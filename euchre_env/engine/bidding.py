"""The two rounds of bidding and the dealer's discard."""

from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_SUITS, PASS, printed_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.scoring import finish_hand
from euchre_env.engine.table import DISCARD, ROUND_1, ROUND_2, Table, left_of, num_players
from euchre_env.engine.tricks import start_play


@kernel
def legal_bids(table: Table) -> int:
    """Mask of the bids open to the seat to act."""
    rules, seat = table.rules, table.to_act
    upcard_suit = 1 << (table.upcard // 6)
    suits = upcard_suit if table.phase == ROUND_1 else 0b1111 ^ upcard_suit
    stuck = rules.stick_the_dealer and table.passes == 2 * num_players(table) - 1
    if rules.must_hold_trump:
        held = 0
        for suit in range(NUM_SUITS):
            if table.hands[seat] & printed_cards(suit):
                held |= 1 << suit
        if suits & held or not stuck:
            suits &= held
    bids = 0 if stuck else 1 << PASS
    if not (rules.canadian_loner and table.phase == ROUND_1 and seat == table.dealer ^ 2):
        bids |= suits << CALL
    if rules.going_alone:
        bids |= suits << CALL_ALONE
    return int(bids)


@kernel
def apply_bid(table: Table, bid: int) -> None:
    if bid == PASS:
        table.passes += 1
        table.to_act = left_of(table, table.to_act)
        if table.passes == num_players(table):
            table.phase = ROUND_2
        elif table.passes == 2 * num_players(table):
            finish_hand(table)
        return
    table.maker = table.to_act
    table.trump = (bid - CALL) & 3
    if bid >= CALL_ALONE:
        table.sitting_out = table.maker ^ 2
    if table.phase == ROUND_2:
        start_play(table)
        return
    # In a view the other hands must stay empty, or they would pass for known ones.
    if table.hands[table.dealer]:
        table.hands[table.dealer] |= 1 << table.upcard
    table.to_act = table.dealer
    table.phase = DISCARD


@kernel
def legal_discards(table: Table) -> int:
    hand = int(table.hands[table.dealer])
    return hand if table.rules.may_discard_upcard else hand & ~(1 << table.upcard)


@kernel
def apply_discard(table: Table, card: int) -> None:
    table.hands[table.dealer] &= ~(1 << card)
    table.discard = card
    start_play(table)
