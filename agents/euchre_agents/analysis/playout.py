"""Playing many hands on at once, asking for a move only where there is a real choice.

The trainer's rollouts and replays, and the searching bots' simulations, all go through `play_on`.
"""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from euchre_agents.analysis.outcome import OPEN, certain_points, equal_moves, settled_points
from euchre_env.engine.batch import try_actions
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.table import HAND_OVER, Ints, Tables
from euchre_env.engine.views import write_view
from euchre_env.refusals import refusal


class Shortcuts(IntEnum):
    """How much of a hand may be left out, besides forced moves. Each includes those before it."""

    NONE = 0
    SETTLED = 1  # stop once the tricks taken fix the points
    CERTAIN = 2  # stop once the cards show that every way to finish gives the same points
    EQUAL = 3  # take a choice among cards of equal strength as forced


def play_on(
    tables: Tables,
    choose: Callable[[Ints, Tables], Ints],
    shortcuts: Shortcuts,
    first_moves: Ints | None = None,
) -> Ints:
    """Finish the hand at each table, in place, and return team 0's net points there.

    `choose(rows, views)` gives a move at each of `rows`, from the view of the seat to act.
    """
    nets, rows = np.empty(len(tables), np.int64), np.arange(len(tables))
    moves = np.empty(0, np.int64) if first_moves is None else first_moves
    while True:
        refused, waiting, views = _advance(tables, rows, moves, int(shortcuts), nets)
        if refused != NONE:
            raise refusal(tables, rows[refused], moves[refused])
        if not len(waiting):
            return nets
        rows, moves = waiting, choose(waiting, views)


@kernel
def _advance(
    tables: Tables, rows: Ints, moves: Ints, shortcuts: int, nets: Ints
) -> tuple[int, Ints, Tables]:
    """Make the moves, and play on to each table's next choice or to its entry in `nets`.

    Returns the index of an illegal move or NONE, the rows that have a choice, and their views.
    """
    waiting, views, size = np.empty_like(rows), np.empty(len(rows), tables.dtype), 0
    refused = try_actions(tables, rows[: len(moves)], moves)
    for row in rows[: len(rows) if refused == NONE else 0]:
        table, net = tables[row], OPEN
        while True:
            if shortcuts >= Shortcuts.SETTLED or table.phase >= HAND_OVER:
                net = settled_points(table)
            if net != OPEN:
                break
            legal = legal_actions(table)
            move = first(legal)
            if legal != (equal_moves(table, move) if shortcuts >= Shortcuts.EQUAL else 1 << move):
                if shortcuts >= Shortcuts.CERTAIN:
                    net = certain_points(table)
                break
            apply_action(table, move)
        nets[row] = net
        if net == OPEN:
            write_view(table, table.to_act, views, size)
            waiting[size], size = row, size + 1
    return refused, waiting[:size], views[:size]
