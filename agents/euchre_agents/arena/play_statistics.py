"""How a side bids, and what comes of it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from euchre_env.engine.scoring import maker_points
from euchre_env.engine.table import Ints
from euchre_env.rules import Rules

SEATS = ("first", "second", "third", "dealer")  # from the dealer's left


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
    def of(cls, endings: Ints, rules: Rules) -> PlayStatistics:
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
