"""Playing one hand at every table, and keeping the learner's decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import Bot
from euchre_agents.network.choices import draw_choice
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import AnyPolicy, Features
from euchre_agents.playout import Shortcuts, play_on
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.rewards import Payoff
from euchre_agents.ppo.seating import LEARNER
from euchre_env.engine.bits import nth
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Table, Tables

Result = TypeVar("Result")

# Tables that one thread plays together. With fewer, calls from Python take too much of the time;
# with more, the replays no longer fit in the processor's cache.
_LEAST_TABLES, _MOST_TABLES = 128, 1024
_MOVE_STREAM = 3  # of a table's seed


@dataclass
class Decisions:
    """The learner's unforced moves, hand after hand, each hand's in the order played."""

    codes: Features  # what the policy was shown
    probabilities: Floats  # of each choice, under the policy that played
    chosen: Ints
    phases: NDArray[np.int8]
    sides: Floats  # +1 where team 0 moved, -1 where team 1 did
    rewards: Floats  # of the whole hand, to team 0
    is_last: NDArray[np.bool_]  # of its hand

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, **{name: column[rows] for name, column in self._columns().items()})

    def split(self, parts: int) -> list[Self]:
        """`parts` runs of whole hands. The hands are independent, so no shuffle is needed."""
        return [self[rows] for rows in self.runs_of_hands(parts)]

    def runs_of_hands(self, parts: int) -> list[slice]:
        ends = np.concatenate([[0], np.flatnonzero(self.is_last) + 1])
        cuts = ends[np.linspace(0, len(ends) - 1, parts + 1).astype(int)]
        return [slice(*cut) for cut in pairwise(cuts)]

    @classmethod
    def joined(cls, parts: Sequence[Self], workers: Workers) -> Self:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *map(len, parts)])
        columns: dict[str, Any] = {
            name: np.empty((starts[-1], *column.shape[1:]), column.dtype)
            for name, column in parts[0]._columns().items()
        }

        def copy(index: int) -> None:
            for name, column in parts[index]._columns().items():
                _raw(columns[name])[starts[index] : starts[index + 1]] = _raw(column)

        workers.map(copy, range(len(parts)))
        return replace(parts[0], **columns)

    def _columns(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


@dataclass
class Rollout(Decisions):
    """Decisions, with all that is needed to value them."""

    positions: Tables  # the whole table, hidden cards included
    numbers: Ints  # of the table
    episodes: Episodes

    def map(self, job: Callable[[Rollout], Result], workers: Workers) -> list[Result]:
        """`job` of each of a few runs of whole hands, which may play `episodes` on."""

        def do(tables: slice) -> Result:
            return job(self[slice(*np.searchsorted(self.numbers, [tables.start, tables.stop]))])

        return self.episodes.map(do, workers)


@dataclass(frozen=True)
class Episodes:
    """One hand at each table: its deal, its players and its payoff."""

    starts: Tables
    seating: Ints  # [table, seat]: LEARNER, or an index into `members`
    policy: AnyPolicy
    members: Sequence[Bot]
    payoff: Payoff
    needs_tricks: bool = False
    sharpness: int = 1  # moves are drawn by the policy's probabilities to this power
    on_threads: bool = True  # False if a user's code plays, whose moves may depend on the order

    def play(self, workers: Workers) -> tuple[Rollout, Tables, Ints, Floats]:
        """The learner's decisions, and for each table its end, net points and reward."""
        ends = _raw(self.starts).copy().view(self.starts.dtype)
        nets, rewards = np.empty(len(ends), np.int64), np.empty(len(ends), np.float32)
        shortcuts = Shortcuts.NONE if self.needs_tricks else Shortcuts.SETTLED

        def play_some(some: slice) -> Rollout:
            numbers, steps = np.arange(some.start, some.stop), list[tuple[Any, ...]]()
            nets[some] = play_on(ends[some], self._chooser(ends[some], numbers, steps), shortcuts)
            rewards[some] = self.payoff(numbers, ends[some], nets[some])
            return self._hand_by_hand(steps, rewards)

        return Rollout.joined(self.map(play_some, workers), workers), ends, nets, rewards

    def replay(self, numbers: Ints, positions: Tables, moves: Ints) -> Floats:
        """Team 0's reward if each of `moves` is made in its position. Uses the positions up."""
        shortcuts = Shortcuts.NONE if self.needs_tricks else Shortcuts.CERTAIN
        nets = play_on(positions, self._chooser(positions, numbers), shortcuts, moves)
        return self.payoff(numbers, positions, nets)

    def map(self, job: Callable[[slice], Result], workers: Workers) -> list[Result]:
        if not self.on_threads:
            return [job(slice(0, len(self.starts)))]
        return workers.map(job, workers.shares(len(self.starts), _LEAST_TABLES, _MOST_TABLES))

    def _chooser(
        self, tables: Tables, numbers: Ints, steps: list[tuple[Any, ...]] | None = None
    ) -> Callable[[Ints, Tables], Ints]:
        """Chooses for every seat at `tables`, and notes the learner's decisions in `steps`."""

        def learner(rows: Ints, views: Tables) -> Ints:
            features = self.policy.encode(views)
            probabilities = self.policy.probabilities(features)
            chosen, moves = _draw_moves(tables, rows, probabilities, self.sharpness)
            if steps is not None:
                steps.append((numbers[rows], tables.take(rows), features, probabilities, chosen))
            return moves

        def everyone(rows: Ints, views: Tables) -> Ints:
            holders, moves = self.seating[numbers[rows], views["viewer"]], np.empty_like(rows)
            for index, member in enumerate(self.members):
                if len(theirs := np.flatnonzero(holders == index)):
                    moves[theirs] = member.act_unchecked(views.take(theirs))
            ours = np.flatnonzero(holders == LEARNER)
            moves[ours] = learner(rows[ours], views.take(ours))
            return moves

        return everyone if self.members else learner

    def _hand_by_hand(self, steps: list[tuple[Any, ...]], rewards: Floats) -> Rollout:
        order = np.argsort(np.concatenate([step[0] for step in steps]), kind="stable")
        numbers, positions, features, probabilities, chosen = (
            np.concatenate([_raw(part) for part in column]).take(order, 0).view(column[0].dtype)
            for column in zip(*steps, strict=True)
        )
        return Rollout(
            codes=features,
            probabilities=probabilities,
            chosen=chosen,
            phases=positions["phase"].copy(),
            sides=(1 - 2 * (positions["to_act"] & 1)).astype(np.float32),
            rewards=rewards[numbers],
            is_last=np.diff(numbers, append=-1) != 0,
            positions=positions,
            numbers=numbers,
            episodes=self,
        )


def _raw(array: NDArray[Any]) -> NDArray[Any]:
    """Records as plain bytes, which numpy copies whole and not field by field."""
    return array.view(f"V{array.itemsize}") if array.dtype.names else array


@kernel
def turn_key(table: Table, stream: int) -> int:
    """A random key for this turn of this deal. A replay that reaches the turn gets the same."""
    return mix(mix(table.seed, stream), table.passes + table.num_plays + 32 * table.phase)


@kernel
def _draw_moves(
    tables: Tables, rows: Ints, probabilities: Floats, sharpness: int
) -> tuple[Ints, Ints]:
    """A choice at each of `rows`, and its action id."""
    chosen, moves = np.empty_like(rows), np.empty_like(rows)
    for index in range(len(rows)):
        table = tables[rows[index]]
        lot = uniform(turn_key(table, _MOVE_STREAM))
        chosen[index] = draw_choice(probabilities, index, sharpness, lot)
        moves[index] = nth(legal_actions(table), chosen[index])
    return chosen, moves
