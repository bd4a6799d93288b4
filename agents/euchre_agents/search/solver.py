"""The open-hand (double-dummy) solver: exact values when all players see all the cards."""

from dataclasses import dataclass

import numpy as np

from euchre_agents.search.alpha_beta import Solvers, new_solvers
from euchre_agents.search.open_hand import open_points, open_tricks, points_after
from euchre_agents.search.sampler import SearchError
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.soundness import TABLES
from euchre_env.engine.table import TABLE, Ints, Tables
from euchre_env.game import OpenPosition
from euchre_env.position import checked_records


@dataclass(frozen=True)
class Solution:
    """The rest of one hand under best play. Points are net, for the team of the seat to act."""

    points: int
    move_points: dict[int, int]  # by legal action id
    maker_tricks: int | None  # those already won included; None until trump is made

    @property
    def best_actions(self) -> list[int]:
        return [action for action, points in self.move_points.items() if points == self.points]


def solve(game: OpenPosition) -> Solution:
    """Solve the hand in progress, in any phase and under any house rules."""
    if not isinstance(game, OpenPosition):
        raise SearchError(
            f"The solver needs every hand, so pass a Game, not a {type(game).__name__}. "
            "To search from one seat's view, use the `search` bot."
        )
    if game.to_act is None:
        raise SearchError("This hand is over. Solve a position in which someone is to move.")
    points, tricks = _solve_moves(new_solvers(), checked_records(game.record, TABLES))
    move_points = {action: int(points[action]) for action in game.legal_actions()}
    return Solution(max(move_points.values()), move_points, None if tricks == NONE else tricks)


def solve_tables(tables: Tables) -> Ints:
    """Team 0's net points in the current hand of each full table, such as sampled worlds."""
    is_batch = isinstance(tables, np.ndarray) and tables.dtype == TABLE and tables.ndim == 1
    if not is_batch or (tables["viewer"] != NONE).any():
        raise SearchError("Pass an array of full tables, such as game.record or sampled worlds.")
    return _solve_tables(new_solvers(), checked_records(tables, TABLES))


@kernel
def _solve_tables(solvers: Solvers, tables: Tables) -> Ints:
    points = np.empty(len(tables), np.int64)
    for row in range(len(tables)):
        points[row] = open_points(solvers[0], tables[row], 0)
    return points


@kernel
def _solve_moves(solvers: Solvers, tables: Tables) -> tuple[Ints, int]:
    solver, table, points = solvers[0], tables[0], np.zeros(NUM_ACTIONS, np.int64)
    for action in range(NUM_ACTIONS):
        if legal_actions(table) >> action & 1:
            points[action] = points_after(solver, table, action)
    return points, NONE if table.maker == NONE else open_tricks(solver, table)
