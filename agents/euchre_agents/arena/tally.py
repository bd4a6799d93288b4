"""Whole-number totals of a match. They take fixed room, and add up alike in any order."""

from collections.abc import Iterable

import numpy as np

from euchre_agents.arena.kernels import ENDINGS_SHAPE
from euchre_agents.arena.pairs import OUTCOMES, Pairs

PAIR_SCORES = 5  # a pair is worth from 0 to 4 half-games
GROUPS = 256  # pair n is in group n % GROUPS; ratings resample groups, across all matches at once


class Tally:
    """What some pairs came to, from `a`'s side."""

    def __init__(self) -> None:
        self.pairs = 0
        self.games = np.zeros(len(OUTCOMES), np.int64)
        self.pair_scores = np.zeros(PAIR_SCORES, np.int64)  # how many had each
        # Sums over pairs of the products of (1, a's points, b's points, hands).
        self.products = np.zeros((4, 4), np.int64)
        self.groups = np.zeros((2, GROUPS), np.int64)  # their half-games, their pairs
        self.endings = np.zeros(ENDINGS_SHAPE, np.int64)
        self.timing: dict[str, tuple[int, float]] = {}  # the moves and seconds of each bot

    def add(self, pairs: Pairs, timing: Iterable[tuple[str, int, float]] = ()) -> None:
        scores, columns = pairs.half_games.sum(axis=1), np.ones((len(pairs), 4), np.int64)
        columns[:, 1:3], columns[:, 3] = pairs.points.sum(axis=1), pairs.hands.sum(axis=1)
        groups = np.arange(pairs.first, pairs.first + len(pairs)) % GROUPS
        self.pairs += len(pairs)
        self.games += np.bincount(pairs.outcomes.ravel(), minlength=len(OUTCOMES))
        self.pair_scores += np.bincount(scores, minlength=PAIR_SCORES)
        self.products += columns.T @ columns
        self.groups[0] += np.bincount(groups, scores, GROUPS).astype(np.int64)
        self.groups[1] += np.bincount(groups, minlength=GROUPS)
        self.endings += pairs.endings.sum(axis=0)
        for name, moves, seconds in timing:
            before = self.timing.get(name, (0, 0.0))
            self.timing[name] = before[0] + moves, before[1] + seconds
