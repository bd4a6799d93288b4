"""Playing one hand at every table, and keeping the learner's decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.playout import Shortcuts, play_on
from euchre_agents.bots.base import Bot
from euchre_agents.network.choices import draw_choice
from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import AnyPolicy, Features
from euchre_agents.ppo.machine import Workers, take
from euchre_agents.ppo.rewards import Payoff
from euchre_agents.ppo.seating import LEARNER
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Table, Tables

Result = TypeVar("Result")
# Decisions made at once: their tables' numbers, positions, features, probabilities and choices.
_Step: TypeAlias = tuple[Ints, Tables, Features, Floats, Ints]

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
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = {
            name: np.concatenate([getattr(part, name) for part in parts], dtype=column.dtype)
            for name, column in parts[0]._columns().items()
        }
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


class Style(NamedTuple):
    """How the hands of a rollout are played."""

    sharpness: int = 1  # moves are drawn by the policy's probabilities to this power
    shortcuts: Shortcuts = Shortcuts.SETTLED


@dataclass(frozen=True)
class Episodes:
    """One hand at each table: its deal, its players and its payoff."""

    starts: Tables
    seating: Ints  # [table, seat]: LEARNER, or an index into `members`
    policy: AnyPolicy
    members: Sequence[Bot]
    payoff: Payoff
    style: Style = field(default_factory=Style)
    on_threads: bool = True  # False if a user's code plays, whose moves may depend on the order

    def play(self, workers: Workers) -> tuple[Rollout, Tables, Ints, Floats]:
        """The learner's decisions, and for each table its end, net points and reward."""
        everyone = np.arange(len(self.starts))
        ends = take(self.starts, everyone)
        nets, rewards = np.empty(len(ends), np.int64), np.empty(len(ends), np.float32)

        def play_some(some: slice) -> list[_Step]:
            numbers, steps = everyone[some], list[_Step]()
            choose = self._chooser(ends[some], numbers, steps)
            nets[some] = play_on(ends[some], choose, self.style.shortcuts)
            rewards[some] = self.payoff(numbers, ends[some], nets[some])
            return steps

        steps = self.map(play_some, workers)
        return self._hand_by_hand(steps, rewards, workers), ends, nets, rewards

    def replay(self, numbers: Ints, positions: Tables, moves: Ints) -> Floats:
        """Team 0's reward if each of `moves` is made in its position. Uses the positions up."""
        shortcuts = self.style.shortcuts
        if shortcuts == Shortcuts.SETTLED:  # nothing but the points is wanted of a replay
            shortcuts = Shortcuts.CERTAIN
        nets = play_on(positions, self._chooser(positions, numbers), shortcuts, moves)
        return self.payoff(numbers, positions, nets)

    def map(self, job: Callable[[slice], Result], workers: Workers) -> list[Result]:
        if not self.on_threads:
            return [job(slice(0, len(self.starts)))]
        return workers.map(job, workers.dwindling(len(self.starts), _LEAST_TABLES, _MOST_TABLES))

    def _chooser(
        self, tables: Tables, numbers: Ints, steps: list[_Step] | None = None
    ) -> Callable[[Ints, Tables], Ints]:
        """Chooses for every seat at `tables`, and notes the learner's decisions in `steps`."""

        def learner(rows: Ints, views: Tables) -> Ints:
            features = self.policy.encode(views)
            probabilities = self.policy.probabilities(features)
            chosen, moves = _draw_moves(tables, rows, probabilities, self.style.sharpness)
            if steps is not None:
                steps.append((numbers[rows], take(tables, rows), features, probabilities, chosen))
            return moves

        def everyone(rows: Ints, views: Tables) -> Ints:
            holders, moves = self.seating[numbers[rows], views["viewer"]], np.empty_like(rows)
            for index, member in enumerate(self.members):
                if len(theirs := np.flatnonzero(holders == index)):
                    moves[theirs] = member.act_unchecked(take(views, theirs))
            ours = np.flatnonzero(holders == LEARNER)
            moves[ours] = learner(rows[ours], take(views, ours))
            return moves

        return everyone if self.members else learner

    def _hand_by_hand(self, parts: list[list[_Step]], rewards: Floats, workers: Workers) -> Rollout:
        """Sort decisions, which were made at many tables at once, into a run for each table."""
        lengths = np.bincount(np.concatenate([step[0] for steps in parts for step in steps]))
        numbers, next_rows = np.repeat(np.arange(len(lengths)), lengths), lengths.cumsum() - lengths
        columns: list[Any] = [
            np.empty((len(numbers), *x.shape[1:]), x.dtype) for x in parts[0][0][1:]
        ]
        phases, sides = np.empty(len(numbers), np.int8), np.empty(len(numbers), np.float32)

        positions, features, probabilities, chosen = columns

        def file(steps: list[_Step]) -> None:
            for step in steps:
                _file(step, next_rows, positions, features, probabilities, chosen, phases, sides)

        workers.map(file, parts)
        is_last = np.diff(numbers, append=NONE) != 0
        decisions = features, probabilities, chosen, phases, sides, rewards[numbers], is_last
        return Rollout(*decisions, positions, numbers, self)


@kernel
def _file(
    step: _Step,
    next_rows: Ints,
    positions: Tables,
    features: Features,
    probabilities: Floats,
    chosen: Ints,
    phases: NDArray[np.int8],
    sides: Floats,
) -> None:
    """Put each decision of `step` in the next free row of its table's run."""
    for index, number in enumerate(step[0]):
        row, table = next_rows[number], step[1][index]
        next_rows[number] += 1
        positions[row], features[row], chosen[row] = table, step[2][index], step[4][index]
        for choice in range(MAX_CHOICES):
            probabilities[row, choice] = step[3][index, choice]
        phases[row], sides[row] = table.phase, 1 - 2 * (table.to_act & 1)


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
        legal, lot = legal_actions(table), uniform(turn_key(table, _MOVE_STREAM))
        chosen[index] = draw_choice(probabilities, index, count(legal), sharpness, lot)
        moves[index] = nth(legal, chosen[index])
    return chosen, moves
