"""Suits counted from the *main suit*: trump, or the upcard's suit while there is none.

Suit `s` becomes `s ^ main`. The main suit is then 0 ("clubs") and the other of its colour is 3
("spades"), so the left bower is always the jack of spades. Colours stay paired, so a renamed table
is the same position of the same game, and renaming twice gives back the original.
"""

import numpy as np

from euchre_env.engine.cards import CALL, NONE, NUM_ACTIONS, NUM_CARDS, NUM_SUITS, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import MAX_PLAYS, NUM_SEATS, Ints, Table, Tables

SUIT_CHOICES = ("absolute", "relative")


def _renamed(action: int, main: int) -> int:
    if action < NUM_CARDS:
        return 6 * (action // 6 ^ main) + action % 6
    return action if action == PASS else CALL + ((action - CALL) ^ main)


# RENAMED_ACTIONS[main, action] is the relative id of an absolute action, and the reverse.
RENAMED_ACTIONS = np.array(
    [[_renamed(a, main) for a in range(NUM_ACTIONS)] for main in range(NUM_SUITS)]
)
RENAMED_ACTIONS.flags.writeable = False
# The same for cards, at `card + 1`, so that NONE needs no branch.
_RENAMED_CARDS = np.insert(RENAMED_ACTIONS[:, :NUM_CARDS], 0, NONE, axis=1).astype(np.int8)


def relative_tables(tables: Tables) -> Tables:
    """A renamed copy of each table or view. Observe these to get relative observations."""
    renamed = np.empty(len(tables), tables.dtype)
    _write_relative_tables(tables, renamed)
    return renamed


@kernel
def renamed_actions(tables: Tables, actions: Ints) -> Ints:
    """Relative actions as absolute ones, or the reverse: one for each of the *original* `tables`.

    A number that is no action stays as it is.
    """
    if len(actions) != len(tables):
        raise ValueError("Give one action for each table.")
    renamed = np.empty(len(tables), np.int64)
    for row, action in enumerate(actions):
        known = 0 <= action < NUM_ACTIONS
        renamed[row] = RENAMED_ACTIONS[main_suit(tables[row]), action] if known else action
    return renamed


@kernel
def main_suit(table: Table) -> int:
    return int(table.upcard // 6 if table.trump == NONE else table.trump) & 3


@kernel
def renamed_card(card: int, main: int) -> int:
    """`card` may be NONE."""
    return int(_RENAMED_CARDS[main, card + 1])


@kernel
def renamed_cards(cards: int, main: int) -> int:
    """A mask of cards, renamed."""
    renamed = 0
    for suit in range(NUM_SUITS):
        renamed |= (cards >> 6 * suit & 0b111111) << 6 * (suit ^ main)
    return renamed


@kernel
def rename_suits(table: Table, main: int) -> None:
    """Rename `table` in place. Its seed still deals in absolute suits."""
    for seat in range(NUM_SEATS):
        table.hands[seat] = renamed_cards(table.hands[seat], main)
        table.played[seat] = renamed_cards(table.played[seat], main)
        voids = 0
        for suit in range(NUM_SUITS):
            voids |= (table.voids[seat] >> suit & 1) << (suit ^ main)
        table.voids[seat] = voids
    for index in range(MAX_PLAYS):
        table.plays[index] = renamed_card(table.plays[index], main)
    table.upcard = renamed_card(table.upcard, main)
    table.discard = renamed_card(table.discard, main)
    table.winning_card = renamed_card(table.winning_card, main)
    table.trump ^= main * (table.trump != NONE)
    table.led_suit ^= main * (table.led_suit != NONE)


@kernel
def _write_relative_tables(tables: Tables, renamed: Tables) -> None:
    for row in range(len(tables)):
        renamed[row] = tables[row]
        rename_suits(renamed[row], main_suit(tables[row]))
