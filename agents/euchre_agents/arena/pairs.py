"""Finished duplicate pairs, and their totals. The sides of a match are `a`, then `b`."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.table import Ints
from euchre_env.game import FinishedHand

OUTCOMES = ("won", "lost", "drawn", "truncated")  # of a game, for `a`
HALF_GAMES = np.array([2, 0, 1, 1])  # what each outcome is worth
PAIR_SCORES = 5  # a pair is worth from 0 to 4 half-games
GROUPS = 256  # pair n is in group n % GROUPS; ratings resample groups, across all matches at once
# Hands are counted by the dealer's side, the passes, alone, and the makers' tricks.
ENDINGS_SHAPE = (2, 9, 2, 6)

PAIR = np.dtype(
    [
        ("number", np.int64),  # in its match
        ("points", np.int16, (2, 2)),  # by game and side
        ("hands", np.int32, (2,)),
        ("truncated", np.bool_, (2,)),
        ("endings", np.int32, ENDINGS_SHAPE),  # of both games' hands
    ],
    align=True,
)
Pairs: TypeAlias = NDArray[Any]


class Played(NamedTuple):
    """Consecutive pairs of the match numbered `match`."""

    match: int
    pairs: Pairs
    timing: Sequence[tuple[str, int, float]] = ()  # each bot's name, moves and seconds
    records: Sequence[list[FinishedHand]] = ()  # the hands of the first games

    @property
    def first_game(self) -> int:
        return 2 * int(self.pairs["number"][0]) if len(self.pairs) else 0


def outcomes(pairs: Pairs) -> Ints:
    """By pair and game, an index into `OUTCOMES`."""
    ours, theirs = pairs["points"][..., 0], pairs["points"][..., 1]
    return np.where(pairs["truncated"], 3, np.where(ours == theirs, 2, ours < theirs))


def pair_scores(pairs: Pairs) -> Ints:
    """The half-games that `a` won in each pair."""
    return np.asarray(HALF_GAMES[outcomes(pairs)].sum(axis=1))


class Tally:
    """Whole-number totals of a match. They take fixed room, and add up alike in any order."""

    def __init__(self) -> None:
        self.pairs = 0
        self.games = np.zeros(len(OUTCOMES), np.int64)
        self.pair_scores = np.zeros(PAIR_SCORES, np.int64)  # how many pairs had each
        # Sums over pairs of the products of (1, a's points, b's points, hands).
        self.products = np.zeros((4, 4), np.int64)
        self.groups = np.zeros((2, GROUPS), np.int64)  # their half-games, their pairs
        self.endings = np.zeros(ENDINGS_SHAPE, np.int64)
        self.timing: dict[str, Any] = {}  # the moves and seconds of each bot

    def add(self, played: Played) -> None:
        pairs = played.pairs
        scores, groups = pair_scores(pairs), pairs["number"] % GROUPS
        columns = np.ones((len(pairs), 4), np.int64)
        columns[:, 1:3], columns[:, 3] = pairs["points"].sum(axis=1), pairs["hands"].sum(axis=1)
        self.pairs += len(pairs)
        self.games += np.bincount(outcomes(pairs).ravel(), minlength=len(OUTCOMES))
        self.pair_scores += np.bincount(scores, minlength=PAIR_SCORES)
        self.products += columns.T @ columns
        self.groups[0] += np.bincount(groups, scores, GROUPS).astype(np.int64)
        self.groups[1] += np.bincount(groups, minlength=GROUPS)
        self.endings += pairs["endings"].sum(axis=0)
        for name, *counts in played.timing:
            self.timing[name] = np.add(self.timing.get(name, 0), counts)
