"""What a match or a round robin showed."""

import platform
from collections.abc import Iterator
from dataclasses import asdict
from itertools import combinations_with_replacement
from typing import Any

import numba
import numpy as np
import scipy

from euchre_agents.arena.conclusions import conclusions, self_less_cross, with_caveats
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.pairs import HALF_GAMES, OUTCOMES, Pairs, Tally, outcomes
from euchre_agents.arena.playing import pair_seed
from euchre_agents.arena.ratings import rate
from euchre_agents.arena.results import MatchResult, PlayStatistics, seconds_a_move
from euchre_agents.reporting.pages import notebook_html
from euchre_agents.reporting.tables import Report
from euchre_env import __version__
from euchre_env.errors import EuchreError

FORMAT_VERSION = 1


class Evaluation:
    """The result of `entered`, from a tally for each match. A match with no games is left out.

    `ratings` and `play` follow the order of `bots`, and `pairings` that of `matches`.
    """

    report: Report  # what it prints as, which is made from the rest

    def __init__(
        self,
        entered: Field,
        tallies: list[Tally],
        games: int,
        until_settled: bool,
        interrupted: bool,
        kept: list[Pairs] | None,
    ) -> None:
        self.rules, self.seed, self.notes = entered.rules, entered.seed, entered.notes
        self.games = games  # asked of each match; with `until_settled`, the most
        self.until_settled, self.interrupted, self.kept = until_settled, interrupted, kept
        self.against, self.crossplay = entered.against, entered.crossplay
        self.bots = names = [team.name for team in entered.teams]
        self.members = [tuple(each.label for each in team.members) for team in entered.teams]
        self.weights_sha256 = entered.hashes.get("weights", {})  # by policy
        self.code_sha256 = entered.hashes.get("code", {})  # by user's bot

        played = {key: t for key, t in zip(entered.pairings, tallies, strict=True) if t.pairs}
        matches, endings = {}, [Tally().endings for _ in names]
        for (a, b), tally in played.items():
            matches[a, b] = MatchResult.of(names[a], names[b], tally, self.rules, until_settled)
            endings[a] += tally.endings
            endings[b] += tally.endings[::-1]
        self.pairings = list(played)  # each match's `a` and `b`, as indices into `bots`
        self.matches = with_caveats(entered, matches)
        self.play = [PlayStatistics.of(counts, self.rules) for counts in endings]
        anchor = len(names) - 1 if self.against else None
        self.ratings = rate(names, played, anchor) if len(played) == len(tallies) else []
        self.self_less_cross = self_less_cross(entered, tallies, until_settled)
        self.conclusions = conclusions(entered, matches, tallies, self.ratings, until_settled)
        self.seconds_a_move = seconds_a_move(tallies)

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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evaluation) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        from euchre_agents.reporting.terminal import plain_text  # rich is slow to import

        return plain_text(self.report)

    def _repr_html_(self) -> str:
        return notebook_html(self.report)


def versions() -> dict[str, str]:
    return {
        "euchre-env": __version__,
        "python": platform.python_version(),
        **{module.__name__: module.__version__ for module in (np, numba, scipy)},
    }
