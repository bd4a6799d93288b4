"""Which rules each table plays by: the config's rule sets in turn, and for a share, random ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.table import RULES, Ints
from euchre_env.rules import Rules

_LONGEST = 16  # points or hands. A longer game is like one of these until near its end.


class TableRules:
    """Tables whose hands end alike are a *group*. Each rule set is one, and random rules two."""

    def __init__(self, rule_sets: Sequence[Rules], random_share: float) -> None:
        self._rule_sets = np.array([rules.packed() for rules in rule_sets], RULES)
        self._random_share, self.seats = random_share, rule_sets[0].players
        self.num_groups = len(rule_sets) + 2 * bool(random_share)

    def draw(self, tables: int, random: np.random.Generator) -> tuple[NDArray[Any], Ints]:
        """The rules of each of `tables` for a hand, and its group."""
        numbers = np.arange(tables)
        groups = numbers % len(self._rule_sets)
        rules = self._rule_sets[groups]
        # Spread evenly by the golden ratio, since a minibatch is a run of tables.
        drawing = np.flatnonzero(numbers * (5**0.5 - 1) / 2 % 1 < self._random_share)
        if len(drawing):
            going_alone = np.arange(len(drawing)) % 4 > 0  # most house rules are about loners
            rules[drawing] = random_rules(going_alone, random)
            groups[drawing] = len(self._rule_sets) + going_alone
        return rules, groups


def random_rules(going_alone: NDArray[np.bool_], random: np.random.Generator) -> NDArray[Any]:
    """A `RULES` record for each of `going_alone`, with every other choice made at random."""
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
