"""Playing hands out to learn what a move is worth. Every player sees only its own view."""

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import MOST_POINTS as MOST_POINTS
from euchre_agents.analysis.outcome import equal_moves
from euchre_agents.analysis.playout import Shortcuts, play_on
from euchre_agents.analysis.win_chance import Chances, chance_after, typical_chances
from euchre_agents.search.player_model import PlayerModel
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Ints, Tables


def play_out(worlds: Tables, rows: Ints, moves: Ints, model: PlayerModel) -> Ints:
    """The mover's team's net points if `moves[i]` is made in `worlds[rows[i]]`.

    The model makes all later moves. It is not asked where every choice comes to the same.
    """
    tables = worlds.take(rows)
    signs = 1 - 2 * (tables["to_act"].astype(np.int64) & 1)
    points = play_on(tables, lambda _, views: model.moves(views), Shortcuts.EQUAL, moves)
    return np.asarray(signs * points, np.int64)


def win_chances(views: Tables) -> NDArray[np.float64]:
    """For each view, the mover's chance of winning the game after netting -4 to +4 points."""
    return _win_chances(typical_chances(), views)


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
