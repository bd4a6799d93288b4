"""What one match showed: who won, and how each side played."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from euchre_agents.arena.intervals import (
    TAIL,
    Interval,
    anytime_interval,
    anytime_tail,
    ratio_interval,
    win_rate_interval,
)
from euchre_agents.arena.pairs import Tally
from euchre_env.engine.scoring import maker_points
from euchre_env.engine.table import LONE_MARCH, MARCH, Ints
from euchre_env.rules import Rules

SEATS = ("first", "second", "third", "dealer")  # from the dealer's left

_A_POINTS, _B_POINTS, _HANDS = np.eye(4, dtype=np.int64)[1:]
_Z_95, _Z_80_POWER = 1.96, 0.84
_Z_ANYTIME = 3.2  # about the lead, in standard errors, at which `anytime_interval` clears 50%


@dataclass(frozen=True)
class PlayStatistics:
    """One side's counts and rates. A rate is None if the chance never came."""

    hands: int
    calls: int
    call_rate: float | None  # of all hands
    thrown_in_rate: float | None
    round_1_call_rates: dict[str, float | None]  # by seat, of the turns that it had to bid
    round_2_call_rates: dict[str, float | None]
    make_rate: float | None  # of its calls: most of the tricks
    march_rate: float | None  # every trick
    euchre_rate: float | None  # too few
    defence_euchre_rate: float | None  # of the opponents' calls
    loners_tried: int
    loners_made: int
    loners_marched: int
    loner_rate: float | None  # of its calls
    points_as_makers: int
    points_as_defenders: int
    net_points_a_call: float | None  # points scored less points conceded
    net_points_a_defence: float | None

    @classmethod
    def of(cls, endings: Ints, rules: Rules) -> Self:
        """The statistics of side 0 in `endings`; `endings[::-1]` gives those of side 1."""
        # The dealer's opponents bid after an even number of passes.
        turns = np.arange(2 * rules.players)
        ours, theirs = endings[1 - turns % 2, turns], endings[turns % 2, turns]
        chances = [endings[1 - turn % 2, turn:].sum() for turn in turns]
        rates = [_rate(ours[turn].sum(), chances[turn]) for turn in turns]
        called, defended = ours.sum(axis=0), theirs.sum(axis=0)
        every, most, penalty = rules.tricks, rules.tricks // 2 + 1, rules.loner_euchre_points
        worth = np.array(
            [
                [maker_points(tricks, every, alone, penalty) for tricks in range(6)]
                for alone in (False, True)
            ]
        )
        seats = (*SEATS[: rules.players - 1], SEATS[-1])
        hands, calls = int(endings.sum()), int(called.sum())
        return cls(
            hands=hands,
            calls=calls,
            call_rate=_rate(calls, hands),
            thrown_in_rate=_rate(endings[:, len(turns)].sum(), hands),
            round_1_call_rates=dict(zip(seats, rates[: len(seats)], strict=True)),
            round_2_call_rates=dict(zip(seats, rates[len(seats) :], strict=True)),
            make_rate=_rate(called[:, most:].sum(), calls),
            march_rate=_rate(called[:, every].sum(), calls),
            euchre_rate=_rate(called[:, :most].sum(), calls),
            defence_euchre_rate=_rate(defended[:, :most].sum(), defended.sum()),
            loners_tried=int(called[1].sum()),
            loners_made=int(called[1, most:].sum()),
            loners_marched=int(called[1, every]),
            loner_rate=_rate(called[1].sum(), calls),
            points_as_makers=int((called * worth.clip(min=0)).sum()),
            points_as_defenders=int((defended * (-worth).clip(min=0)).sum()),
            net_points_a_call=_rate((called * worth).sum(), calls),
            net_points_a_defence=_rate(-(defended * worth).sum(), defended.sum()),
        )


def _rate(count: int, chances: int) -> float | None:
    return int(count) / int(chances) if chances else None


