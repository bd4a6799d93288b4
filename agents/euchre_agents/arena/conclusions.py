"""What several matches showed, in words."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.results import MatchResult

Matches: TypeAlias = Mapping[tuple[int, int], MatchResult]  # by the indices of their teams

_THESE_WEIGHTS = (
    "This concerns these weights only, as another seed can train a better or a worse policy. "
    "To compare settings across seeds, use euchre compare."
)


def conclusions(entered: Field, matches: Matches) -> list[str]:
    if len(entered.pairings) == len(matches) == 1 and not entered.latest:
        return [match.verdict for match in with_caveats(entered, matches)]
    names = [team.name for team in entered.teams]
    runs = {run for team in range(len(names)) for run in entered.runs(team)}
    lasts = filter(None, (matches.get((last - 1, last)) for last in entered.latest))
    return [
        *_winner(names, matches),
        *_verdicts(list(matches.values())),
        *[_THESE_WEIGHTS] * (len(runs) > 1 and bool(matches)),
        *map(_training_verdict, lasts),
    ]


def with_caveats(entered: Field, matches: Matches) -> list[MatchResult]:
    """The matches, with a warning in the verdict of each that is between two trained runs."""
    return [
        replace(match, verdict=f"{match.verdict} {_THESE_WEIGHTS}")
        if entered.runs(a) and entered.runs(b) - entered.runs(a)
        else match
        for (a, b), match in matches.items()
    ]


def _winner(names: list[str], matches: Matches) -> list[str]:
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
