"""What a policy bids, by seat and hand, when it plays all four seats at 0-0."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from strategy_worth import deal_hands

from euchre_agents.bots.card_sense import ACES
from euchre_agents.bots.policy import PolicyBot
from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.bits import count
from euchre_env.engine.cards import CALL, CALL_ALONE, JACK, PASS, left_bower, suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import DISCARD, Ints, Tables

RULES = "tournament"
SEATS = ("First", "Second", "Third", "Dealer")
HOLDINGS = (
    "0 or 1 trump",
    "2, no bower",
    "2 with the left",
    "2 with the right",
    "2, both bowers",
    "3, no bower",
    "3 with the left",
    "3 with the right",
    "3, both bowers",
    "4 or more",
)
SIDE_ACES = ("No side ace", "One side ace", "Two or more side aces")
LEAST_HANDS = 30  # for a share to be shown


@dataclass(frozen=True)
class Bids:
    """One entry for each bid made. Holdings and aces take the upcard's suit as trump."""

    hands: int
    turn: Ints  # 0 to 7
    upcard: Ints
    move: Ints
    holding: Ints
    aces: Ints

    @property
    def called(self) -> NDArray[np.bool_]:
        return np.asarray(self.move != PASS)

    @property
    def alone(self) -> NDArray[np.bool_]:
        return np.asarray(self.move >= CALL_ALONE)

    @property
    def next_suit(self) -> NDArray[np.bool_]:
        """Calls of the other suit of the upcard's colour."""
        return np.asarray(self.called & ((self.move - CALL) % 4 == self.upcard // 6 ^ 3))

    def round_one(self, event: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The share of `event` by side aces, holding and seat; NaN where hands are few."""
        first, shape = self.turn < 4, (len(SIDE_ACES), len(HOLDINGS), len(SEATS))
        cells = np.ravel_multi_index(
            (self.aces[first], self.holding[first], self.turn[first]), shape
        )
        seen = np.bincount(cells, minlength=np.prod(shape))
        hits = np.bincount(cells, event[first], len(seen))
        return np.where(seen >= LEAST_HANDS, hits / np.maximum(seen, 1), np.nan).reshape(shape)


def share(event: NDArray[np.bool_], among: NDArray[np.bool_]) -> float:
    return float((event & among).sum() / max(among.sum(), 1))


def collect(bot: PolicyBot, hands: int, seed: int) -> Bids:
    tables, columns = deal_hands(hands, RULES, seed), []
    while len(rows := np.flatnonzero(tables["phase"] < DISCARD)):
        views = mover_views(tables, rows)
        moves = bot.act_batch(views)
        columns.append(np.stack([views["passes"], views["upcard"], moves, *_holdings(views)]))
        try_actions(tables, rows, moves)
    return Bids(hands, *np.hstack(columns))


@kernel
def _holdings(views: Tables) -> tuple[Ints, Ints]:
    holdings, aces = np.empty(len(views), np.int64), np.empty(len(views), np.int64)
    for row in range(len(views)):
        view = views[row]
        hand, trump = int(view.hands[view.viewer]), view.upcard // 6
        if view.viewer == view.dealer:
            hand |= 1 << view.upcard
        trumps = count(hand & suit_cards(trump, trump))
        bowers = (hand >> left_bower(trump) & 1) + 2 * (hand >> 6 * trump + JACK & 1)
        holdings[row] = 0 if trumps < 2 else 9 if trumps > 3 else 4 * trumps - 7 + bowers
        aces[row] = min(count(hand & ACES & ~suit_cards(trump, trump)), 2)
    return holdings, aces
