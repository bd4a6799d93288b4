"""What became of a run of consecutive duplicate pairs, game by game."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.table import Ints, Tables

OUTCOMES = ("won", "lost", "drawn", "truncated")
_OUTCOME_OF_SIGN = np.array([2, 0, 1])  # of a lead: 0, 1 and -1
_HALF_GAMES = np.array([2, 0, 1, 1])  # what each outcome is worth


@dataclass(frozen=True)
class Pairs:
    """Each array has a row a pair. Sides are `a`, then `b`."""

    first: int  # the first pair's number in its match
    points: NDArray[np.int16]  # by game and side
    hands: NDArray[np.int32]  # by game
    truncated: NDArray[np.bool_]  # by game
    endings: NDArray[np.int32]  # both games' hands, counted as `kernels.ENDINGS_SHAPE` says

    @classmethod
    def of(cls, tables: Tables, endings: NDArray[np.int32], first: int) -> Pairs:
        """From finished games, laid out in pairs."""
        points = np.stack([tables["score"][0::2], tables["score"][1::2, ::-1]], axis=1)
        hands, truncated = (
            tables[key].reshape(-1, 2).copy() for key in ("hands_played", "truncated")
        )
        return cls(first, points, hands, truncated, endings)

    def __len__(self) -> int:
        return len(self.points)

    def head(self, count: int) -> Pairs:
        return Pairs(self.first, *(array[:count] for array in self._arrays))

    @classmethod
    def joined(cls, parts: list[Pairs]) -> Pairs:
        arrays = zip(*(part._arrays for part in parts), strict=True)
        return cls(parts[0].first, *map(np.concatenate, arrays))

    @property
    def _arrays(self) -> tuple[Any, ...]:
        return self.points, self.hands, self.truncated, self.endings

    @cached_property
    def outcomes(self) -> Ints:
        """By game, an index into `OUTCOMES`, from `a`'s side."""
        by_lead = _OUTCOME_OF_SIGN[np.sign(self.points[..., 0] - self.points[..., 1])]
        return np.where(self.truncated, OUTCOMES.index("truncated"), by_lead)

    @property
    def half_games(self) -> Ints:
        """By game, 2 if `a` won it, 0 if `b` did, and otherwise 1."""
        return _HALF_GAMES[self.outcomes]
