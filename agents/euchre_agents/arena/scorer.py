"""Adding up the pairs of several matches as they finish, and seeing when each match is over."""

from dataclasses import replace

import numpy as np

from euchre_agents.arena.chunk import Played
from euchre_agents.arena.intervals import is_settled
from euchre_agents.arena.pairs import Pairs
from euchre_agents.arena.tally import PAIR_SCORES, Tally


class Scorer:
    """A match ends after `pairs` pairs or, with `until_settled`, at the pair that settles it."""

    def __init__(self, matches: int, pairs: int, until_settled: bool, keep_games: bool) -> None:
        self.pairs, self.until_settled, self.keep_games = pairs, until_settled, keep_games
        self.tallies = [Tally() for _ in range(matches)]
        self.kept: list[list[Pairs]] = [[] for _ in range(matches)]
        self.ended: set[int] = set()

    def counting(self, played: Played) -> Played:
        """As much of `played` as comes before its match's end, which may be no pairs at all."""
        tally = self.tallies[played.match]
        played = played.head(0 if played.match in self.ended else self.pairs - tally.pairs)
        if not self.until_settled:
            return played
        scores = np.eye(PAIR_SCORES, dtype=np.int64)[played.pairs.half_games.sum(axis=1)]
        settling = np.flatnonzero(is_settled(tally.pair_scores + scores.cumsum(axis=0)))
        return played.head(settling[0] + 1) if len(settling) else played

    def add(self, played: Played) -> None:
        """Count what `counting` gave."""
        pairs = played.pairs
        if self.keep_games:
            self.kept[played.match].append(replace(pairs, endings=pairs.endings[:0].copy()))
        tally = self.tallies[played.match]
        tally.add(pairs, played.timing)
        if tally.pairs == self.pairs or (self.until_settled and is_settled(tally.pair_scores)):
            self.ended.add(played.match)

    def progress(self) -> tuple[int, int]:
        """The games played, and the most that there can be in all."""
        played = [tally.pairs for tally in self.tallies]
        most = (count if match in self.ended else self.pairs for match, count in enumerate(played))
        return 2 * sum(played), 2 * sum(most)
