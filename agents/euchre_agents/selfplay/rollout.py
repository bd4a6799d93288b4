"""Playing one hand at every table, and keeping the learners' decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.playout import Shortcuts, play_on
from euchre_agents.bots.base import Bot
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.user import UserBot
from euchre_agents.network.code import MAX_CHOICES, draw_choice
from euchre_agents.network.policy import AnyPolicy, Encoded
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.user_module import at_most_threads
from euchre_agents.selfplay.rewards import Payoff
from euchre_env.engine.batch import mover_views, take
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.stepping import bot_seeds
from euchre_env.engine.table import Floats, Ints, Table, Tables

Result = TypeVar("Result")
# Decisions made at once: their tables' numbers, positions, codes, probabilities and choices.
_Step: TypeAlias = tuple[Ints, Tables, Encoded, Floats, Ints]

# Tables that one thread plays together. With fewer, calls from Python take too much of the time;
# with more, the replays no longer fit in the processor's cache.
_LEAST_TABLES, _MOST_TABLES = 128, 2048
_MOVE_STREAM = 3  # of a table's seed


@dataclass
class Rollout:
    """The learners' unforced moves, hand after hand, each hand's in the order played.

    A *choice* is a legal move, numbered from 0 in the order of the moves' ids.
    """

    positions: Tables  # the whole table, hidden cards included
    codes: Encoded  # of `episodes.encoder`, if there is one
    probabilities: Floats  # of each choice, under the policy that played
    chosen: Ints
    sides: Floats  # +1 where team 0 moved, -1 where team 1 did
    rewards: Floats  # of the whole hand, to team 0
    is_last: NDArray[np.bool_]  # of its hand
    numbers: Ints  # of the table
    episodes: Episodes

    def __len__(self) -> int:
        return len(self.chosen)

    def __getitem__(self, rows: slice) -> Self:
        columns = {name: each[rows] for name, each in vars(self).items() if name != "episodes"}
        return replace(self, **columns)

    def split(self, parts: int) -> list[Self]:
        """`parts` runs of whole hands. The hands are independent, so no shuffle is needed."""
        return [self[rows] for rows in self.runs_of_hands(parts)]

    def runs_of_hands(self, parts: int) -> list[slice]:
        ends = np.concatenate([[0], np.flatnonzero(self.is_last) + 1])
        cuts = ends[np.linspace(0, len(ends) - 1, parts + 1).astype(int)]
        return [slice(*cut) for cut in pairwise(cuts)]

    def map(self, job: Callable[[Rollout], Result]) -> list[Result]:
        """`job` of each of a few runs of whole hands, which may play `episodes` on."""

        def do(tables: slice) -> Result:
            return job(self[slice(*np.searchsorted(self.numbers, [tables.start, tables.stop]))])

        return self.episodes.map(do)

    def inputs(self, rows: Ints) -> Inputs:
        """What a network takes for `rows`."""
        encoder = self.episodes.encoder
        codes = {encoder: take(self.codes, rows)} if encoder else {}
        return Inputs(mover_views(self.positions, rows), self.episodes.context, codes)


class Style(NamedTuple):
    """How the hands of a rollout are played."""

    sharpness: int = 1  # moves are drawn by the recorded probabilities to this power
    shortcuts: Shortcuts = Shortcuts.SETTLED


class Sampler(NamedTuple):
    """A policy at the table, which plays by the table's own random numbers. See `Player`."""

    policy: AnyPolicy
    temperature: float = 1.0
    epsilon: float = 0.0
    frozen: bool = False


class Seating(NamedTuple):
    """Who sits where. Each array has a row for each table and a column for each seat."""

    players: Sequence[Bot | Sampler]
    holders: Ints  # an index into `players`
    drawn: Ints  # that player's number in its mixture, or 0
    members: Ints  # that player's number in the pool, or NONE


