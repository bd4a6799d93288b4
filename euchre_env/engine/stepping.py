"""The environments' steps: moves, rewards, the next deal and the observations."""

import numpy as np
from numpy.typing import NDArray

from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import mix
from euchre_env.engine.dealing import start_game
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import apply_action, is_legal, next_hand
from euchre_env.engine.observation import (
    OBSERVATION_SIZE,
    Masks,
    observe_seat,
    seat_actions,
    write_mask,
    write_observation,
)
from euchre_env.engine.soundness import is_one_safe_record
from euchre_env.engine.spread import CACHE_LINE, finish_streams, stream
from euchre_env.engine.suits import main_suit, rename_suits
from euchre_env.engine.table import (
    GAME_OVER,
    HAND_OVER,
    LONE_MARCH,
    MARCH,
    Floats,
    Ints,
    Table,
    Tables,
    is_small,
)

# A seed's streams 0 and 1 choose the dealer and the cards.
_NEXT_GAME_STREAM, _TABLE_STREAM, _BOTS_STREAM = 2, 3, 4
_STREAM_FROM = 4096  # tables; the observations of fewer fit in the processor's cache

Flags = NDArray[np.bool_]


@kernel
def next_seed(seed: int) -> int:
    """The seed of the game that follows the game of `seed` at the same table."""
    return mix(seed, _NEXT_GAME_STREAM)


@kernel
def next_seeds(tables: Tables) -> Ints:
    seeds = np.empty(len(tables), np.int64)
    for row in range(len(tables)):
        seeds[row] = next_seed(tables[row].seed)
    return seeds


@kernel
def table_seeds(seed: int, count: int) -> Ints:
    """A seed for each table. They share no game with those of a neighbouring `seed`."""
    seeds = np.empty(count, np.int64)
    for row in range(count):
        seeds[row] = mix(mix(seed, _TABLE_STREAM), row)
    return seeds


@kernel
def bot_seeds(tables: Tables, scripted: bool) -> Ints:
    """What to write in the `seed` of each game's views, for built-in bots only.

    Their draws follow from the view, so a full deal from the seed varies them by itself. A
    scripted deal does not, and a small game's views come up again and again.
    """
    seeds = np.zeros(len(tables), np.int64)
    for row in range(len(tables)):
        if scripted or is_small(tables[row]):
            seeds[row] = mix(tables[row].seed, _BOTS_STREAM)
    return seeds


@kernel
def team_reward(table: Table, win_only: bool) -> int:
    """Team 0's reward for the hand that has just ended. Team 1's is its negative."""
    if not win_only:
        return int(table.points[0] - table.points[1])
    has_result = table.phase == GAME_OVER and not table.truncated
    return int(np.sign(table.score[0] - table.score[1])) if has_result else 0


@kernel
def reward_at(tables: Tables, row: int, win_only: bool) -> int:
    return team_reward(tables[row], win_only)


@kernel
def first_bad_row(rows: Ints, count: int) -> int:
    """The index of the first of `rows` that is out of range or repeated, or else NONE."""
    seen = np.zeros(count, np.bool_)
    for index in range(len(rows)):
        if not 0 <= rows[index] < count or seen[rows[index]]:
            return index
        seen[rows[index]] = True
    return NONE


@kernel
def first_illegal(tables: Tables, actions: Ints) -> int:
    """The first table whose action is illegal, or else NONE."""
    for row in range(len(tables)):
        if not is_legal(tables[row], actions[row]):
            return row
    return NONE


@kernel
def are_legal(tables: Tables, actions: Ints) -> Flags:
    legal = np.empty(len(tables), np.bool_)
    for row in range(len(tables)):
        legal[row] = is_legal(tables[row], actions[row])
    return legal


@kernel
def observe_one(record: Tables, seat: int, observation: Floats, mask: Masks) -> bool:
    """`observe_seat` for one table and flat arrays, which spares Python a third of the work.

    Returns whether the record was safe to read.
    """
    if not is_one_safe_record(record):
        return False
    observe_seat(record, seat, observation.reshape(1, -1), mask.reshape(1, -1))
    return True


@kernel
def _trick_just_won(table: Table) -> int:
    """The seat that took the last trick if no card has been played since, or else NONE."""
    if table.trick_size or not table.num_plays:
        return NONE
    return int(table.trick_winners[table.tricks[0] + table.tricks[1] - 1])


@kernel
def step_tables(
    tables: Tables,
    actions: Ints,
    win_only: bool,
    relative: bool,
    finished: Tables,
    trick_winners: Ints,
    observations: Floats,
    masks: Masks,
    seats: Ints,
    rewards: Floats,
    hand_over: Flags,
    terminated: Flags,
    truncated: Flags,
    final_scores: NDArray[np.int16],
) -> int:
    """Make a legal move at every table (or none, for no `actions`), report, and deal on.

    The hands that end are copied to the start of `finished`, and their number is returned.
    `finished` has one row more than `tables`, in which a table's suits are renamed.
    """
    hands_ended, spare = 0, len(tables)
    # Observations too large for the cache are put together in one row, and streamed from there.
    streamed = len(tables) >= _STREAM_FROM and observations.ctypes.data % CACHE_LINE == 0
    out = np.empty((1, OBSERVATION_SIZE), np.float32) if streamed else observations
    for row in range(len(tables)):
        table = tables[row]
        if len(actions):
            apply_action(table, actions[row])
        reward = 0
        hand_over[row] = table.phase >= HAND_OVER
        trick_winners[row] = _trick_just_won(table) if len(actions) or hand_over[row] else NONE
        terminated[row] = truncated[row] = False
        final_scores[row, 0] = final_scores[row, 1] = 0
        if table.phase >= HAND_OVER:
            finished[hands_ended] = table
            hands_ended += 1
            reward = team_reward(table, win_only)
            if table.phase == GAME_OVER:
                terminated[row], truncated[row] = not table.truncated, table.truncated
                final_scores[row, 0], final_scores[row, 1] = table.score[0], table.score[1]
                start_game(table, next_seed(table.seed))
            else:
                next_hand(table)
        partners = 0 if table.rules.two_handed else reward
        rewards[row, 0], rewards[row, 1] = reward, -reward
        rewards[row, 2], rewards[row, 3] = partners, -partners
        seats[row] = table.to_act
        seat = seats[row]
        if relative:
            finished[spare] = table
            table = finished[spare]
            rename_suits(table, main_suit(table))
        write_observation(table, seat, out, 0 if streamed else row)
        write_mask(seat_actions(table, seat), masks, row)
        if streamed:
            stream(out, observations, row, OBSERVATION_SIZE)
    finish_streams()
    return hands_ended


@kernel
def play_moves(tables: Tables, rows: Ints, actions: Ints, win_only: bool, earned: Ints) -> None:
    """Make legal moves at `rows`, add team 0's rewards to `earned`, and deal the next hands."""
    for index in range(len(rows)):
        table = tables[rows[index]]
        apply_action(table, actions[index])
        if table.phase >= HAND_OVER:
            earned[rows[index]] += team_reward(table, win_only)
            next_hand(table)


@kernel
def forfeit(tables: Tables, row: int, team: int, win_only: bool) -> int:
    """What an illegal move costs `team`: the most it could still lose, so quitting never pays."""
    table = tables[row]
    if win_only:
        return 1
    best_hand = LONE_MARCH if table.rules.going_alone else MARCH
    if table.rules.hands:
        return int(best_hand * (table.rules.hands - table.hands_played))
    return int(table.rules.target_score - 1 - table.score[1 - team] + best_hand)
