"""Whole-number totals of a match. They take fixed room, and add up alike in any order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.arena.kernels import ENDINGS_SHAPE
from euchre_agents.arena.pairs import OUTCOMES, Pairs
from euchre_env.engine.table import Ints

PAIR_SCORES = 5  # a pair is worth from 0 to 4 half-games
GROUPS = 256  # pair n is in group n % GROUPS; ratings resample groups, across all matches at once


def _zeros(*shape: int, dtype: type = np.int64) -> Callable[[], Any]:
    return lambda: np.zeros(shape, dtype)


@dataclass
class Tally:
    """What some pairs came to, from `a`'s side."""

    games: Ints = field(default_factory=_zeros(len(OUTCOMES)))
    pair_scores: Ints = field(default_factory=_zeros(PAIR_SCORES))  # how many had each
    # Sums over pairs of the products of (1, a's points, b's points, hands).
    products: Ints = field(default_factory=_zeros(4, 4))
    groups: Ints = field(default_factory=_zeros(2, GROUPS))  # their half-games, their pairs
    endings: Ints = field(default_factory=_zeros(*ENDINGS_SHAPE))
    moves: Ints = field(default_factory=_zeros(2, 2))  # asked of each partner of each side
    seconds: NDArray[np.float64] = field(default_factory=_zeros(2, 2, dtype=np.float64))

    @property
    def pairs(self) -> int:
        return int(self.products[0, 0])

    @classmethod
    def of(cls, pairs: Pairs) -> Tally:
        scores = pairs.half_games.sum(axis=1)
        groups = (pairs.first + np.arange(len(pairs))) % GROUPS
        by_group = [np.bincount(groups, weights, GROUPS) for weights in (scores, None)]
        ones, points = np.ones_like(scores), pairs.points.sum(axis=1)
        columns = np.column_stack([ones, points, pairs.hands.sum(axis=1)]).astype(np.int64)
        return cls(
            games=np.bincount(pairs.outcomes.ravel(), minlength=len(OUTCOMES)),
            pair_scores=np.bincount(scores, minlength=PAIR_SCORES),
            products=columns.T @ columns,
            groups=np.array(by_group, np.int64),
            endings=pairs.endings.sum(axis=0, dtype=np.int64),
        )

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(getattr(self, key.name) + getattr(other, key.name) for key in fields(self)))
