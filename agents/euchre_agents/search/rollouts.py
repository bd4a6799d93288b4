"""Playing hands out to learn what a move is worth. Every player sees only its own view."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from euchre_agents.search.player_model import PlayerModel
from euchre_agents.win_chance import TYPICAL_HANDS, Chances, chance_after, fit_chances
from euchre_env.engine.batch import mover_views
from euchre_env.engine.bits import first
from euchre_env.engine.cards import DECK, NONE, cards_above
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.scoring import is_settled, maker_points
from euchre_env.engine.table import (
    DISCARD,
    HAND_OVER,
    PLAY,
    Ints,
    Table,
    Tables,
    all_played,
    is_alone,
    was_ordered_up,
)

MOST_POINTS = 4  # in one hand
_OPEN = 99  # in place of points: the hand is not decided
_PROOF_TRICKS = 2  # with more left, proving that no play matters costs more than asking the bot
_PROOF_DEPTH = 4 * _PROOF_TRICKS + 1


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
def equal_moves(table: Table, move: int) -> int:
    """Mask of the legal moves that are as good as `move` for certain, itself included.

    Two cards of a suit are equal when the mover knows that no card that matters lies between.
    """
    if table.phase != PLAY and table.phase != DISCARD:
        return 1 << move
    gone = all_played(table) | table.hands[table.to_act]
    if not was_ordered_up(table):
        gone |= 1 << table.upcard
    elif table.to_act == table.dealer and table.discard != NONE:
        gone |= 1 << table.discard
    if table.winning_card != NONE:
        gone &= ~(1 << table.winning_card)
    equal, others, above = 1 << move, legal_actions(table), cards_above(move, table.trump)
    while others:
        other = first(others)
        others &= others - 1
        above_other = cards_above(other, table.trump)
        same_suit = (above >> other | above_other >> move) & 1
        if same_suit and not (above ^ above_other) & DECK & ~gone:
            equal |= 1 << other
    return equal


@kernel
def equal_moves_at(views: Tables, row: int, move: int) -> int:
    return equal_moves(views[row], move)


@kernel
def _advance(tables: Tables, rows: Ints, moves: Ints, points: Ints) -> Ints:
    """Make the moves and play on to the next real choice. Return the rows that have one.

    The others get team 0's net `points`.
    """
    waiting, size = np.empty(len(rows), np.int64), 0
    line, untried = np.empty(_PROOF_DEPTH, tables.dtype), np.empty(_PROOF_DEPTH, np.int64)
    for index in range(len(rows)):
        table = tables[rows[index]]
        apply_action(table, moves[index])
        net = _net_points(table)
        while net == _OPEN:
            legal = legal_actions(table)
            if equal_moves(table, first(legal)) != legal:
                net = _certain_points(table, line, untried)
                break
            apply_action(table, first(legal))
            net = _net_points(table)
        points[rows[index]] = net
        if net == _OPEN:
            waiting[size], size = rows[index], size + 1
    return waiting[:size]


@kernel
def _net_points(table: Table) -> int:
    if table.phase >= HAND_OVER:
        return int(table.points[0] - table.points[1])
    if not is_settled(table):
        return _OPEN
    makers = table.maker & 1
    points = maker_points(table.tricks[makers], is_alone(table), table.rules.loner_euchre_points)
    return -points if makers else points


@kernel
def _certain_points(table: Table, line: Tables, untried: Ints) -> int:
    """Team 0's net points if every way to finish the hand gives the same, else `_OPEN`."""
    if table.phase != PLAY or table.tricks[0] + table.tricks[1] < 5 - _PROOF_TRICKS:
        return _OPEN
    line[0], untried[0] = table, legal_actions(table)
    depth, found = 0, _OPEN
    while True:
        move = first(untried[depth])
        untried[depth] &= untried[depth] - 1
        line[depth + 1] = line[depth]
        apply_action(line[depth + 1], move)
        net = _net_points(line[depth + 1])
        if net == _OPEN:
            depth += 1
            untried[depth] = legal_actions(line[depth])
            continue
        if found != _OPEN and net != found:
            return _OPEN
        found = net
        while not untried[depth]:
            if depth == 0:
                return found
            depth -= 1