@dataclass
class Episodes:
    """One hand at each table: its deal, its players and its payoff."""

    starts: Tables
    seating: Seating
    payoff: Payoff
    context: Context
    style: Style = field(default_factory=Style)
    moves_made: list[int] = field(default_factory=list)  # in each piece of work, replays included

    def __post_init__(self) -> None:
        # How each hand ended, and team 0's net points and reward, once they have been played.
        self.ends = take(self.starts, np.arange(len(self.starts)))
        self.nets = np.empty(len(self.starts), np.int64)
        self.results = np.empty(len(self.starts), np.float32)
        samplers = [each for each in self.seating.players if isinstance(each, Sampler)]
        encoders = [each.policy.encoder for each in samplers if not each.frozen]
        # With one learner, the codes that it played by are kept for it to learn from.
        self.encoder = encoders[0].name if len(encoders) == 1 and encoders[0] else None
        # A user's function or bot may not be safe on threads, and a GPU wants all tables at once.
        self._on_threads = all(each.policy.suits_threads for each in samplers) and not any(
            isinstance(each, UserBot | ObservationBot) for each in self.seating.players
        )

    def play(self) -> Rollout:
        everyone = np.arange(len(self.starts))

        def play_some(some: slice) -> list[_Step]:
            numbers, ends, steps = everyone[some], self.ends[some], list[_Step]()
            choose = self._chooser(ends, numbers, steps)
            self.nets[some] = play_on(ends, choose, self.style.shortcuts)
            self.results[some] = self.payoff(numbers, ends, self.nets[some])
            self.moves_made.append(_moves_made(ends))
            return steps

        return self._hand_by_hand(self.map(play_some))

    def replay(self, numbers: Ints, positions: Tables, moves: Ints) -> Floats:
        """Team 0's reward if each of `moves` is made in its position. Uses the positions up."""
        shortcuts, before = self.style.shortcuts, _moves_made(positions)
        if shortcuts == Shortcuts.SETTLED:  # nothing but the points is wanted of a replay
            shortcuts = Shortcuts.CERTAIN
        nets = play_on(positions, self._chooser(positions, numbers), shortcuts, moves)
        self.moves_made.append(_moves_made(positions) - before)
        return self.payoff(numbers, positions, nets)

    def map(self, job: Callable[[slice], Result]) -> list[Result]:
        size, workers = len(self.starts), self.context.workers
        if not self._on_threads:
            return [job(slice(0, size))]
        with at_most_threads(1):  # the tables are shared out, so torch need not share its work
            return workers.map(job, workers.shares(size, _LEAST_TABLES, _MOST_TABLES))

    def _chooser(
        self, tables: Tables, numbers: Ints, steps: list[_Step] | None = None
    ) -> Callable[[Ints, Tables], Ints]:
        """Chooses for every seat at `tables`, and notes the learners' decisions in `steps`."""
        players = self.seating.players

        def one(player: Bot | Sampler, rows: Ints, views: Tables) -> Ints:
            if not isinstance(player, Sampler):
                if not isinstance(player, UserBot):
                    views["seed"] = bot_seeds(take(tables, rows), False)
                return player.act_unchecked(views)
            codes = player.policy.encode(views)
            probabilities = player.policy.probabilities(codes)
            if player.temperature != 1 or player.epsilon:
                _temper(views, probabilities, float(player.temperature), float(player.epsilon))
            sharpness = 1 if player.frozen else self.style.sharpness
            chosen, moves = _draw_moves(tables, rows, probabilities, sharpness)
            if steps is not None and not player.frozen:
                kept = codes if self.encoder else chosen  # any column serves where none is wanted
                steps.append((numbers[rows], take(tables, rows), kept, probabilities, chosen))
            return moves

        def everyone(rows: Ints, views: Tables) -> Ints:
            if len(players) == 1:
                return one(players[0], rows, views)
            holders = self.seating.holders[numbers[rows], views["viewer"]]
            moves = np.empty_like(rows)
            for index, player in enumerate(players):
                if len(theirs := np.flatnonzero(holders == index)):
                    moves[theirs] = one(player, rows[theirs], take(views, theirs))
            return moves

        return everyone

    def _hand_by_hand(self, parts: list[list[_Step]]) -> Rollout:
        """Sort decisions, which were made at many tables at once, into a run for each table."""
        nothing = np.empty(0, np.int64)
        steps = [step for part in parts for step in part] or [
            (nothing, self.starts[:0], nothing, np.empty((0, MAX_CHOICES), np.float32), nothing)
        ]
        lengths = np.bincount(np.concatenate([step[0] for step in steps]))
        numbers, next_rows = np.repeat(np.arange(len(lengths)), lengths), lengths.cumsum() - lengths
        columns: list[Any] = [np.empty((len(numbers), *x.shape[1:]), x.dtype) for x in steps[0][1:]]
        columns += [np.empty(len(numbers), np.float32)]

        def file(part: list[_Step]) -> None:
            for step in part:
                _file(step, next_rows, *columns)

        self.context.workers.map(file, parts)
        columns += [self.results[numbers], np.diff(numbers, append=NONE) != 0, numbers, self]
        return Rollout(*columns)


