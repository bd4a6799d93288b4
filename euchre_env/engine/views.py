"""What one seat knows: a table with everything else erased."""

from euchre_env.engine.cards import NONE, NUM_SUITS, suit_cards
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import NUM_SEATS, Table, Tables, all_played, deck, was_ordered_up


@kernel
def write_view(table: Table, seat: int, views: Tables, row: int) -> None:
    """Make `views[row]` the view of `table` from `seat`."""
    views[row] = table
    view = views[row]
    view.viewer = seat
    view.seed = 0
    for other in range(NUM_SEATS):
        if other != seat:
            view.hands[other] = 0
    if seat != view.dealer:
        view.discard = NONE


@kernel
def unseen_cards(view: Table) -> int:
    """Mask of the cards that the viewer has not held, seen played or seen as the upcard."""
    seen = view.hands[view.viewer] | all_played(view) | 1 << view.upcard
    if view.discard != NONE:
        seen |= 1 << view.discard
    return int(deck(view) & ~seen)


@kernel
def cards_out(view: Table) -> int:
    """Mask of the unseen cards, and of the upcard while another seat may still play it."""
    out = unseen_cards(view)
    if was_ordered_up(view) and view.viewer != view.dealer:
        out |= 1 << view.upcard & ~all_played(view)
    return out


@kernel
def void_cards(table: Table, seat: int) -> int:
    """Mask of the cards of the suits that `seat` has failed to follow."""
    cards = 0
    for suit in range(NUM_SUITS):
        if table.voids[seat] >> suit & 1:
            cards |= suit_cards(suit, table.trump)
    return cards


@kernel
def may_hold(view: Table, seat: int) -> int:
    """Mask of the cards that another seat could still play, for all that the rules tell."""
    cards = cards_out(view) if seat == view.dealer else unseen_cards(view)
    return 0 if seat == view.sitting_out else cards & ~void_cards(view, seat)


@kernel
def view_key(view: Table, seed: int) -> int:
    """A random key for one decision, so that a bot can sample and yet keep no memory.

    A view's own `seed` is 0, unless its game sets it so that the bot's draws differ by game.
    """
    key = mix(mix(seed ^ view.seed, view.hands[view.viewer]), view.hands_played)
    key = mix(mix(key, view.score[0]), view.score[1])
    # Small fields are packed into one number, each times a bound on those before it.
    key = mix(key, view.upcard + 32 * (view.dealer + 4 * (view.passes + 16 * view.phase)))
    key = mix(key, view.viewer + 4 * (view.trump + 1 + 8 * (view.sitting_out + 1)))
    for index in range(view.num_plays):
        key = mix(key, view.plays[index])
    return key
