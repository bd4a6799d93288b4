"""From a policy's choices to action ids. Choice k is the legal move with k lower ids before it."""

import numpy as np

from euchre_agents.network.code import MAX_CHOICES
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.suits import RENAMED_ACTIONS, main_suit
from euchre_env.engine.table import Floats, Ints, Tables


@kernel
def choice_actions(tables: Tables, relative: bool) -> Ints:
    """The action id of each choice at each table or mover's view, padded with NONE."""
    actions = np.empty((len(tables), MAX_CHOICES), np.int64)
    for row in range(len(tables)):
        legal, main = legal_actions(tables[row]), main_suit(tables[row]) * relative
        for choice in range(MAX_CHOICES):
            actions[row, choice] = RENAMED_ACTIONS[main, first(legal)] if legal else NONE
            legal &= legal - 1
    return actions


@kernel
def draw_choice(weights: Floats, row: int, choices: int, power: int, draw: float) -> int:
    """One of `choices`, drawn in proportion to `weights[row] ** power` by a `draw` from 0 to 1."""
    total = 0.0
    for choice in range(choices):
        total += np.float64(weights[row, choice]) ** power
    chosen, left = 0, draw * total
    for choice in range(choices):
        share = np.float64(weights[row, choice]) ** power
        chosen = choice if share > 0 and left >= 0 else chosen
        left -= share
    return chosen
