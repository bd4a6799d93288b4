"""Whole-number totals of a match. They take fixed room, and add up alike in any order."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.arena.kernels import ENDINGS_SHAPE, winning_sides
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import Ints, Tables

GROUPS = 256  # pair n is in group n % GROUPS; ratings resample groups, across all matches at once


def _zeros(*shape: int, dtype: type = np.int64) -> Callable[[], Any]:
    return lambda: np.zeros(shape, dtype)


@dataclass
class Tally:
    """What some pairs came to, from `a`'s side."""

    games: Ints = field(default_factory=_zeros(4))  # won, lost, drawn, truncated
    pair_scores: Ints = field(default_factory=_zeros(5))  # pairs by score in half-games
    # Sums over pairs of the products of (1, a's points, b's points, hands).
    products: Ints = field(default_factory=_zeros(4, 4))
    groups: Ints = field(default_factory=_zeros(2, GROUPS))  # their half-games, their pairs
    endings: Ints = field(default_factory=_zeros(*ENDINGS_SHAPE))
    moves: Ints = field(default_factory=_zeros(2, 2))  # asked of each partner of each side
    seconds: NDArray[np.float64] = field(default_factory=_zeros(2, 2, dtype=np.float64))

    @property
    def pairs(self) -> int:
        return int(self.products[0, 0])

    def count_games(self, tables: Tables, first_pair: int) -> None:
        """Add finished games, laid out in pairs."""
        winners = np.empty(len(tables), np.int64)
        winning_sides(tables, winners)
        outcomes = np.where(winners == NONE, 2 + tables["truncated"], winners)
        self.games += np.bincount(outcomes, minlength=4)
        scores = np.array([2, 0, 1, 1])[outcomes].reshape(-1, 2).sum(axis=1)
        self.pair_scores += np.bincount(scores, minlength=5)
        groups = (first_pair + np.arange(len(scores))) % GROUPS
        np.add.at(self.groups[0], groups, scores)
        np.add.at(self.groups[1], groups, 1)
        points = tables["score"][0::2].astype(np.int64) + tables["score"][1::2, ::-1]
        hands = tables["hands_played"].reshape(-1, 2).sum(axis=1)
        columns = np.column_stack([np.ones_like(scores), points, hands])
        self.products += columns.T @ columns

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(getattr(self, key.name) + getattr(other, key.name) for key in fields(self)))
