"""What a match or a round robin showed."""

import platform
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import combinations_with_replacement
from typing import Any

import numba
import numpy as np
import scipy

from euchre_agents.arena.intervals import Interval
from euchre_agents.arena.pairs import HALF_GAMES, OUTCOMES, Pairs, outcomes
from euchre_agents.arena.play_statistics import PlayStatistics
from euchre_agents.arena.playing import pair_seed
from euchre_agents.arena.ratings import Rating
from euchre_agents.arena.results import MatchResult
from euchre_agents.reporting.pages import notebook_html
from euchre_agents.reporting.tables import Report
from euchre_env import __version__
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
    kept: list[Pairs] | None = field(default=None, compare=False)  # by match
    report: Report | None = field(default=None, compare=False)  # what it prints as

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
        for match, pairs in zip(self.matches, self.kept, strict=True):
            points, hands = pairs["points"].reshape(-1, 2), pairs["hands"].ravel()
            for game, outcome in enumerate(outcomes(pairs).ravel().tolist()):
                yield {
                    "a": match.a,
                    "b": match.b,
                    "game": game + 1,
                    "pair": game // 2 + 1,
                    "a_team": game % 2,
                    "a_points": points.item(game, 0),
                    "b_points": points.item(game, 1),
                    "hands": hands.item(game),
                    "outcome": OUTCOMES[outcome],
                    "a_score": HALF_GAMES.item(outcome) / 2,
                    "game_seed": pair_seed(self.seed, game // 2),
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
