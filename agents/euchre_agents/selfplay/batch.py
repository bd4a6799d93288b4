"""Decisions as tensors, for a learner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from euchre_agents.network.policy import Encoded
from euchre_agents.network.trainable.inputs import Context, Inputs, row_numbers
from euchre_agents.selfplay.rollout import Rollout
from euchre_env.engine.batch import mover_views, take
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.observation import observe_states
from euchre_env.engine.table import NUM_SEATS, Floats, Ints, Tables
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count


@dataclass(frozen=True, eq=False)
class Decisions:
    """The arrays behind a batch, with a row for each decision. Its parts share them."""

    positions: Tables  # the whole table, hidden cards included
    probabilities: Floats  # of each choice, as it was drawn
    chosen: Ints
    rewards: Floats
    hands: Ints
    players: Ints
    is_last: NDArray[np.bool_]
    next_rows: Ints  # NONE where the seat's next decision is not among these


def _tensor_of(column: str) -> Any:
    """A field of a batch that is just its rows of one of the arrays of `Decisions`."""
    return cached_property(lambda batch: batch.context.tensor(batch.column(column)))


@dataclass(frozen=True, eq=False)
class Batch:
    """Unforced decisions. Each field is a tensor on the run's device, made when it is first read.

    Action ids and suits are the network's throughout.
    """

    decisions: Decisions
    rows: Ints  # of `decisions`
    hand_results: Floats
    context: Context
    encoder: str | None = None  # if the player's own codes were kept, their encoder
    codes: Encoded | None = None

    rewards = _tensor_of("rewards")  # the whole hand's, to the mover's team
    hands = _tensor_of("hands")  # the number of each row's hand, which is its place in `results`
    players = _tensor_of("players")  # which player of a `Mixture` moved; without one, 0
    is_last = _tensor_of("is_last")  # whether this was the seat's last decision in its hand

    @classmethod
    def of(cls, rollout: Rollout) -> Batch:
        episodes, seats = rollout.episodes, rollout.positions["to_act"].astype(np.int64)
        next_rows = _next_rows(rollout.numbers, seats)
        decisions = Decisions(
            rollout.positions,
            rollout.probabilities,
            rollout.chosen,
            rollout.sides * rollout.rewards,
            rollout.numbers,
            episodes.seating.drawn[rollout.numbers, seats],
            next_rows == NONE,
            next_rows,
        )
        codes, rows = rollout.codes if episodes.encoder else None, np.arange(len(rollout))
        return cls(decisions, rows, episodes.results, episodes.context, episodes.encoder, codes)

    @classmethod
    def join(cls, batches: Sequence[Batch]) -> Batch:
        """One batch of them all, with its hands numbered on. `a + b` joins two."""
        parts, rows, hands = [], 0, 0
        for batch in batches:
            part = {each.name: batch.column(each.name) for each in fields(Decisions)}
            own = batch._own_next_rows
            part["next_rows"] = np.where(own < 0, own, own + rows)
            part["hands"] += hands
            parts.append(part)
            rows, hands = rows + len(batch), hands + len(batch.hand_results)
        columns = {
            name: np.concatenate([part[name] for part in parts], dtype=column.dtype)
            for name, column in parts[0].items()
        }
        results = np.concatenate([batch.hand_results for batch in batches])
        return cls(Decisions(**columns), np.arange(rows), results, batches[0].context)

    def __add__(self, other: Batch) -> Batch:
        return Batch.join([self, other])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any) -> Batch:
        """The rows that a slice, a mask or some numbers pick. `results` stays whole."""
        return replace(self, rows=self.rows[row_numbers(rows, len(self))])

    def split(self, parts: int) -> list[Batch]:
        """Minibatches of neighbouring rows. Hands are independent, so no shuffle is needed."""
        shares = np.array_split(self.rows, checked_count("parts", parts))
        return [replace(self, rows=rows) for rows in shares]

    @cached_property
    def inputs(self) -> Inputs:
        """What a network is called with. It holds no hidden card."""
        known = {}
        if self.encoder and self.codes is not None:
            known[self.encoder] = take(self.codes, self.rows)
        return Inputs(mover_views(self.decisions.positions, self.rows), self.context, known)

    @property
    def masks(self) -> Tensor:
        return self.inputs.masks

    @property
    def observations(self) -> Tensor:
        return self.inputs.observations

    @cached_property
    def states(self) -> Tensor:
        """The observations, followed by the hidden cards."""
        positions = self.context.in_suits(self.column("positions"))
        return self.context.tensor(observe_states(positions, positions["to_act"].astype(np.int64)))

    @cached_property
    def actions(self) -> Tensor:
        return self.context.tensor(self._of_chosen(self.inputs.choice_actions))

    @cached_property
    def log_probs(self) -> Tensor:
        """Of the move made, under the player that made it."""
        return self.context.tensor(np.log(self._of_chosen(self.column("probabilities"))))

    @cached_property
    def probabilities(self) -> Tensor:
        """That player's chance of each of the 33 moves."""
        return self.inputs.by_action(self.context.tensor(self.column("probabilities")))

    @cached_property
    def seats(self) -> Tensor:
        return self.context.tensor(self.decisions.positions["to_act"][self.rows].astype(np.int64))

    @cached_property
    def results(self) -> Tensor:
        """Team 0's reward in each hand. A mean over rows would favour the hands with most rows."""
        return self.context.tensor(self.hand_results)

    @cached_property
    def next_rows(self) -> Tensor:
        """The row of the seat's next decision in the hand, or -1 if this batch has none."""
        return self.context.tensor(self._own_next_rows)

    @cached_property
    def next(self) -> Batch:
        """Each seat's next decision, even if it is not among these rows. A last row is its own."""
        next_rows, is_last = self.column("next_rows"), self.column("is_last")
        if (next_rows[~is_last] == NONE).any():
            raise EuchreError(
                "The next decisions were not kept with these rows. Make the Buffer with "
                "keep_next=True, and join only whole batches."
            )
        return replace(self, rows=np.where(is_last, self.rows, next_rows))

    def column(self, name: str) -> NDArray[Any]:
        """This batch's rows of one of the arrays of `Decisions`."""
        return np.asarray(getattr(self.decisions, name).take(self.rows, axis=0))

    @property
    def _own_next_rows(self) -> Ints:
        places = np.full(len(self.decisions.chosen) + 1, NONE)  # the extra one answers for NONE
        places[self.rows] = np.arange(len(self))
        return places.take(self.column("next_rows"))

    def _of_chosen(self, by_choice: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(by_choice[np.arange(len(self)), self.column("chosen")])


@kernel
def _next_rows(hands: Ints, seats: Ints) -> Ints:
    next_rows, latest = np.full(len(hands), NONE), np.full(NUM_SEATS, NONE)
    for row in range(len(hands)):
        before = latest[seats[row]]
        if before != NONE and hands[before] == hands[row]:
            next_rows[before] = row
        latest[seats[row]] = row
    return next_rows
