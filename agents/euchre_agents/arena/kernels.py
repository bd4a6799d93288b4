"""Kernels that move a batch of duplicate games along and queue each for its next mover.

Rows `2n` and `2n + 1` are a pair. Side `a` is team 0 in the first and team 1 in the second,
so `team ^ row & 1` is a team's side. A *player* is a bot on one side.
"""

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.bits import first
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.chance import mix
from euchre_env.engine.dealing import start_game
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions, next_hand
from euchre_env.engine.table import GAME_OVER, HAND_OVER, Ints, Tables, is_alone
from euchre_env.engine.views import write_view

# Hands are counted by the dealer's side, the passes, alone, and the makers' tricks.
ENDINGS_SHAPE = (2, 9, 2, 6)

_ARENA_STREAM = 0xA4E4A  # keeps a match's deals apart from a training run's on the same seed


@kernel
def start_pairs(tables: Tables, seed: int, first_pair: int) -> None:
    for row in range(len(tables)):
        start_game(tables[row], mix(mix(seed, _ARENA_STREAM), first_pair + row // 2))


@kernel
def advance(
    tables: Tables,
    lengths: Ints,
    queued_rows: Ints,
    views: Tables,
    player_at: Ints,
    asked_always: Ints,
    endings: NDArray[np.int32],
    finished: Tables,
    rows: Ints,
    actions: Ints,
) -> int:
    """Make each row's legal move, if `actions` has any, and queue the game for its next mover.

    Each player has a queue: its length, its rows and its stretch of `views`. `rows` may be an
    emptied queue's own array, which is never written ahead of where it is read. Forced moves
    are made here, unless the player is `asked_always`. Hands that end are counted in `endings`,
    by pair, and copied to the rows that `finished` has.
    Returns the number of hands that ended.
    """
    ended = 0
    for index in range(len(rows)):
        row = rows[index]
        table = tables[row]
        action = NONE
        if len(actions):
            action = actions[index]
            assert 0 <= action < NUM_ACTIONS and legal_actions(table) >> action & 1
        while True:
            if action != NONE:
                apply_action(table, action)
            if table.phase >= HAND_OVER:
                ended += 1
                tricks = 0 if table.maker == NONE else table.tricks[table.maker & 1]
                dealers = (table.dealer ^ row) & 1
                endings[row // 2, dealers, table.passes, int(is_alone(table)), tricks] += 1
                if row < len(finished):
                    finished[row] = table
                if table.phase == GAME_OVER:
                    break
                next_hand(table)
            player, legal = player_at[row & 1, table.to_act], legal_actions(table)
            if legal & (legal - 1) or asked_always[player]:
                place = lengths[player]
                lengths[player] = place + 1
                queued_rows[player, place] = row
                write_view(table, table.to_act, views, player * len(tables) + place)
                break
            action = first(legal)
    return ended
