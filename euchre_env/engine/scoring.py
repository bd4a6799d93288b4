"""What a hand is worth, and when the game ends."""

from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import (
    GAME_OVER,
    HAND_OVER,
    LONE_MARCH,
    MARCH,
    MAX_THROWN_IN,
    Table,
    is_alone,
    num_tricks,
)


@kernel
def maker_points(tricks: int, total: int, alone: bool, loner_euchre_points: int) -> int:
    """Points for makers who took `tricks` of `total`; negative points go to the defenders."""
    if tricks == total:
        return LONE_MARCH if alone else MARCH
    if 2 * tricks > total:
        return 1
    return -loner_euchre_points if alone else -2


@kernel
def contract_points(table: Table, tricks: int) -> int:
    """`maker_points` for this table's contract."""
    return maker_points(tricks, num_tricks(table), is_alone(table), table.rules.loner_euchre_points)


@kernel
def majority(table: Table) -> int:
    """The tricks that the makers need."""
    return num_tricks(table) // 2 + 1


@kernel
def is_settled(table: Table) -> bool:
    """Whether the hand's points no longer depend on the tricks left."""
    if table.maker == NONE:
        return False
    makers, defenders = table.tricks[table.maker & 1], table.tricks[~table.maker & 1]
    return bool(defenders >= majority(table) or (makers >= majority(table) and defenders >= 1))


@kernel
def finish_hand(table: Table) -> None:
    """Score a hand that was played out or thrown in."""
    if table.maker == NONE:
        table.thrown_in_run += 1
    else:
        table.thrown_in_run = 0
        makers = table.maker & 1
        points = contract_points(table, table.tricks[makers])
        scorers = makers if points > 0 else 1 - makers
        table.points[scorers] = abs(points)
        table.score[scorers] += abs(points)
    table.hands_played += 1
    table.to_act = NONE
    if table.rules.hands:
        finished = table.hands_played >= table.rules.hands
    else:
        finished = max(table.score[0], table.score[1]) >= table.rules.target_score
    table.truncated = not finished and table.thrown_in_run >= MAX_THROWN_IN
    table.phase = GAME_OVER if finished or table.truncated else HAND_OVER
