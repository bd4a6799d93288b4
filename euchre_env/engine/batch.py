"""The kernels applied to arrays of tables. These are the entry points for Python callers.

They check the lengths and rows that they are given. What the tables hold is for the caller to
check (see `soundness`), except where a kernel says that it does.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.cards import NONE
from euchre_env.engine.dealing import start_game
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, is_legal, legal_actions, next_hand
from euchre_env.engine.soundness import is_one_safe_record
from euchre_env.engine.table import TABLE, Ints, Tables, is_small
from euchre_env.engine.views import unseen_cards, write_view

UNSAFE = -2  # the answer about a record that is not fit for kernels
_RAW = np.dtype((np.void, TABLE.itemsize))


@kernel
def start_games(tables: Tables, seeds: Ints) -> None:
    if len(seeds) != len(tables):
        raise ValueError("Give one seed for each table.")
    for row in range(len(tables)):
        start_game(tables[row], seeds[row])


@kernel
def legal_at(tables: Tables, row: int) -> int:
    return legal_actions(tables[row])


@kernel
def unseen_at(views: Tables, row: int) -> int:
    return unseen_cards(views[row])


@kernel
def checked_legal(record: Tables) -> int:
    """The legal actions of an array of one table or view, or UNSAFE."""
    return legal_actions(record[0]) if is_one_safe_record(record) else UNSAFE


@kernel
def legal_masks(tables: Tables) -> Ints:
    """The legal actions of each table or view, as bitmasks."""
    masks = np.empty(len(tables), np.int64)
    for row in range(len(tables)):
        masks[row] = legal_actions(tables[row])
    return masks


@kernel
def first_small(tables: Tables) -> int:
    """The first table or view that is not of the full game, or else NONE."""
    for row in range(len(tables)):
        if is_small(tables[row]):
            return row
    return NONE


@kernel
def try_action(tables: Tables, row: int, action: int) -> int:
    """Make the move if it is legal and return the new phase; otherwise return NONE."""
    if not is_legal(tables[row], action):
        return NONE
    apply_action(tables[row], action)
    return int(tables[row].phase)


@kernel
def checked_action(record: Tables, action: int) -> int:
    """`try_action` on an array of one table, or UNSAFE."""
    return try_action(record, 0, action) if is_one_safe_record(record) else UNSAFE


@kernel
def _check_row(row: int, count: int) -> None:
    if not 0 <= row < count:
        raise IndexError("A row is out of range.")


@kernel
def try_actions(tables: Tables, rows: Ints, actions: Ints) -> int:
    """Make one move at each of the distinct `rows`, and return NONE.

    If any move is illegal none is made, and the result is the index of the first such.
    """
    if len(actions) != len(rows):
        raise ValueError("Give one action for each row.")
    for index in range(len(rows)):
        _check_row(rows[index], len(tables))
        if not is_legal(tables[rows[index]], actions[index]):
            return index
    for index in range(len(rows)):
        apply_action(tables[rows[index]], actions[index])
    return NONE


@kernel
def next_hands(tables: Tables) -> None:
    for row in range(len(tables)):
        next_hand(tables[row])


@kernel
def _write_view(record: Tables, seat: int, views: Tables) -> None:
    write_view(record[0], seat, views, 0)


def seat_view(record: Tables, seat: int) -> Tables:
    """From an array of one table to one of `seat`'s view of it."""
    views = np.zeros(1, record.dtype)
    _write_view(record, seat, views)
    return views


@kernel
def _write_mover_views(tables: Tables, rows: Ints, views: Tables) -> None:
    for index in range(len(rows)):
        _check_row(rows[index], len(tables))
        table = tables[rows[index]]
        write_view(table, table.to_act, views, index)


def mover_views(tables: Tables, rows: Ints) -> Tables:
    """The view of the seat to act at each of `rows`: what a bot's `act_batch` takes."""
    views = np.zeros(len(rows), tables.dtype)
    _write_mover_views(tables, rows, views)
    return views


@kernel
def take(records: NDArray[Any], rows: NDArray[np.int64]) -> NDArray[Any]:
    """As `records.take(rows)`, which holds the GIL."""
    taken = np.empty(len(rows), records.dtype)
    for index in range(len(rows)):
        taken[index] = records[rows[index]]
    return taken


def copied(tables: Tables) -> Tables:
    """A writable copy. `tables.copy()` goes field by field, and takes ten times as long."""
    return tables.view(_RAW).copy().view(tables.dtype)
