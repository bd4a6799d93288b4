"""What a match or a round robin showed."""

from __future__ import annotations

import platform
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numba
import numpy as np
import scipy

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.play_statistics import PlayStatistics
from euchre_agents.arena.ratings import Rating, rate
from euchre_agents.arena.results import MatchResult, seconds_a_move
from euchre_agents.arena.tally import Tally
from euchre_env import __version__
from euchre_env.rules import Rules

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Evaluation:
    """`ratings` and `play` follow the order of `bots`, and `pairings` that of `matches`."""

    bots: list[str]
    rules: Rules
    seed: int
    games: int  # asked of each match
    interrupted: bool
    matches: list[MatchResult]
    pairings: list[tuple[int, int]]  # each match's `a` and `b`, as indices into `bots`
    ratings: list[Rating]  # empty if Ctrl-C left a match unplayed
    play: list[PlayStatistics]  # over all of a bot's matches
    conclusions: list[str]
    seconds_a_move: dict[str, float] = field(compare=False)

    @classmethod
    def of(
        cls, entered: Field, tallies: Mapping[tuple[int, int], Tally], rules: Rules, games: int
    ) -> Evaluation:
        teams, names = entered.teams, [team.name for team in entered.teams]
        played = {pairing: tally for pairing, tally in tallies.items() if tally.pairs}
        sides = [((teams[a], teams[b]), tally) for (a, b), tally in played.items()]
        matches = [MatchResult.of(*match, rules) for match in sides]
        endings = [Tally().endings for _ in teams]
        for (a, b), tally in played.items():
            endings[a] += tally.endings
            endings[b] += tally.endings[::-1]
        by_pairing = dict(zip(played, matches, strict=True))
        lasts = filter(None, (by_pairing.get((last - 1, last)) for last in entered.latest))
        return cls(
            bots=names,
            rules=rules,
            seed=entered.seed,
            games=games,
            interrupted=any(2 * tally.pairs < games for tally in tallies.values()),
            matches=matches,
            pairings=list(played),
            ratings=rate(names, played) if len(played) == len(tallies) else [],
            play=[PlayStatistics.of(counts, rules) for counts in endings],
            conclusions=[
                *_winner(names, by_pairing),
                *_verdicts(matches),
                *map(_training_verdict, lasts),
            ],
            seconds_a_move=seconds_a_move(sides),
        )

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
            "house_rules": asdict(self.rules),
            "seed": self.seed,
            "games": self.games,
            "interrupted": self.interrupted,
            "matches": matches,
            "ratings": [asdict(rating) for rating in self.ratings],
            "play": [{"bot": bot, **asdict(play)} for bot, play in plays],
            "conclusions": self.conclusions,
            **({"seconds_a_move": self.seconds_a_move} if timing else {}),
            "versions": versions(),
        }


def versions() -> dict[str, str]:
    return {
        "euchre-env": __version__,
        "python": platform.python_version(),
        **{module.__name__: module.__version__ for module in (np, numba, scipy)},
    }


def _winner(names: list[str], matches: Mapping[tuple[int, int], MatchResult]) -> list[str]:
    victories = Counter(
        a if match.win_rate > 0.5 else b for (a, b), match in matches.items() if match.established
    )
    best = [index for index, count in victories.items() if count == len(names) - 1 > 1]
    return [f"{names[index]} is stronger than every other bot here." for index in best]


def _verdicts(matches: list[MatchResult]) -> list[str]:
    if len(matches) <= 3:
        return [match.verdict for match in matches]
    unsettled = [match.verdict for match in matches if not match.established]
    count = f"{len(matches) - len(unsettled)} of the" if unsettled else "all"
    return [f"The difference is established in {count} {len(matches)} matches.", *unsettled]


def _training_verdict(match: MatchResult) -> str:
    """From the match between a run's last two entrants, of which `b` is the later."""
    if not match.established:
        return f"Training shows no established gain from {match.a} to {match.b}."
    if match.win_rate < 0.5:
        return f"Training was still improving from {match.a} to {match.b}."
    return f"Training lost ground from {match.a} to {match.b}."
