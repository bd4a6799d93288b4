"""What several matches showed, in words. The first sentence says who leads, and how surely."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.intervals import Interval, contrast
from euchre_agents.arena.pairs import Tally
from euchre_agents.arena.ratings import Rating
from euchre_agents.arena.results import MatchResult
from euchre_agents.reporting.tables import signed

Matches: TypeAlias = Mapping[tuple[int, int], MatchResult]  # by the indices of their teams

_THESE_WEIGHTS = (
    "This concerns these weights only, as another seed can train a better or a worse policy. "
    "To compare settings across seeds, use euchre compare."
)


def conclusions(
    entered: Field, matches: Matches, tallies: list[Tally], ratings: list[Rating], anytime: bool
) -> list[str]:
    if not matches or (len(entered.pairings) == 1 and not entered.latest):
        return [match.verdict for match in with_caveats(entered, matches)]
    opening = [] if ratings else ["No leader can be named, as some matches were not begun."]
    if ratings and len(matches) > 1:
        against = list(zip(matches.values(), tallies, strict=True))
        opening = [_best_against(against, anytime) if entered.against else _best(ratings, matches)]
    if gain := self_less_cross(entered, tallies, anytime):
        opening.append(_partners_verdict(*gain))
    runs = {run for team in range(len(entered.teams)) for run in entered.runs(team)}
    lasts = filter(None, (matches.get((last - 1, last)) for last in entered.latest))
    return [
        *opening,
        *([] if entered.crossplay else _verdicts(list(matches.values()))),
        *[_THESE_WEIGHTS] * (len(runs) > 1),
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


def self_less_cross(
    entered: Field, tallies: list[Tally], anytime: bool
) -> tuple[float, Interval] | None:
    """In cross-play, the mean win rate of bots beside themselves less that of mixed teams."""
    if not (entered.crossplay and all(tally.pairs for tally in tallies)):
        return None
    partners = combinations_with_replacement(range(len(entered.crossplay)), 2)
    groups: dict[bool, list[Any]] = {True: [], False: []}
    for (one, other), tally in zip(partners, tallies, strict=True):
        groups[one == other].append(tally.groups)
    return contrast(groups[True], groups[False], anytime)


def _best(ratings: list[Rating], matches: Matches) -> str:
    """The best rated, whose lead over another is established if their own match says so."""
    leader, *others = sorted(range(len(ratings)), key=lambda team: -ratings[team].elo)
    beaten = {
        (a, b) if m.win_rate > 0.5 else (b, a) for (a, b), m in matches.items() if m.established
    }
    rivals = [ratings[other].bot for other in others if (leader, other) not in beaten]
    if not rivals:
        return f"{ratings[leader].bot} is stronger than every other bot here."
    return f"{ratings[leader].bot} has the best rating{how_surely(rivals)}"


def _best_against(matches: list[tuple[MatchResult, Tally]], anytime: bool) -> str:
    """Of entrants that each played one opponent, on the same deals."""
    (best, best_tally), *others = sorted(matches, key=lambda each: -each[0].win_rate)
    rivals = [
        match.a
        for match, tally in others
        if contrast([best_tally.groups], [tally.groups], anytime)[1][0] <= 0
    ]
    rate = f"with a win rate of {best.win_rate:.1%}"
    return f"{best.a} does best against {best.b}, {rate}{how_surely(rivals)}"


def _partners_verdict(gain: float, interval: Interval) -> str:
    cell = signed(gain, interval, digits=1, scale=100)
    meaning = f"mixed teams do {'worse' if gain > 0 else 'better'} than bots beside themselves"
    if interval[0] <= 0 <= interval[1]:
        meaning = "no difference is established"
    return (
        f"Self-play less cross-play is {cell.text} percentage points ({cell.interval}): {meaning}."
    )


def how_surely(rivals: list[str]) -> str:
    """The end of a sentence about a leader, who may be no better than `rivals`."""
    if not rivals:
        return ": its lead over all the others is established."
    named = rivals if len(rivals) <= 3 else [*rivals[:2], f"{len(rivals) - 2} others"]
    return f", but its lead over {' or '.join(named)} is not established."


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
