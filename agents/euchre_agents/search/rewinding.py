"""Going back through the moves of a hand, in a world that shows everyone's cards.

Turns count from 0 at the deal: the bids, the discard if there is one, and then the cards.
"""

from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, PASS
from euchre_env.engine.dealing import start_hand
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action
from euchre_env.engine.table import NUM_SEATS, Table, Tables, is_alone, was_ordered_up


@kernel
def rewind(world: Table, turn: int, tables: Tables, row: int) -> None:
    """Make `tables[row]` the hand of `world` as it stood just before the move at `turn`."""
    tables[row] = world
    table = tables[row]
    start_hand(table, world.dealer)
    for seat in range(NUM_SEATS):
        table.hands[seat] = dealt_hand(world, seat)
    for earlier in range(turn):
        apply_action(table, move_at(world, earlier))


@kernel
def dealt_hand(world: Table, seat: int) -> int:
    """The five cards that `seat` held during the bidding."""
    hand = world.hands[seat] | world.played[seat]
    if seat == world.dealer and world.discard != NONE:
        hand |= 1 << world.discard
    return int(hand & ~(1 << world.upcard))


@kernel
def move_at(world: Table, turn: int) -> int:
    if turn < world.passes:
        return PASS
    if turn == world.passes:
        return int((CALL_ALONE if is_alone(world) else CALL) + world.trump)
    card = turn - first_card_turn(world)
    return int(world.discard if card < 0 else world.plays[card])


@kernel
def first_card_turn(world: Table) -> int:
    return int(world.passes + 1 + was_ordered_up(world))


@kernel
def turns_taken(world: Table) -> int:
    return int(world.passes + (world.maker != NONE) + (world.discard != NONE) + world.num_plays)
