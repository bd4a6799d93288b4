"""Which rules each table plays by: the config's rule sets in turn, and for a share, random ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.table import RULES
from euchre_env.rules import Rules

_LONGEST = 16  # points or hands. A longer game is like one of these until near its end.


class TableRules:
    def __init__(self, rule_sets: Sequence[Rules], random_share: float, tables: int) -> None:
        numbers = np.arange(tables)
        # Tables whose hands end alike. Each rule set is a group, and random rules are two more:
        # three tables in four allow loners, which most house rules are about.
        self.groups = numbers % len(rule_sets)
        self._rules = np.array([rules.packed() for rules in rule_sets], RULES)[self.groups]
        # Spread evenly, since a minibatch is a run of tables.
        lots = numbers * (5**0.5 - 1) / 2 % 1
        self._random = np.flatnonzero(lots < random_share)
        self._going_alone = np.arange(len(self._random)) % 4 > 0
        self.groups[self._random] = len(rule_sets) + self._going_alone

    def draw(self, random: np.random.Generator) -> NDArray[Any]:
        """Every table's rules for the next hand."""
        if len(self._random):
            self._rules[self._random] = random_rules(self._going_alone, random)
        return self._rules


def random_rules(going_alone: NDArray[np.bool_], random: np.random.Generator) -> NDArray[Any]:
    """A `RULES` record for each of `going_alone`, with every other choice made by lot."""
    rules = np.zeros(len(going_alone), RULES)

    def coins() -> NDArray[np.bool_]:
        return random.random(len(rules)) < 0.5

    rules["going_alone"] = going_alone
    rules["canadian_loner"] = going_alone & coins()
    for name in ("stick_the_dealer", "must_hold_trump", "may_discard_upcard", "lead_left_of_loner"):
        rules[name] = coins()
    rules["loner_euchre_points"] = 2 + 2 * coins()
    # Short games are drawn more often, since it is near the end that the score changes the play.
    lengths = 1 + random.integers(_LONGEST, size=(2, len(rules))).min(axis=0)
    by_hands = coins()
    rules["hands"] = np.where(by_hands, lengths, 0)
    rules["target_score"] = np.where(by_hands, Rules().target_score, lengths)
    return rules
