"""Adding up the pairs of several matches as they finish, and making an evaluation of them."""

from dataclasses import replace

import numpy as np
from numpy.lib.recfunctions import drop_fields

from euchre_agents.arena.conclusions import conclusions, self_less_cross, with_caveats
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.intervals import is_settled
from euchre_agents.arena.pairs import PAIR_SCORES, Pairs, Played, Tally, pair_scores
from euchre_agents.arena.play_statistics import PlayStatistics
from euchre_agents.arena.ratings import rate
from euchre_agents.arena.results import MatchResult, seconds_a_move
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
        """Of the pairs so far. A match that has none is left out."""
        entered, teams, anytime = self.entered, self.entered.teams, self.until_settled
        names, rules = [team.name for team in teams], entered.rules
        played = {key: t for key, t in zip(entered.pairings, self.tallies, strict=True) if t.pairs}
        matches, endings = {}, [Tally().endings for _ in teams]
        for (a, b), tally in played.items():
            matches[a, b] = MatchResult.of(names[a], names[b], tally, rules, anytime)
            endings[a] += tally.endings
            endings[b] += tally.endings[::-1]
        anchor = len(names) - 1 if entered.against else None
        ratings = rate(names, played, anchor) if len(played) == len(self.tallies) else []
        result = Evaluation(
            bots=names,
            rules=rules,
            seed=entered.seed,
            games=2 * self.pairs,
            interrupted=len(self.ended) < len(self.tallies),
            matches=with_caveats(entered, matches),
            pairings=list(played),
            ratings=ratings,
            play=[PlayStatistics.of(counts, rules) for counts in endings],
            conclusions=conclusions(entered, matches, self.tallies, ratings, anytime),
            seconds_a_move=seconds_a_move(self.tallies),
            until_settled=anytime,
            against=entered.against,
            crossplay=entered.crossplay,
            self_less_cross=self_less_cross(entered, self.tallies, anytime),
            weights_sha256=entered.hashes.get("weights", {}),
            code_sha256=entered.hashes.get("code", {}),
            members=[tuple(member.label for member in team.members) for team in teams],
            notes=entered.notes,
            kept=[np.concatenate(each) for each in self.kept if each] if self.kept else None,
        )
        return replace(result, report=short_report(result))
