"""A position under other names for its suits, so that the coach's figures do not depend on them.

Bots break ties by the order of the suits: of two lone nines, one always throws the club. Read as
a habit of the players, that would tell the coach who holds a card that nobody has seen.
"""

from itertools import permutations

import numpy as np

from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, NUM_CARDS, NUM_SUITS, PASS
from euchre_env.engine.suits import main_suit
from euchre_env.engine.table import Ints, Tables

# The eight ways to rename the suits that keep their colours paired. A pair's numbers add up to 3.
RENAMINGS = np.array([new for new in permutations(range(NUM_SUITS)) if new[0] + new[3] == 3])


def renamed_action_ids(suits: Ints) -> Ints:
    """The new id of each action, if each suit `s` is called `suits[s]`."""
    cards = 6 * suits[:, None] + np.arange(6)
    return np.concatenate([cards.ravel(), [PASS], CALL + suits, CALL_ALONE + suits])


def standard_namings(view: Tables) -> tuple[Tables, Ints]:
    """A view under both namings in which clubs are trump, or turned up, and their action ids."""
    namings = RENAMINGS[RENAMINGS[:, main_suit(view[0])] == 0]
    views, actions = view.repeat(2), np.array([renamed_action_ids(suits) for suits in namings])
    for renamed, suits, cards in zip(views, namings, actions[:, :NUM_CARDS], strict=True):
        for field in ("upcard", "discard", "plays", "winning_card"):
            renamed[field] = _renamed(renamed[field], cards)
        for field in ("trump", "led_suit"):
            renamed[field] = _renamed(renamed[field], suits)
        for field, names in (("hands", cards), ("played", cards), ("voids", suits)):
            renamed[field] = (renamed[field][:, None] >> np.arange(len(names)) & 1) @ (1 << names)
    return views, actions


def _renamed(values: Ints, names: Ints) -> Ints:
    return np.where(values == NONE, NONE, names[values])
