"""Thousands of tables stepped in one call."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from euchre_env.buffers import Buffers
from euchre_env.engine.batch import copied, mover_views, start_games, try_actions
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE, Masks, observe_states
from euchre_env.engine.soundness import TABLES, first_unfit
from euchre_env.engine.stepping import (
    Flags,
    first_bad_row,
    first_illegal,
    next_seeds,
    step_tables,
    table_seeds,
)
from euchre_env.engine.suits import SUIT_CHOICES, relative_tables, renamed_actions
from euchre_env.engine.table import HAND_OVER, NUM_SEATS, RULES, TABLE, Floats, Ints, Tables
from euchre_env.errors import DealError, EuchreError, RulesError, UnreadableActionError
from euchre_env.options import checked_choice, checked_count, checked_ints, checked_seed
from euchre_env.position import checked_records
from euchre_env.refusals import HAND_IS_OVER, refusal
from euchre_env.rules import Rules, RulesLike

Seeds: TypeAlias = int | Sequence[int] | NDArray[np.integer[Any]] | None

_NO_ACTIONS = np.zeros(0, np.int64)


class _StepFields(NamedTuple):
    observations: Floats  # [n, OBSERVATION_SIZE], of the seat to act
    action_masks: Masks  # [n, 33]
    seats: Ints  # [n], the seat to act
    rewards: Floats  # [n, 4], by seat; zero for an empty one
    hand_over: Flags  # [n]: the move ended a hand, and the next is dealt
    terminated: Flags  # [n]: the move ended a game, and the next has begun
    truncated: Flags  # [n]: likewise, but after too many thrown-in hands
    final_scores: NDArray[np.int16]  # [n, 2], by team, where a game ended; zeros elsewhere


class BatchStep(_StepFields):
    """One row a table. The first three fields look ahead, and the rest back at the last move.

    Two more attributes, for shaping rewards, stay out of the tuple so that it unpacks into eight.
    """

    trick_winners: Ints  # [n], the seat that took a trick with that move, or -1
    finished_hands: Tables  # the table at the end of each hand of `hand_over`, in order


class BatchEnv:
    """Many games at once. The caller moves for every seat; a finished game restarts at once.

    `rules` is one rule set, or a sequence with one for each table. `seed` is one number, or one
    for each table: a table with seed `s` first plays the deals of `Game(rules, seed=s)`.
    With `suits="relative"`, observations, states, views and action ids count suits from trump.
    Returned arrays are the caller's to keep: their memory is reused only once they are dropped.
    Calls from several threads take turns.
    """

    def __init__(
        self,
        num_tables: int,
        rules: RulesLike | Sequence[RulesLike] = None,
        seed: Seeds = None,
        *,
        reward: str = "points",
        suits: str = "absolute",
    ) -> None:
        self._count = checked_count("num_tables", num_tables)
        self.reward = checked_choice("reward", reward, ("points", "win"))
        self._relative = checked_choice("suits", suits, SUIT_CHOICES) == "relative"
        self._tables: Tables = np.zeros(self._count, TABLE)
        self._tables["rules"] = _packed_rules(rules, self._count)
        self._is_lent = False  # whether a caller has had `tables`, and so may have changed them
        self._finished = np.zeros(self._count + 1, TABLE)
        self._buffers = Buffers(self._count, OBSERVATION_SIZE)
        self._lock = threading.RLock()
        self.restart(self._seeds_from(seed))
        self._is_new, self._has_seed = True, seed is not None

    @property
    def num_tables(self) -> int:
        return self._count

    @property
    def tables(self) -> Tables:
        """The tables themselves, in absolute suits. Once they are asked for, calls check them."""
        self._is_lent = True
        return self._tables

    @tables.setter
    def tables(self, tables: Tables) -> None:
        with self._lock:
            self._tables, self._is_lent = self._checked_tables(tables), True

    def reset(self, seed: Seeds = None) -> BatchStep:
        """Start a game at every table. With no seed, each goes on to its next game.

        The first `reset()` of a new environment keeps the games of the constructor's seed.
        """
        with self._lock:
            # With no seed at all they are drawn now, so that copies deal different games.
            is_undecided = self._is_new and not (self._has_seed or self._is_lent)
            if seed is not None or is_undecided:
                self.restart(self._seeds_from(seed))
            elif not self._is_new:
                self.restart(next_seeds(self._tables))
            return self.deal()

    def step(self, actions: ArrayLike) -> BatchStep:
        """Make one move at every table. If any is illegal, raise and make none."""
        moves = checked_ints("Actions", actions, self._count, UnreadableActionError)
        with self._lock:
            tables = self._sound_tables()
            if self._relative:
                moves = renamed_actions(tables, moves)
            if (row := first_illegal(tables, moves)) != NONE:
                raise refusal(tables, row, moves[row])
            return self._advance(tables, moves)

    def state(self) -> Floats:
        """For critics: each mover's observation, followed by all that is hidden from it."""
        with self._lock:
            tables = self._as_seen(self._sound_tables())
            return observe_states(tables, np.maximum(tables["to_act"], 0, dtype=np.int64))

    def views(self, rows: ArrayLike | None = None) -> Tables:
        """The mover's view at each of `rows` (all by default), for a bot's `act_batch`."""
        places = np.arange(self._count) if rows is None else self._checked_rows(rows)
        with self._lock:
            tables = self._sound_tables(places)
            resting = places[tables["phase"][places] >= HAND_OVER]
            if len(resting):
                raise EuchreError(f"Table {resting[0]} has no seat to act. {HAND_IS_OVER}")
            return self._as_seen(mover_views(tables, places))

    def restart(self, seeds: ArrayLike) -> None:
        """Start a new game at every table, from one seed each. Writes no observations."""
        checked = checked_ints("Seeds", seeds, self._count, DealError)
        if checked.min() < 0:
            raise DealError("Each table's seed must be from 0 to 2**63 - 1.")
        with self._lock:
            start_games(self._tables, checked)
            self._is_new = False

    def move(self, rows: ArrayLike, actions: ArrayLike) -> None:
        """Make one move at each of `rows`, or none if any is illegal. Writes no observations.

        A finished hand rests, with its cards and `points` in `tables`, until `deal` or `restart`.
        """
        places = self._checked_rows(rows)
        moves = checked_ints("Actions", actions, len(places), UnreadableActionError)
        with self._lock:
            tables = self._sound_tables(places)
            if self._relative:
                moves = renamed_actions(tables.take(places), moves)
            if (index := try_actions(tables, places, moves)) != NONE:
                raise refusal(tables, places[index], moves[index])
            self._is_new = False

    def deal(self) -> BatchStep:
        """Deal on at the tables that `move` left resting, and report as `step` does."""
        with self._lock:
            return self._advance(self._sound_tables(), _NO_ACTIONS)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def _advance(self, tables: Tables, moves: Ints) -> BatchStep:
        step, finished = _empty_step(self._buffers.take()), self._finished
        step.trick_winners = np.empty(self._count, np.int64)
        outputs: tuple[Any, ...] = (finished, step.trick_winners, *step)
        count = step_tables(tables, moves, self.reward == "win", self._relative, *outputs)
        step.finished_hands = copied(finished[:count])
        self._is_new = False
        return step

    def _as_seen(self, tables: Tables) -> Tables:
        return relative_tables(tables) if self._relative else tables

    def _sound_tables(self, rows: Ints | None = None) -> Tables:
        """The tables, after a check of those at `rows` (or all) if a caller has had them."""
        if self._is_lent and (rows is None or first_unfit(self._tables.take(rows), TABLES) != NONE):
            self._tables = self._checked_tables(self._tables)
        return self._tables

    def _checked_tables(self, tables: Any) -> Tables:
        checked = checked_records(tables, TABLES)
        if len(checked) != self._count:
            raise EuchreError(f"There must be {self._count} tables, not {len(checked)}.")
        return checked

    def _seeds_from(self, seed: Any) -> Any:
        if isinstance(seed, list | tuple | range) or np.ndim(seed):
            return seed
        return table_seeds(checked_seed(seed), self.num_tables)

    def _checked_rows(self, rows: ArrayLike) -> Ints:
        places = checked_ints("Rows", rows, None, EuchreError)
        if (index := first_bad_row(places, self.num_tables)) != NONE:
            raise EuchreError(
                f"Row {places[index]} is repeated or out of range. "
                f"Give distinct table numbers from 0 to {self.num_tables - 1}."
            )
        return places


def _packed_rules(rules: Any, num_tables: int) -> NDArray[Any]:
    if isinstance(rules, str) or not isinstance(rules, Sequence | np.ndarray):
        return np.array(Rules.of(rules).packed(), RULES)
    if len(rules) != num_tables:
        raise RulesError(
            f"There are {len(rules)} rule sets for {num_tables} tables. "
            "Give one for all, or one for each."
        )
    return np.array([Rules.of(each).packed() for each in rules], RULES)


def _empty_step(observations: Floats) -> BatchStep:
    count = len(observations)
    return BatchStep(
        observations=observations,
        action_masks=np.empty((count, NUM_ACTIONS), np.int8),
        seats=np.empty(count, np.int64),
        rewards=np.empty((count, NUM_SEATS), np.float32),
        hand_over=np.empty(count, np.bool_),
        terminated=np.empty(count, np.bool_),
        truncated=np.empty(count, np.bool_),
        final_scores=np.empty((count, 2), np.int16),
    )
