"""What a hand is worth to team 0: its points, its effect on the game, or a user's function of it.

Team 1 always gets the negative.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import MOST_POINTS
from euchre_agents.analysis.win_chance import TYPICAL_HANDS, Chances, chance_after, fit_chances
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.user_code import UserCodeError, blamed, defined_at
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Floats, Ints, Tables

# (the numbers of some tables, how a hand ended at each, team 0's net points) -> team 0's rewards.
# A number comes again for each replay of that table's deal.
Payoff: TypeAlias = Callable[[Ints, Tables, Ints], Floats]

# What a user's function is given: a record for each finished hand.
HAND = np.dtype(
    [
        ("points", np.int64, (2,)),  # by team
        ("tricks", np.int64, (2,)),
        ("score", np.int64, (2,)),  # before the hand
        ("maker", np.int64),  # a seat, or -1 if the hand was thrown in
        ("alone", np.bool_),
        ("dealer", np.int64),
    ]
)

_OUTCOMES = 2 * MOST_POINTS + 1  # net points from -4 to +4
_MEMORY = 0.98  # share of the tally of outcomes that outlives a rollout
_PRIOR_HANDS = 1000  # how many hands the first guess at that tally counts for


class Reward:
    """The hand's net points. `groups` says which of `TableRules`' groups each table is in."""

    needs_tricks = False  # if so, hands are played to the end, even once their points are settled
    tally = np.zeros((0, _OUTCOMES))  # all that a checkpoint must keep of it

    def payoff(self, starts: Tables, groups: Ints) -> Payoff:
        """How to pay the hands that are about to be played at `starts`."""
        return lambda numbers, ends, nets: nets.astype(np.float32)

    def observe(self, ends: Tables, nets: Ints, groups: Ints) -> None:
        """Be told how those hands ended."""


class WinChance(Reward):
    """The change in the chance of winning the game, by a table refitted to the hands played."""

    def __init__(self, num_groups: int, ranks: Ranks) -> None:
        self.ranks = ranks
        # For each group, how often the dealer's team has lately had each outcome.
        self.tally = np.tile(_PRIOR_HANDS * TYPICAL_HANDS, (num_groups, 1))

    def payoff(self, starts: Tables, groups: Ints) -> Payoff:
        payoffs = np.empty((len(starts), _OUTCOMES), np.float32)
        for group, outcomes in enumerate(self.tally):
            rows = np.flatnonzero(groups == group)
            payoffs[rows] = win_payoffs(starts.take(rows), fit_chances(outcomes))
        return lambda numbers, ends, nets: payoffs[numbers, MOST_POINTS + nets]

    def observe(self, ends: Tables, nets: Ints, groups: Ints) -> None:
        cells = _OUTCOMES * groups + MOST_POINTS + np.where(ends["dealer"] & 1, -nets, nets)
        counts = self.ranks.total(np.bincount(cells, minlength=self.tally.size))
        self.tally = _MEMORY * self.tally + counts.reshape(self.tally.shape)


@kernel
def win_payoffs(tables: Tables, chances: Chances) -> NDArray[np.float64]:
    """Team 0's reward for each outcome at each table: its chance of winning the game afterwards.

    That is shifted and stretched so that winning and losing two points pay +2 and -2. The best
    move stays the same, and hands at a lopsided score teach as much as the rest.
    """
    payoffs = np.empty((len(tables), _OUTCOMES))
    for row in range(len(tables)):
        for net in range(-MOST_POINTS, MOST_POINTS + 1):
            payoffs[row, MOST_POINTS + net] = chance_after(chances, tables[row], 0, net)
        low, high = payoffs[row, MOST_POINTS - 2], payoffs[row, MOST_POINTS + 2]
        # Where only a loner can change the game, its swing is the measure instead.
        swing = max(high - low, (payoffs[row, -1] - payoffs[row, 0]) / 4, 1e-6)
        for outcome in range(_OUTCOMES):
            payoffs[row, outcome] = (payoffs[row, outcome] - (low + high) / 2) * (4 / swing)
    return payoffs


class UserReward(Reward):
    """`function(hands)`, where `hands` has an array for each field of `HAND`."""

    needs_tricks = True

    def __init__(self, name: str, function: Callable[[Any], Any]) -> None:
        self.function, self.who = function, f"The reward {name} ({defined_at(function)})"
        self._lock = threading.Lock()  # it need not be safe on threads

    def payoff(self, starts: Tables, groups: Ints) -> Payoff:
        return lambda numbers, ends, nets: self._pay(ends)

    def _pay(self, ends: Tables) -> Floats:
        if not len(ends):
            return np.zeros(0, np.float32)
        hands = np.recarray(len(ends), HAND)
        for name in ("points", "tricks", "maker", "dealer"):
            hands[name] = ends[name]
        hands["score"] = ends["score"] - ends["points"]
        hands["alone"] = ends["sitting_out"] != NONE
        with self._lock, blamed(self.who):
            answer = self.function(hands)
            rewards = np.asarray(answer, np.float32)
        if rewards.shape != (len(ends),):
            found = "None" if answer is None else f"shape {list(rewards.shape)}"
            raise UserCodeError(
                f"{self.who} returned {found} for {len(ends)} hands. It must return one number "
                "for each: team 0's reward."
            )
        if not np.isfinite(rewards).all():
            raise UserCodeError(f"{self.who} returned a reward that is NaN or infinite.")
        return rewards
