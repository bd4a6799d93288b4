"""Worlds: full tables that agree with all that one seat knows, each equally likely.

A world fixes the other hands and the dealer's discard. Counting the ways to finish a partial
deal lets each hidden card be placed with its exact probability, however tight the voids are.
"""

import numpy as np

from euchre_agents.search.rewinding import dealt_hand
from euchre_env.engine.bidding import legal_bids
from euchre_env.engine.bits import count, first, nth
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, suit_of
from euchre_env.engine.chance import below, mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import (
    DISCARD,
    ROUND_1,
    ROUND_2,
    TABLE,
    Ints,
    Table,
    Tables,
    all_played,
    deck,
    num_players,
    num_tricks,
    place_of,
    was_ordered_up,
)
from euchre_env.engine.views import unseen_cards
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count, checked_seed
from euchre_env.position import checked_views

MAX_WORLDS = 1_000_000

# The room left in the three other hands is one number, with a digit in base 6 for each.
_PLACES = (1, 6, 36)
_ROOMS = 6**3
_MAX_ATTEMPTS = 1_000_000  # the rarest call that must_hold_trump allows fits 1 deal in 8,568


class SearchError(EuchreError):
    """An option or a position that a search cannot work with."""


def sample_worlds(view_record: Tables, n: int, seed: int | None = 0) -> Tables:
    """`n` playable tables drawn uniformly from those that agree with `view.record`."""
    is_record = isinstance(view_record, np.ndarray) and view_record.dtype == TABLE
    if not is_record or view_record.shape != (1,) or view_record["viewer"][0] == NONE:
        raise SearchError("Worlds are drawn for one seat's view. Pass game.view(seat).record.")
    n, key = checked_count("worlds", n, MAX_WORLDS), checked_seed(seed)
    return worlds_for_each(checked_views(view_record, movers=False), np.array([n]), np.array([key]))


def worlds_for_each(views: Tables, counts: Ints, keys: Ints) -> Tables:
    """`counts[i]` worlds for each of `views`, which the caller has checked, in one array."""
    worlds = np.empty(counts.sum(), TABLE)
    if not _fill_for_each(views, counts, keys, worlds):
        raise SearchError("No deal agrees with this view. Check its bids and the suits followed.")
    return worlds


@kernel
def _fill_for_each(views: Tables, counts: Ints, keys: Ints, worlds: Tables) -> bool:
    start = 0
    for row in range(len(views)):
        if not fill_worlds(views[row], keys[row], worlds[start : start + counts[row]]):
            return False
        start += counts[row]
    return True


@kernel
def fill_worlds(view: Table, key: int, worlds: Tables) -> bool:
    """Overwrite every row of `worlds` with a draw. False if no deal agrees with `view`."""
    ways = _count_deals(view)
    for row in range(len(worlds)):
        world, seed = worlds[row], mix(key, row)
        for attempt in range(_MAX_ATTEMPTS):
            worlds[row] = view
            world.viewer, world.seed = NONE, seed
            if not _deal_unseen(view, ways, mix(seed, attempt), world):
                return False
            if not view.rules.must_hold_trump or view.maker == NONE or _call_was_legal(world):
                break
        else:
            return False
    return True


@kernel
def _count_deals(view: Table) -> Ints:
    """`ways[k, room]`: in how many ways the last k unseen cards can fill `room` exactly."""
    unseen = unseen_cards(view)
    total = count(unseen)
    ways = np.zeros((total + 1, _ROOMS), np.int64)
    ways[0, 0] = 1
    for left in range(1, total + 1):
        takers = _takers(view, nth(unseen, total - left))
        for room in range(_ROOMS):
            found = ways[left - 1, room]  # the card is buried
            for other in range(3):
                if takers >> other & 1 and room // _PLACES[other] % 6:
                    found += ways[left - 1, room - _PLACES[other]]
            ways[left, room] = found
    return ways


@kernel
def _takers(view: Table, card: int) -> int:
    """A bit for each other seat, clockwise from the viewer, that is not void of `card`."""
    if view.num_plays == 0:
        return 0b111
    suit, takers = suit_of(card, view.trump), 0
    if view.rules.two_handed:
        return int(~view.voids[view.viewer ^ 1] >> suit & 1)
    for other in range(3):
        takers |= (~view.voids[(view.viewer + 1 + other) & 3] >> suit & 1) << other
    return takers


@kernel
def _deal_unseen(view: Table, ways: Ints, key: int, world: Table) -> bool:
    room, last = 0, num_players(view) - 1
    for other in range(last):
        played = view.played[(view.viewer + 1 + other) & last]
        room += _PLACES[other] * (num_tricks(view) - count(played))
    if was_ordered_up(view) and view.viewer != view.dealer:
        room = _place_upcard(view, ways, mix(key, 0), world, room)
    unseen, buried = unseen_cards(view), 0
    if room == NONE or ways[count(unseen), room] == 0:
        return False
    # One number names the whole deal: each card's holder takes its share of the range.
    ticket = int(uniform(mix(key, 1)) * ways[count(unseen), room])
    for left in range(count(unseen), 0, -1):
        card = first(unseen)
        unseen &= unseen - 1
        takers = _takers(view, card)
        for other in range(3):
            if takers >> other & 1 and room // _PLACES[other] % 6:
                share = ways[left - 1, room - _PLACES[other]]
                if ticket < share:
                    world.hands[(view.viewer + 1 + other) & last] |= 1 << card
                    room -= _PLACES[other]
                    break
                ticket -= share
        else:
            buried |= 1 << card
    if count(buried) == _kitty_size(view):  # one too many for the kitty, which lost its upcard
        world.discard = nth(buried, below(mix(key, 2), count(buried)))
    return True


@kernel
def _kitty_size(view: Table) -> int:
    """How many cards nobody holds: the upcard or the discard, and those never dealt."""
    return count(deck(view)) - num_players(view) * num_tricks(view)


@kernel
def _place_upcard(view: Table, ways: Ints, key: int, world: Table, room: int) -> int:
    """Put the upcard that another seat took in its hand or its discard; return the room left."""
    upcard, other = 1 << view.upcard, place_of(view, view.dealer, view.viewer) - 1
    if all_played(view) & upcard:
        return room
    if view.phase == DISCARD:
        world.hands[view.dealer] = upcard
        return room
    kept = 0
    if _takers(view, view.upcard) >> other & 1 and room // _PLACES[other] % 6:
        kept = _kitty_size(view) * ways[-1, room - _PLACES[other]]  # any may be the discard
    discarded = ways[-1, room] if view.rules.may_discard_upcard else 0
    if kept + discarded == 0:
        return NONE
    if uniform(key) * (kept + discarded) < discarded:
        world.discard = view.upcard
        return room
    world.hands[view.dealer] = upcard
    return room - _PLACES[other]


@kernel
def _call_was_legal(world: Table) -> bool:
    """Ask the engine, with the maker's hand and turn put back for a moment."""
    maker = world.maker
    hand, phase, to_act = world.hands[maker], world.phase, world.to_act
    world.hands[maker] = dealt_hand(world, maker)
    world.phase, world.to_act = ROUND_1 if was_ordered_up(world) else ROUND_2, maker
    legal = legal_bids(world)
    world.hands[maker], world.phase, world.to_act = hand, phase, to_act
    return bool(legal >> world.trump & (1 << CALL | 1 << CALL_ALONE))
