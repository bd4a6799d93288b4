"""Playing hands out to learn what a move is worth. Every player sees only its own view."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from euchre_agents.outcome import OPEN, PROOF_DEPTH, certain_points, equal_moves, settled_points
from euchre_agents.search.player_model import PlayerModel
from euchre_agents.win_chance import TYPICAL_HANDS, Chances, chance_after, fit_chances
from euchre_env.engine.batch import mover_views
from euchre_env.engine.bits import first
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.table import Ints, Tables

MOST_POINTS = 4  # in one hand


def play_out(worlds: Tables, rows: Ints, moves: Ints, model: PlayerModel) -> Ints:
    """The mover's team's net points if `moves[i]` is made in `worlds[rows[i]]`.

    The model makes all later moves. It is not asked where every choice comes to the same.
    """
    tables = worlds.take(rows)
    signs = 1 - 2 * (tables["to_act"].astype(np.int64) & 1)
    points = np.empty(len(tables), np.int64)
    waiting = _advance(tables, np.arange(len(tables)), moves, points)
    while len(waiting):
        waiting = _advance(tables, waiting, model.moves(mover_views(tables, waiting)), points)
    return np.asarray(signs * points, np.int64)


def win_chances(views: Tables) -> NDArray[np.float64]:
    """For each view, the mover's chance of winning the game after netting -4 to +4 points."""
    return _win_chances(_typical_chances(), views)


@cache
def _typical_chances() -> Chances:
    return fit_chances(TYPICAL_HANDS)


@kernel
def _win_chances(chances: Chances, views: Tables) -> NDArray[np.float64]:
    found = np.empty((len(views), 2 * MOST_POINTS + 1))
    for row in range(len(views)):
        for net in range(-MOST_POINTS, MOST_POINTS + 1):
            team = views[row].to_act & 1
            found[row, net + MOST_POINTS] = chance_after(chances, views[row], team, net)
    return found


@kernel
def equal_moves_at(views: Tables, row: int, move: int) -> int:
    return equal_moves(views[row], move)


@kernel
def _advance(tables: Tables, rows: Ints, moves: Ints, points: Ints) -> Ints:
    """Make the moves and play on to the next real choice. Return the rows that have one.

    The others get team 0's net `points`.
    """
    waiting, size = np.empty(len(rows), np.int64), 0
    line, untried = np.empty(PROOF_DEPTH, tables.dtype), np.empty(PROOF_DEPTH, np.int64)
    for index in range(len(rows)):
        table = tables[rows[index]]
        apply_action(table, moves[index])
        net = settled_points(table)
        while net == OPEN:
            legal = legal_actions(table)
            if equal_moves(table, first(legal)) != legal:
                net = certain_points(table, line, untried)
                break
            apply_action(table, first(legal))
            net = settled_points(table)
        points[rows[index]] = net
        if net == OPEN:
            waiting[size], size = rows[index], size + 1
    return waiting[:size]