@dataclass(frozen=True)
class MatchResult:
    """A match from `a`'s side, with 95% intervals. A game with no winner counts as half a win."""

    a: str
    b: str
    games: int
    wins: int
    losses: int
    draws: int
    truncated: int
    win_rate: float
    win_rate_ci: Interval
    points_per_hand: float  # a's points less b's, over all hands, thrown-in ones included
    points_per_hand_ci: Interval
    points_share: float  # of all points scored
    points_share_ci: Interval
    hands: int
    a_points: int
    b_points: int
    established: bool  # whether the win rate's interval is clear of 50%
    games_to_settle: int | None  # in all, if it is not, and if one side leads
    verdict: str
    a_play: PlayStatistics
    b_play: PlayStatistics
    seconds_a_move: dict[str, float] = field(compare=False)  # by bot

    @classmethod
    def of(cls, a: str, b: str, tally: Tally, rules: Rules, anytime: bool = False) -> Self:
        """`anytime` gives the wider intervals that hold however the match was stopped."""
        pairs, a_points, b_points, hands = tally.products[0].tolist()
        wins, losses, draws, truncated = tally.games.tolist()
        games = 2 * pairs
        win_rate = (games + wins - losses) / (2 * games)
        low, high = (anytime_interval if anytime else win_rate_interval)(tally.pair_scores)
        tail = anytime_tail(pairs) if anytime else TAIL
        established = low > 0.5 or high < 0.5
        needed = None if established else _games_to_settle(tally, win_rate, anytime)
        verdict = _verdict(a, b, win_rate, (low, high), needed)
        if truncated:
            verdict += (
                f" {truncated:,} of the {games:,} games were truncated, as no one would call."
            )
        most = float(LONE_MARCH if rules.going_alone else MARCH)
        # The imagined pair's variance is that of a pair whose hands each go ±2 points at random.
        stray = 2**2 * hands / pairs
        return cls(
            a=a,
            b=b,
            games=games,
            wins=wins,
            losses=losses,
            draws=draws,
            truncated=truncated,
            win_rate=win_rate,
            win_rate_ci=(low, high),
            points_per_hand=(a_points - b_points) / hands,
            points_per_hand_ci=ratio_interval(
                tally.products, _A_POINTS - _B_POINTS, _HANDS, stray, (-most, most), tail
            ),
            points_share=a_points / (a_points + b_points) if a_points + b_points else 0.5,
            points_share_ci=ratio_interval(
                tally.products, _A_POINTS, _A_POINTS + _B_POINTS, stray / 4, (0.0, 1.0), tail
            ),
            hands=hands,
            a_points=a_points,
            b_points=b_points,
            established=established,
            games_to_settle=needed,
            verdict=verdict,
            a_play=PlayStatistics.of(tally.endings, rules),
            b_play=PlayStatistics.of(tally.endings[::-1], rules),
            seconds_a_move=seconds_a_move([tally]),
        )


def seconds_a_move(tallies: Iterable[Tally]) -> dict[str, float]:
    """Each bot's time for a move that it was asked for, over all these matches."""
    totals: dict[str, Any] = {}
    for tally in tallies:
        for name, counts in tally.timing.items():
            totals[name] = np.add(totals.get(name, 0), counts)
    return {name: float(seconds / moves) for name, (moves, seconds) in totals.items() if moves}


def _games_to_settle(tally: Tally, win_rate: float, anytime: bool) -> int | None:
    """Games that would show a lead of this size four times in five, to two figures."""
    lead = abs(win_rate - 0.5)
    if lead == 0:
        return None
    variance = tally.pair_scores @ (np.linspace(0, 1, 5) - win_rate) ** 2 / tally.pairs
    # The second term pays for the interval's imagined pair, which tells when pairs vary little.
    pairs = ((_Z_ANYTIME if anytime else _Z_95) + _Z_80_POWER) ** 2 * variance / lead**2 + 3 / lead
    games = 2 * max(float(pairs), 1.5 * tally.pairs)
    step = max(10, 10 ** (int(math.log10(games)) - 1))
    return int(math.ceil(games / step) * step)


def _verdict(a: str, b: str, win_rate: float, interval: Interval, needed: int | None) -> str:
    leader, other = (a, b) if win_rate > 0.5 else (b, a)
    if interval[0] > 0.5 or interval[1] < 0.5:
        return f"{leader} is stronger than {other}: the difference is established."
    if needed is None:
        return (
            f"{a} and {b} are exactly even, so no difference is established. Any real one is "
            f"within {interval[1] - 0.5:.2%} of an even win rate."
        )
    return (
        f"{leader} leads {other}, but the difference is not established. If the lead is real, "
        f"about {needed:,} games would settle it."
    )
