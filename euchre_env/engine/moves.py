"""Moves in any phase. Making one checks nothing: callers ask `is_legal`."""

from euchre_env.engine.bidding import apply_bid, apply_discard, legal_bids, legal_discards
from euchre_env.engine.cards import NONE, NUM_ACTIONS, legal_cards
from euchre_env.engine.dealing import deal_cards, start_hand
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, HAND_OVER, PLAY, Table, left_of
from euchre_env.engine.tricks import apply_card


@kernel
def legal_actions(table: Table) -> int:
    """Mask of the legal action ids: empty after the hand, and in a waiting seat's view."""
    if table.phase >= HAND_OVER or (table.viewer != NONE and table.viewer != table.to_act):
        return 0
    if table.phase == PLAY:
        return legal_cards(table.hands[table.to_act], table.led_suit, table.trump)
    return legal_discards(table) if table.phase == DISCARD else legal_bids(table)


@kernel
def is_legal(table: Table, action: int) -> bool:
    return 0 <= action < NUM_ACTIONS and legal_actions(table) >> action & 1 == 1


@kernel
def apply_action(table: Table, action: int) -> None:
    """Make a legal move. The last one of a hand leaves HAND_OVER or GAME_OVER."""
    if table.phase == PLAY:
        apply_card(table, action)
    elif table.phase == DISCARD:
        apply_discard(table, action)
    else:
        apply_bid(table, action)


@kernel
def next_hand(table: Table) -> None:
    """Move the deal left and deal, if the table is resting between two hands."""
    if table.phase == HAND_OVER:
        start_hand(table, left_of(table, table.dealer))
        deal_cards(table)
