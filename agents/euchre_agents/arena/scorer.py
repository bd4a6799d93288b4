"""Adding up the pairs of several matches as they finish, and making an evaluation of them."""

import numpy as np
from numpy.lib.recfunctions import drop_fields

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.intervals import is_settled
from euchre_agents.arena.pairs import PAIR_SCORES, Pairs, Played, Tally, pair_scores
from euchre_agents.arena.tables import short_report


class Scorer:
    """A match ends after `games` games or, with `until_settled`, at the pair that settles it."""

    def __init__(self, entered: Field, games: int, until_settled: bool, keep_games: bool) -> None:
        self.entered, self.pairs, self.until_settled = entered, games // 2, until_settled
        self.tallies = [Tally() for _ in entered.pairings]
        self.kept: list[list[Pairs]] | None = [[] for _ in self.tallies] if keep_games else None
        self.ended: set[int] = set()

    def add(self, played: Played) -> Played:
        """Count as much of `played` as comes before its match's end, and return that part."""
        match, tally = played.match, self.tallies[played.match]
        pairs = played.pairs[: 0 if match in self.ended else self.pairs - tally.pairs]
        if self.until_settled:
            scores = np.eye(PAIR_SCORES, dtype=np.int64)[pair_scores(pairs)]
            if (settled := is_settled(tally.pair_scores + scores.cumsum(axis=0))).any():
                pairs = pairs[: settled.argmax() + 1]
                self.ended.add(match)
        tally.add(played := Played(match, pairs, played.timing, played.records[: 2 * len(pairs)]))
        if tally.pairs == self.pairs:
            self.ended.add(match)
        if self.kept and len(pairs):
            self.kept[match].append(drop_fields(pairs, "endings"))  # most of their size
        return played

    def progress(self) -> tuple[int, int]:
        """The games played, and the most that there can be in all."""
        played = [tally.pairs for tally in self.tallies]
        most = (count if match in self.ended else self.pairs for match, count in enumerate(played))
        return 2 * sum(played), 2 * sum(most)

    def evaluation(self) -> Evaluation:
        """Of the pairs so far."""
        kept = [np.concatenate(each) for each in self.kept if each] if self.kept else None
        interrupted = len(self.ended) < len(self.tallies)
        result = Evaluation(
            self.entered, self.tallies, 2 * self.pairs, self.until_settled, interrupted, kept
        )
        result.report = short_report(result)
        return result
