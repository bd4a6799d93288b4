"""The chance of winning a game from any score, given how single hands tend to end."""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import MOST_POINTS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Table, Tables

Chances: TypeAlias = NDArray[np.float64]

# How often the dealer's team nets -4 to +4 points in a hand. This round guess at good play is
# where the trainer's own fit starts, and it serves wherever no fit is at hand. Stored weights
# with the `beliefs` encoder depend on these numbers.
TYPICAL_HANDS = np.array([0.01, 0.0, 0.14, 0.19, 0.0, 0.46, 0.16, 0.0, 0.04])
NETS = np.arange(-MOST_POINTS, MOST_POINTS + 1)

# A table's reach is the most points needed, hands left and lead that it tells apart. Any more
# count as that many. The play of stored policies depends on this one.
_REACH = 32
_TO_TARGET, _FIXED_HANDS = 0, 1


@lru_cache(maxsize=4)
def typical_chances(reach: int = _REACH) -> Chances:
    return fit_chances(TYPICAL_HANDS, reach)


def fit_chances(frequencies: NDArray[np.float64], reach: int = _REACH) -> Chances:
    """The table that `chance_after` reads, for hands like `TYPICAL_HANDS`. A draw counts half.

    Its axes are the kind of game, two numbers that say how the game stands, and whether we deal.
    """
    chances = np.zeros((2, reach + 1, 2 * reach + 1, 2))
    _fill(chances, frequencies, reach)
    return chances


@kernel
def _fill(chances: Chances, frequencies: NDArray[np.float64], reach: int) -> None:
    shares = frequencies / frequencies.sum()
    thrown_in = min(shares[MOST_POINTS], 0.99)
    for ours in range(1, reach + 1):
        for theirs in range(1, reach + 1):
            dealing = waiting = 0.0
            for net in (-4, -2, -1, 1, 2, 4):
                us, them = ours - max(net, 0), theirs - max(-net, 0)
                dealing += shares[MOST_POINTS + net] * _to_target(chances, us, them, 0)
                waiting += shares[MOST_POINTS - net] * _to_target(chances, us, them, 1)
            # A thrown-in hand leads to the same score with the other team dealing.
            both = 1 - thrown_in**2
            chances[_TO_TARGET, ours, theirs, 1] = (dealing + thrown_in * waiting) / both
            chances[_TO_TARGET, ours, theirs, 0] = (waiting + thrown_in * dealing) / both
    for left in range(1, reach + 1):
        for lead in range(-reach, reach + 1):
            here = chances[_FIXED_HANDS, left, lead + reach]
            for net in range(-MOST_POINTS, MOST_POINTS + 1):
                then = left - 1, lead + net
                here[1] += shares[MOST_POINTS + net] * _fixed_hands(chances, *then, 0)
                here[0] += shares[MOST_POINTS - net] * _fixed_hands(chances, *then, 1)


@kernel
def chance_after(chances: Chances, table: Table, team: int, net: int) -> float:
    """The chance of `team` if it nets `net` points (negative: loses them) in an unfinished hand."""
    ours, theirs = table.score[team] + max(net, 0), table.score[1 - team] + max(-net, 0)
    dealing = int((table.dealer + 1) & 1 == team)
    if table.rules.hands:
        left = table.rules.hands - table.hands_played - 1
        return _fixed_hands(chances, left, ours - theirs, dealing)
    target = table.rules.target_score
    return _to_target(chances, target - ours, target - theirs, dealing)


@kernel
def movers_chances(chances: Chances, views: Tables) -> Chances:
    """For each view, the mover's chance of winning the game after each of `NETS`."""
    found = np.empty((len(views), len(NETS)))
    for row in range(len(views)):
        team = views[row].to_act & 1
        for net in range(-MOST_POINTS, MOST_POINTS + 1):
            found[row, MOST_POINTS + net] = chance_after(chances, views[row], team, net)
    return found


@kernel
def _to_target(chances: Chances, we_need: int, they_need: int, dealing: int) -> float:
    if we_need <= 0 or they_need <= 0:
        return 1.0 if we_need <= 0 else 0.0
    excess = max(max(we_need, they_need) - (chances.shape[1] - 1), 0)
    ours, theirs = max(we_need - excess, 1), max(they_need - excess, 1)
    return float(chances[_TO_TARGET, ours, theirs, dealing])


@kernel
def _fixed_hands(chances: Chances, left: int, lead: int, dealing: int) -> float:
    if left <= 0:
        return 0.5 if lead == 0 else 1.0 if lead > 0 else 0.0
    reach = chances.shape[1] - 1
    lead = min(max(lead, -reach), reach)
    return float(chances[_FIXED_HANDS, min(left, reach), lead + reach, dealing])
