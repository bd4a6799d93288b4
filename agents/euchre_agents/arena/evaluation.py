"""What a match or a round robin showed."""

from __future__ import annotations

import platform
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import combinations_with_replacement
from typing import Any

import numba
import numpy as np
import scipy

from euchre_agents.arena.chunk import new_pairs
from euchre_agents.arena.conclusions import (
    conclusions,
    leader_against,
    partners_verdict,
    round_robin_leader,
    with_caveats,
)
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.intervals import Interval, contrast, is_settled
from euchre_agents.arena.pairs import OUTCOMES, Pairs
from euchre_agents.arena.play_statistics import PlayStatistics
from euchre_agents.arena.ratings import Rating, rate
from euchre_agents.arena.results import MatchResult, seconds_a_move
from euchre_agents.arena.tally import Tally
from euchre_agents.reporting.pages import notebook_html
from euchre_agents.reporting.tables import Report
from euchre_env import __version__
from euchre_env.engine.table import Ints
from euchre_env.errors import EuchreError
from euchre_env.rules import Rules

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`ratings` and `play` follow the order of `bots`, and `pairings` that of `matches`."""

    bots: list[str]
    rules: Rules
    seed: int
    games: int  # asked of each match; with `until_settled`, the most
    interrupted: bool
    matches: list[MatchResult]
    pairings: list[tuple[int, int]]  # each match's `a` and `b`, as indices into `bots`
    ratings: list[Rating]  # empty if Ctrl-C left a match unplayed
    play: list[PlayStatistics]  # over all of a bot's matches
    conclusions: list[str]
    seconds_a_move: dict[str, float] = field(compare=False)
    until_settled: bool = False
    against: str | None = None  # the last of `bots`, if the others played only that one
    crossplay: list[str] = field(default_factory=list)  # the bots whose pairs are the other teams
    self_less_cross: tuple[float, Interval] | None = None  # in win rate, with its interval
    weights_sha256: dict[str, str] = field(default_factory=dict)  # by policy
    code_sha256: dict[str, str] = field(default_factory=dict)  # by user's bot
    members: list[tuple[str, ...]] = field(default_factory=list)  # of each of `bots`
    notes: list[str] = field(default_factory=list)  # such as on rules that a policy never met
    kept: list[list[Pairs]] | None = field(default=None, compare=False)  # by match
    report: Report | None = field(default=None, compare=False)  # what it prints as

    @classmethod
    def of(
        cls,
        entered: Field,
        tallies: Mapping[tuple[int, int], Tally],
        games: int,
        until_settled: bool = False,
        kept: list[list[Pairs]] | None = None,
    ) -> Evaluation:
        teams, rules, names = entered.teams, entered.rules, [team.name for team in entered.teams]
        played = {pairing: tally for pairing, tally in tallies.items() if tally.pairs}
        sides = [((teams[a], teams[b]), tally) for (a, b), tally in played.items()]
        matches = [MatchResult.of(*match, rules, until_settled) for match in sides]
        endings = [Tally().endings for _ in teams]
        for (a, b), tally in played.items():
            endings[a] += tally.endings
            endings[b] += tally.endings[::-1]
        by_pairing = dict(zip(played, matches, strict=True))
        anchor = len(names) - 1 if entered.against else None
        if kept is not None:
            kept = [pairs for pairs, key in zip(kept, tallies, strict=True) if key in played]
        ratings = rate(names, played, anchor) if len(played) == len(tallies) else []
        opening, gain = [], None
        if not ratings:
            opening.append("No leader can be named, as some matches were not begun.")
        elif len(matches) > 1 and entered.against:
            opening.append(leader_against(matches, list(played.values()), until_settled))
        elif len(matches) > 1:
            opening.append(round_robin_leader(ratings, by_pairing))
        if ratings and entered.crossplay:
            partners = combinations_with_replacement(range(len(entered.crossplay)), 2)
            groups: dict[bool, list[Ints]] = {True: [], False: []}
            for (one, other), tally in zip(partners, played.values(), strict=True):
                groups[one == other].append(tally.groups)
            gain = contrast(groups[True], groups[False], until_settled)
            opening.append(partners_verdict(*gain))
        return cls(
            bots=names,
            rules=rules,
            seed=entered.seed,
            games=games,
            interrupted=any(
                2 * tally.pairs < games and not (until_settled and is_settled(tally.pair_scores))
                for tally in tallies.values()
            ),
            matches=with_caveats(entered, by_pairing),
            pairings=list(played),
            ratings=ratings,
            play=[PlayStatistics.of(counts, rules) for counts in endings],
            conclusions=conclusions(entered, by_pairing, opening) if matches else [],
            seconds_a_move=seconds_a_move(played.values()),
            until_settled=until_settled,
            against=entered.against,
            crossplay=entered.crossplay,
            self_less_cross=gain,
            weights_sha256=entered.hashes.get("weights", {}),
            code_sha256=entered.hashes.get("code", {}),
            members=[team.bot_names for team in teams],
            notes=entered.notes,
            kept=kept,
        )

    def crossplay_matches(self) -> list[list[MatchResult | None]]:
        """For each two of `crossplay`, their match as partners, unless Ctrl-C came first."""
        size = len(self.crossplay)
        by_team = {a: match for (a, _), match in zip(self.pairings, self.matches, strict=True)}
        matrix: list[list[MatchResult | None]] = [[None] * size for _ in range(size)]
        for team, (one, other) in enumerate(combinations_with_replacement(range(size), 2)):
            matrix[one][other] = matrix[other][one] = by_team.get(team)
        return matrix

    def game_rows(self) -> Iterator[dict[str, Any]]:
        """What `--games-csv` writes: a row for each game, as `pandas.DataFrame` takes them."""
        if self.kept is None:
            raise EuchreError("The games were not kept. Call evaluate with keep_games=True.")
        for match, chunks in zip(self.matches, self.kept, strict=True):
            for pairs in chunks:
                seeds = new_pairs(
                    self.rules, self.seed, range(pairs.first, pairs.first + len(pairs))
                )
                columns = (
                    seeds["seed"],
                    pairs.points.reshape(-1, 2),
                    *(each.ravel() for each in (pairs.hands, pairs.outcomes, pairs.half_games)),
                )
                games = zip(*(column.tolist() for column in columns), strict=True)
                for game, (seed, points, hands, outcome, halves) in enumerate(
                    games, 2 * pairs.first
                ):
                    yield {
                        "a": match.a,
                        "b": match.b,
                        "game": game + 1,
                        "pair": game // 2 + 1,
                        "a_team": game % 2,
                        "a_points": points[0],
                        "b_points": points[1],
                        "hands": hands,
                        "outcome": OUTCOMES[outcome],
                        "a_score": halves / 2,
                        "game_seed": seed,
                    }

    def to_dict(self, timing: bool = False) -> dict[str, Any]:
        """What `--json` prints. Without `timing`, it is the same on every run with one seed."""
        matches = [asdict(match) for match in self.matches]
        for match in matches:
            del match["seconds_a_move"]
        plays = zip(self.bots, self.play, strict=True)
        return {
            "format_version": FORMAT_VERSION,
            "bots": self.bots,
            "rules": self.rules.name,
            "house_rules": self.rules.to_dict(),
            "seed": self.seed,
            "games": self.games,
            "interrupted": self.interrupted,
            "matches": matches,
            "ratings": [asdict(rating) for rating in self.ratings],
            "play": [{"bot": bot, **asdict(play)} for bot, play in plays],
            "conclusions": self.conclusions,
            "notes": self.notes,
            "until_settled": self.until_settled,
            "against": self.against,
            **({"crossplay": self._crossplay_dict()} if self.crossplay else {}),
            "weights_sha256": self.weights_sha256,
            "code_sha256": self.code_sha256,
            **({"seconds_a_move": self.seconds_a_move} if timing else {}),
            "versions": versions(),
        }

    def _crossplay_dict(self) -> dict[str, Any]:
        matrix, (gain, interval) = self.crossplay_matches(), self.self_less_cross or (None, None)
        return {
            "bots": self.crossplay,
            "self_less_cross": gain,
            "self_less_cross_ci": interval,
            **{
                figure: [[match and getattr(match, figure) for match in row] for row in matrix]
                for figure in ("win_rate", "win_rate_ci", "points_per_hand", "points_per_hand_ci")
            },
        }

    def __repr__(self) -> str:
        from euchre_agents.reporting.terminal import plain_text  # rich is slow to import

        return plain_text(self.report) if self.report else super().__repr__()

    def _repr_html_(self) -> str | None:
        return notebook_html(self.report) if self.report else None


def versions() -> dict[str, str]:
    return {
        "euchre-env": __version__,
        "python": platform.python_version(),
        **{module.__name__: module.__version__ for module in (np, numba, scipy)},
    }
