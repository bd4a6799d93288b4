"""The chance of winning a game from any score, given how single hands tend to end."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import MOST_POINTS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import HAND_OVER, Table

Chances: TypeAlias = NDArray[np.float64]

# How often the dealer's team nets -4 to +4 points in a hand. This round guess at good play is
# where the trainer's own fit starts, and it serves wherever no fit is at hand. Stored weights
# with the `beliefs` encoder depend on these numbers.
TYPICAL_HANDS = np.array([0.01, 0.0, 0.14, 0.19, 0.0, 0.46, 0.16, 0.0, 0.04])

_REACH = 32  # points needed, hands left and leads beyond this are cut down to it
_TO_TARGET, _FIXED_HANDS = 0, 1


@cache
def typical_chances() -> Chances:
    return fit_chances(TYPICAL_HANDS)


@kernel
def fit_chances(frequencies: NDArray[np.float64]) -> Chances:
    """The table that `chance_now` and `chance_after` read, for hands like `TYPICAL_HANDS`.

    Its axes are the kind of game, two numbers that say how the game stands, and whether we deal.
    """
    chances = np.zeros((2, _REACH + 1, 2 * _REACH + 1, 2))
    shares = frequencies / frequencies.sum()
    thrown_in = min(shares[MOST_POINTS], 0.99)
    for ours in range(1, _REACH + 1):
        for theirs in range(1, _REACH + 1):
            dealing = waiting = 0.0
            for net in (-4, -2, -1, 1, 2, 4):
                us, them = ours - max(net, 0), theirs - max(-net, 0)
                dealing += shares[MOST_POINTS + net] * _to_target(chances, us, them, 0)
                waiting += shares[MOST_POINTS - net] * _to_target(chances, us, them, 1)
            # A thrown-in hand leads to the same score with the other team dealing.
            both = 1 - thrown_in**2
            chances[_TO_TARGET, ours, theirs, 1] = (dealing + thrown_in * waiting) / both
            chances[_TO_TARGET, ours, theirs, 0] = (waiting + thrown_in * dealing) / both
    for left in range(1, _REACH + 1):
        for lead in range(-_REACH, _REACH + 1):
            here = chances[_FIXED_HANDS, left, lead + _REACH]
            for net in range(-MOST_POINTS, MOST_POINTS + 1):
                here[1] += shares[MOST_POINTS + net] * _fixed_hands(
                    chances, left - 1, lead + net, 0
                )
                here[0] += shares[MOST_POINTS - net] * _fixed_hands(
                    chances, left - 1, lead + net, 1
                )
    return chances


@kernel
def chance_now(chances: Chances, table: Table, team: int) -> float:
    """The chance of `team` before the cards are dealt, or once the hand is over. A draw is half."""
    return _chance(chances, table, team, 0, int(table.phase >= HAND_OVER), 0)


@kernel
def chance_after(chances: Chances, table: Table, team: int, net_points: int) -> float:
    """The chance of `team` if it nets `net_points` (negative: loses them) in an unfinished hand."""
    return _chance(chances, table, team, net_points, 1, 1)


@kernel
def _chance(chances: Chances, table: Table, team: int, net: int, deals: int, hands: int) -> float:
    ours, theirs = table.score[team] + max(net, 0), table.score[1 - team] + max(-net, 0)
    dealing = int((table.dealer + deals) & 1 == team)
    if table.rules.hands:
        left = table.rules.hands - table.hands_played - hands
        return _fixed_hands(chances, left, ours - theirs, dealing)
    target = table.rules.target_score
    return _to_target(chances, target - ours, target - theirs, dealing)


@kernel
def _to_target(chances: Chances, we_need: int, they_need: int, dealing: int) -> float:
    if we_need <= 0 or they_need <= 0:
        return 1.0 if we_need <= 0 else 0.0
    excess = max(we_need - _REACH, they_need - _REACH, 0)
    ours, theirs = max(we_need - excess, 1), max(they_need - excess, 1)
    return float(chances[_TO_TARGET, ours, theirs, dealing])


@kernel
def _fixed_hands(chances: Chances, left: int, lead: int, dealing: int) -> float:
    if left <= 0:
        return 0.5 if lead == 0 else 1.0 if lead > 0 else 0.0
    lead = min(max(lead, -_REACH), _REACH)
    return float(chances[_FIXED_HANDS, min(left, _REACH), lead + _REACH, dealing])
