"""The learning episode, one hand from a random score: how it starts, moves on and is rewarded."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network.code import Codes
from euchre_agents.network.inputs import encode_for
from euchre_agents.network.layers import Floats
from euchre_agents.ppo.critic_inputs import add_hidden_hands, add_stranger
from euchre_agents.win_chance import Chances, chance_after
from euchre_env.engine.bits import count, first
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import below, mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, legal_actions
from euchre_env.engine.scoring import is_settled, maker_points
from euchre_env.engine.table import HAND_OVER, Ints, Tables, is_alone
from euchre_env.engine.views import write_view

LEARNER = NONE  # in a seating; any other number is an index into the strangers

Doubles: TypeAlias = NDArray[np.float64]
Keys: TypeAlias = NDArray[Any]

_SCORE_STREAM, _MOVE_STREAM = 2, 3  # of a table's seed; dealing uses 0 and 1


@kernel
def draw_scores(tables: Tables) -> None:
    """Move each new game to a random stage, so that every score gets practice."""
    for row in range(len(tables)):
        table = tables[row]
        key, limit = mix(table.seed, _SCORE_STREAM), int(table.rules.target_score)
        if table.rules.hands:
            table.hands_played = below(mix(key, 2), table.rules.hands)
            limit = min(table.hands_played, 5) * 3 // 2 + 1
        for team in range(2):
            table.score[team] = below(mix(key, team), limit)


@kernel
def stakes(tables: Tables, chances: Chances, to_win: bool) -> Doubles:
    """The reward to team 0 for netting -4 to +4 points at each table.

    Playing to win, it is the change in the chance of winning the game, stretched so that two
    points either way lie 4 apart. That leaves the best move as it is, and makes hands at a
    lopsided score teach as much as the rest.
    """
    rewards = np.empty((len(tables), 9))
    for row in range(len(tables)):
        for net in range(-4, 5):
            rewards[row, 4 + net] = chance_after(chances, tables[row], 0, net) if to_win else net
        low, high = rewards[row, 2], rewards[row, 6]
        scale = 4 / max(high - low, (rewards[row, 8] - rewards[row, 0]) / 4, 1e-6)
        for index in range(9):
            rewards[row, index] = (rewards[row, index] - (low + high) / 2) * scale
    return rewards


@kernel
def skip_to_decisions(tables: Tables, rows: Ints, seating: Ints) -> tuple[Ints, Ints]:
    """Make the forced moves. Returns the rows whose points are still open, and who is to act."""
    open_rows, movers, size = np.empty_like(rows), np.empty_like(rows), 0
    for row in rows:
        table = tables[row]
        while table.phase < HAND_OVER and not is_settled(table):
            legal = legal_actions(table)
            if count(legal) > 1:
                open_rows[size], movers[size] = row, seating[row, table.to_act]
                size += 1
                break
            apply_action(table, first(legal))
    return open_rows[:size], movers[:size]


@kernel
def encode_decisions(
    tables: Tables, rows: Ints, seating: Ints, codes: Codes, detailed: bool = True
) -> None:
    scratch = tables[:1].copy()
    for index in range(len(rows)):
        table, code = tables[rows[index]], codes[index]
        write_view(table, table.to_act, scratch, 0)
        encode_for(scratch[0], code, detailed)
        add_hidden_hands(table, scratch[0], code)
        for distance in (1, 2):
            holder = seating[rows[index], (table.to_act + distance) & 3]
            if holder != LEARNER:
                add_stranger(code, holder, distance == 2)


@kernel
def sample_choices(tables: Tables, rows: Ints, probabilities: Floats, sharpness: int = 1) -> Ints:
    """Draw a choice at each row, with chances in proportion to `probabilities ** sharpness`."""
    chosen = np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        table = tables[rows[index]]
        turn = table.passes + table.num_plays + 32 * table.phase
        left = uniform(mix(mix(table.seed, _MOVE_STREAM), turn))
        if sharpness > 1:
            total = 0.0
            for choice in range(probabilities.shape[1]):
                total += probabilities[index, choice] ** sharpness
            left *= total
        for choice in range(probabilities.shape[1]):
            if probabilities[index, choice] > 0 and left >= 0:
                chosen[index] = choice
                left -= probabilities[index, choice] ** sharpness
    return chosen


@kernel
def net_points(tables: Tables) -> Ints:
    """What team 0 nets at each table, whose hand is over or settled."""
    nets = np.zeros(len(tables), np.int64)
    for row in range(len(tables)):
        table = tables[row]
        if table.maker != NONE:
            tricks = table.tricks[table.maker & 1]
            points = maker_points(tricks, is_alone(table), table.rules.loner_euchre_points)
            nets[row] = -points if table.maker & 1 else points
    return nets
