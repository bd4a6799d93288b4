"""What a bot bids, by seat and hand, when it plays all four seats."""

from typing import Any

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.card_sense import ACES
from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.bits import count
from euchre_env.engine.cards import CALL, CALL_ALONE, JACK, left_bower, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, Ints, Tables
from euchre_env.notation import RANK_NAMES

SEATS = ("First", "Second", "Third", "Dealer")
_BOWERS = (", no bower", " with the left", " with the right", ", both bowers")
HOLDINGS = (
    "0 or 1",
    *(f"{trumps}{bowers}" for trumps in (2, 3) for bowers in _BOWERS),
    "4 or more",
)
LEAST_TURNS = 30  # for a share to be given

# Bids are counted by round, seat, the upcard's rank, holding, side aces and kind of bid.
# The kinds are a pass, then a call and a lone call of any other suit, then those two of next.
SHAPE = (2, len(SEATS), len(RANK_NAMES), len(HOLDINGS), 3, 5)
_CALLS, _ALONE, _NEXT = [1, 2, 3, 4], [2, 4], [3, 4]


def count_bids(bot: Bot, tables: Tables, counts: Ints) -> None:
    """Play the bidding at `tables`, and add each bid to `counts`, which has `SHAPE`."""
    while len(rows := np.flatnonzero(tables["phase"] < DISCARD)):
        views = mover_views(tables, rows)
        bids = bot.act_unchecked(views)
        _count(views, bids, counts)
        try_actions(tables, rows, bids)


def call_shares(counts: Ints) -> dict[str, Any]:
    """By seat. A share of too few turns is None."""

    def share(bids: Ints, kinds: list[int], among: list[int] | slice = slice(None)) -> float | None:
        turns = bids[..., among].sum()
        return float(bids[..., kinds].sum() / turns) if turns >= LEAST_TURNS else None

    def by_hand(bids: Ints, kinds: list[int]) -> dict[str, list[float | None]]:
        hands = zip(HOLDINGS, bids.sum(axis=0), strict=True)
        return {name: [share(each, kinds) for each in by_aces] for name, by_aces in hands}

    return {
        seat: {
            "orders_up": share(first, _CALLS),
            "calls_in_round_2": share(second, _CALLS),
            "next": share(second, _NEXT, _CALLS),
            "alone": share(first + second, _ALONE, _CALLS),
            "deals_called": float((first + second)[..., _CALLS].sum() / counts[0, 0].sum()),
            "orders_by_upcard": {
                rank: share(first[n], _CALLS) for n, rank in enumerate(RANK_NAMES)
            },
            "orders_by_hand": by_hand(first, _CALLS),
            "alone_by_hand": by_hand(first, _ALONE),
        }
        for seat, first, second in zip(SEATS, *counts, strict=True)
    }


@kernel
def _count(views: Tables, bids: Ints, counts: Ints) -> None:
    for row in range(len(views)):
        view, bid = views[row], bids[row]
        hand, trump = int(view.hands[view.viewer]), view.upcard // 6
        if view.viewer == view.dealer:
            hand |= 1 << view.upcard
        trumps = count(hand & suit_cards(trump, trump))
        bowers = (hand >> left_bower(trump) & 1) + 2 * (hand >> 6 * trump + JACK & 1)
        holding = 0 if trumps < 2 else 9 if trumps > 3 else 4 * trumps - 7 + bowers
        aces = min(count(hand & ACES & ~suit_cards(trump, trump)), 2)
        is_next = (bid - CALL) & 3 == trump ^ 3
        kind = 1 + (bid >= CALL_ALONE) + 2 * is_next if bid >= CALL else 0
        counts[view.passes // 4, view.passes % 4, view.upcard % 6, holding, aces, kind] += 1