@kernel
def _file(
    step: _Step,
    next_rows: Ints,
    positions: Tables,
    codes: Encoded,
    probabilities: Floats,
    chosen: Ints,
    sides: Floats,
) -> None:
    """Put each decision of `step` in the next free row of its table's run."""
    for index, number in enumerate(step[0]):
        row, table = next_rows[number], step[1][index]
        next_rows[number] += 1
        positions[row], codes[row], chosen[row] = table, step[2][index], step[4][index]
        for choice in range(MAX_CHOICES):
            probabilities[row, choice] = step[3][index, choice]
        sides[row] = 1 - 2 * (table.to_act & 1)


@kernel
def turn_key(table: Table, stream: int) -> int:
    """A random key for this turn of this deal. A replay that reaches the turn gets the same."""
    return mix(mix(table.seed, stream), table.passes + table.num_plays + 32 * table.phase)


@kernel
def _temper(views: Tables, probabilities: Floats, temperature: float, epsilon: float) -> None:
    """Turn a policy's probabilities into those that a `Player` draws by."""
    for row in range(len(views)):
        choices, shares = count(legal_actions(views[row])), probabilities[row]
        best, total = 0, 0.0
        for choice in range(choices):
            best = choice if shares[choice] > shares[best] else best
        top = shares[best]
        for choice in range(choices):
            is_best = 1.0 if choice == best else 0.0
            shares[choice] = (shares[choice] / top) ** (1 / temperature) if temperature else is_best
            total += shares[choice]
        for choice in range(choices):
            shares[choice] = (1 - epsilon) * shares[choice] / total + epsilon / choices


@kernel
def _draw_moves(
    tables: Tables, rows: Ints, probabilities: Floats, sharpness: int
) -> tuple[Ints, Ints]:
    """A choice at each of `rows`, and its action id."""
    chosen, moves = np.empty_like(rows), np.empty_like(rows)
    weights = np.ones((len(rows), MAX_CHOICES), np.float32)
    for _ in range(sharpness):
        for index in range(len(rows)):
            for choice in range(MAX_CHOICES):
                weights[index, choice] *= probabilities[index, choice]
    for index in range(len(rows)):
        table = tables[rows[index]]
        draw = uniform(turn_key(table, _MOVE_STREAM))
        chosen[index] = draw_choice(weights, index, MAX_CHOICES, draw)
        moves[index] = nth(legal_actions(table), chosen[index])
    return chosen, moves


@kernel
def _moves_made(tables: Tables) -> int:
    """So far in these hands, forced ones included."""
    moves = 0
    for row in range(len(tables)):
        table = tables[row]
        moves += table.passes + table.num_plays + (table.maker != NONE) + (table.discard != NONE)
    return moves
