"""Where the hidden cards probably lie, given how the other seats have bid and played.

This is sequential importance sampling. Deals that agree with a view are drawn uniformly, and each
past move multiplies a deal's weight by its likelihood there, under a model of the players.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_agents.search.player_model import Floats, PlayerModel
from euchre_agents.search.rewinding import first_card_turn, move_at, rewind
from euchre_agents.search.sampler import worlds_for_each
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NONE, suit_of
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Table, Tables
from euchre_env.engine.views import write_view

# Every move seen makes some deals unlikely, so more are drawn than are wanted: up to this many
# times as many for the cards, and this many times as many again for the bids.
_SPARE_FOR_CARDS, _SPARE_FOR_BIDS = 4.0, 6
_BID, _DISCARD, _CARD = range(3)
# Each thinning has its own random numbers, so they are numbered: one after each of 8 bids, the
# discard, each of 20 cards, and the last.
_DISCARD_STAGE, _LAST_STAGE = 8, 29


class Worlds(NamedTuple):
    """Weighted deals for a batch of views, grouped by view."""

    tables: Tables
    owners: Ints  # the index of each table's view
    weights: Floats  # not scaled to sum to 1, so that several draws for a view can be pooled


def likely_worlds(
    views: Tables, model: PlayerModel, wanted: Ints, keys: Ints, thin_early: bool = True
) -> Worlds:
    """About `wanted[i]` worlds for `views[i]`, at least one, fixed by the view and `keys[i]`.

    `thin_early` saves time by dropping unlikely deals after each move. It can drop the few that
    explain the later moves, and nothing in the weights then shows that they are missing.
    """
    for_plays = wanted * np.minimum(1 + views["num_plays"] / 3, _SPARE_FOR_CARDS)
    for_bids = np.where(views["maker"] == NONE, 1 + views["passes"] / 3, _SPARE_FOR_BIDS)
    drawn = np.ceil(for_plays * for_bids).astype(np.int64)
    tables = worlds_for_each(views, drawn, keys)
    owners = np.repeat(np.arange(len(views)), drawn)
    viewers = views["viewer"].astype(np.int64)[owners]
    weights, rows = np.ones(len(tables)), np.arange(len(tables))

    def thin(stage: int, most: Floats, due: NDArray[np.bool_] | bool = True) -> Ints:
        # Only views that had a move at this stage are thinned, so that a view gets the same
        # worlds whatever else is in its batch.
        most = np.where(due & thin_early, most, 0.0)
        return _thin(weights, rows, owners, wanted, most, keys, stage)

    # The call is weighed first, as it rules out the most deals.
    for back in range(int(views["passes"].max()) + 1):
        asked, seen, bids = _choices_made(tables, rows, viewers, _BID, back)
        weights[asked] *= model.floor + model.likelihoods(seen, bids, opening=True)
        rows = thin(back, 3 * for_plays, back <= views["passes"])
    asked, seen, _ = _choices_made(tables, rows, viewers, _DISCARD, 0)
    weights[asked] *= _redraw_discards(tables, asked, model.discard_likelihoods(seen) + model.floor)
    rows = thin(_DISCARD_STAGE, for_plays)
    for index in range(int(views["num_plays"].max())):
        asked, seen, cards = _choices_made(tables, rows, viewers, _CARD, index)
        weights[asked] *= model.floor + model.likelihoods(seen, cards)
        rows = thin(_DISCARD_STAGE + 1 + index, for_plays, index < views["num_plays"])
    rows = _thin(weights, rows, owners, wanted, wanted.astype(np.float64), keys, _LAST_STAGE)
    return Worlds(tables.take(rows), owners[rows], weights[rows])


@kernel
def _thin(
    weights: Floats, rows: Ints, owners: Ints, least: Ints, most: Floats, keys: Ints, stage: int
) -> Ints:
    """Drop worlds below a threshold weight at random, and raise the survivors to that weight.

    This adds no bias (it is called rejection control). Each view keeps about its effective sample
    size, held between `least` and `most`. One whose `most` is 0 keeps every world.
    """
    kept, size, start = np.empty(len(rows), np.int64), 0, 0
    while start < len(rows):
        owner, end, total, squares, heaviest = owners[rows[start]], start, 0.0, 0.0, rows[start]
        while end < len(rows) and owners[rows[end]] == owner:
            weight = weights[rows[end]]
            total, squares = total + weight, squares + weight * weight
            heaviest = rows[end] if weight > weights[heaviest] else heaviest
            end += 1
        keep = min(max(total * total / squares, least[owner]), most[owner])
        threshold = total / keep if keep else 0.0
        key, size_before = mix(keys[owner], -2 - stage), size
        for index in range(start, end):
            row = rows[index]
            if weights[row] > threshold * uniform(mix(key, index - start)):
                weights[row] = max(weights[row], threshold)
                kept[size], size = row, size + 1
        if size == size_before:
            kept[size], size = heaviest, size + 1
        start = end
    return kept[:size]


@kernel
def _choices_made(
    worlds: Tables, rows: Ints, viewers: Ints, kind: int, index: int
) -> tuple[Ints, Tables, Ints]:
    """Where another seat had a choice at a past move: the rows, its views then, and its moves."""
    asked, moves = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    views, size = np.empty(len(rows), worlds.dtype), 0
    for row in rows:
        turn, seat = _past_move(worlds[row], kind, index)
        if turn >= 0 and seat != viewers[row]:
            rewind(worlds[row], turn, views, size)
            moves[size] = move_at(worlds[row], turn)
            if count(legal_actions(views[size])) > 1:
                write_view(views[size], views[size].to_act, views, size)
                asked[size], size = row, size + 1
    return asked[:size], views[:size], moves[:size]


@kernel
def _past_move(world: Table, kind: int, index: int) -> tuple[int, int]:
    """The turn and seat of a past move. Bids are counted back from the last, cards from the first.

    The turn is negative if there was no such move.
    """
    if kind == _BID:
        turn = world.passes - (world.maker == NONE) - index
        return turn, (world.dealer + 1 + turn) & 3
    if kind == _DISCARD:
        return NONE if world.discard == NONE else world.passes + 1, world.dealer
    turn = first_card_turn(world) + index
    return turn if index < world.num_plays else NONE, world.players[index]


@kernel
def _redraw_discards(worlds: Tables, rows: Ints, likelihoods: Floats) -> Floats:
    """Draw each dealer's discard again by its likelihood, and return the factors for the weights.

    The uniform draw offers a dealer's six cards once for each discard that fits the cards played,
    so the factor is the mean likelihood of those discards.
    """
    factors = np.empty(len(rows))
    for index in range(len(rows)):
        world = worlds[rows[index]]
        possible, total = _possible_discards(world), 0.0
        world.hands[world.dealer] |= 1 << world.discard
        for number in range(count(possible)):
            card = nth(possible, number)
            total += likelihoods[index, card]
            # Reservoir sampling, keyed on the world's own seed. A key made from its cards would
            # give equal hands the same discard every time, however many worlds were drawn.
            if total * uniform(mix(world.seed, -1 - card)) <= likelihoods[index, card]:
                world.discard = card
        world.hands[world.dealer] ^= 1 << world.discard
        factors[index] = total / count(possible)
    return factors


@kernel
def _possible_discards(world: Table) -> int:
    """The dealer's discard, and the cards still held that could change places with it."""
    discard = 1 << world.discard
    if world.voids[world.dealer] >> suit_of(world.discard, world.trump) & 1:
        return int(discard)  # the dealer has failed to follow its suit, so cannot hold it
    barred = 0 if world.rules.may_discard_upcard else 1 << world.upcard
    return int((world.hands[world.dealer] | discard) & ~barred)
