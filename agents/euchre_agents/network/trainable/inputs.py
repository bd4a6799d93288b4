"""Positions as tensors, in whichever form a network reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from euchre_agents.network.code import MAX_CHOICES, TRAITS_A_MOVE, Codes, choice_actions
from euchre_agents.network.inputs import Encoder
from euchre_agents.network.layers import softmax
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.threads import Workers
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, NUM_ACTIONS, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.observation import (
    OBSERVATION_LAYOUT,
    OBSERVATION_SIZE,
    observe_views,
    write_observation,
)
from euchre_env.engine.suits import relative_tables
from euchre_env.engine.table import MAX_PASSES, MAX_PLAYS, Floats, Ints, Tables, is_alone, place_of

HISTORY_LENGTH = MAX_PASSES + 1 + MAX_PLAYS  # the bids, a discard and the cards
# Up to here an observation's numbers are whole fifths, from 0 to 1. Those after it are any size.
FIFTHS = OBSERVATION_LAYOUT["score"].start


@dataclass(frozen=True)
class Context:
    """What all of a run's networks share: their suits, their device and precision, and threads."""

    suits: str = "relative"
    ranks: Ranks = field(default_factory=lambda: Ranks(torch.device("cpu")))
    workers: Workers = field(default_factory=Workers)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.ranks.device)

    def in_suits(self, tables: Tables) -> Tables:
        return relative_tables(tables) if self.suits == "relative" else tables

    def __deepcopy__(self, memo: object) -> Context:
        return self  # a copy of a network belongs to the same run


class Features(NamedTuple):
    """What an encoder says of `n` positions, which have `m` legal moves in all. All are int64."""

    inputs: Tensor  # the numbers of every position's active inputs, end to end
    offsets: Tensor  # [n]: where each position's begin, as `nn.EmbeddingBag` takes them
    rows: Tensor  # [m]: the position of each move
    actions: Tensor  # [m]: its action id
    roles: Tensor  # [m]: its id, but with a card named by its standing, as "the best trump"
    traits: Tensor  # [m, 6]: the numbers of the traits that describe it; [m, 0] for `plain`


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the movers know at some decisions. Each form is worked out when it is first read."""

    views: Tables
    context: Context
    known_codes: dict[str, Codes] = field(default_factory=dict)  # by the name of their encoder

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, rows: Any) -> Inputs:
        return Inputs(self.views.take(row_numbers(rows, len(self))), self.context)

    @cached_property
    def observations(self) -> Tensor:
        views = self.context.in_suits(self.views)
        if self.context.ranks.device.type == "cpu":
            return torch.from_numpy(observe_views(views)[0])
        return expanded(self.context.tensor(compact_observations(views)))

    @cached_property
    def history(self) -> Tensor:
        return self.context.tensor(histories(self.context.in_suits(self.views)))

    @cached_property
    def masks(self) -> Tensor:
        masks = np.zeros((len(self), NUM_ACTIONS + 1), np.bool_)
        np.put_along_axis(masks, self.choice_actions, True, axis=1)
        return self.context.tensor(masks[:, :NUM_ACTIONS].copy())

    @cached_property
    def choice_actions(self) -> Ints:
        """The id, in the network's suits, of each choice. Padding is NONE."""
        return choice_actions(self.views, self.context.suits == "relative")

    def codes(self, encoder: Encoder) -> Codes:
        if encoder.name not in self.known_codes:
            self.known_codes[encoder.name] = encoder.encode(self.views)
        return self.known_codes[encoder.name]

    def features(self, encoder: Encoder) -> Features:
        traits = TRAITS_A_MOVE if encoder.num_traits else 0
        arrays = flat_features(self.codes(encoder), self.choice_actions, traits)
        return Features._make(map(self.context.tensor, arrays))

    def by_choice(self, by_action: Tensor) -> Tensor:
        """From a column for each action id to one for each choice, padded with zeros."""
        return torch.nn.functional.pad(by_action, (0, 1)).gather(1, self._columns)

    def by_action(self, by_choice: Tensor) -> Tensor:
        """The reverse, with zeros for the illegal moves."""
        padded = by_choice.new_zeros(len(self), NUM_ACTIONS + 1)
        return padded.scatter(1, self._columns, by_choice)[:, :NUM_ACTIONS]

    @cached_property
    def _columns(self) -> Tensor:
        return self.context.tensor(
            np.where(self.choice_actions < 0, NUM_ACTIONS, self.choice_actions)
        )


def expanded(compact: Tensor) -> Tensor:
    """The observations that `compact_observations` stands for."""
    rest = compact[:, FIFTHS:].contiguous().view(torch.float32)
    return torch.cat([compact[:, :FIFTHS] / 5, rest], dim=1)


def row_numbers(rows: Any, length: int) -> Ints:
    """The rows that a slice, a mask or some numbers pick, as a tensor, an array or a list."""
    picked = rows.cpu().numpy() if isinstance(rows, Tensor) else rows
    return np.ravel(np.arange(length)[picked])


@kernel
def compact_observations(views: Tables) -> NDArray[np.uint8]:
    """In under a third of the bytes, for a GPU: the fifths as counts, and the rest as they are."""
    out = np.empty((len(views), FIFTHS + 4 * (OBSERVATION_SIZE - FIFTHS)), np.uint8)
    observation = np.empty((1, OBSERVATION_SIZE), np.float32)
    for row in range(len(views)):
        write_observation(views[row], int(views[row].viewer), observation, 0)
        for column in range(FIFTHS):
            out[row, column] = 5 * observation[0, column] + 0.5
        for at, byte in enumerate(observation[0, FIFTHS:].view(np.uint8)):
            out[row, FIFTHS + at] = byte
    return out


@kernel
def histories(views: Tables) -> Ints:
    """Each view's moves in order, as (seat counted from the viewer, action id), then NONE."""
    moves = np.full((len(views), HISTORY_LENGTH, 2), NONE, np.int64)
    for row in range(len(views)):
        view, size = views[row], int(views[row].passes)
        seats, actions = moves[row, :, 0], moves[row, :, 1]
        for turn in range(size):
            seats[turn], actions[turn] = place_of(view, view.dealer + 1 + turn, view.viewer), PASS
        if view.maker != NONE:
            seats[size] = place_of(view, view.maker, view.viewer)
            actions[size] = (CALL_ALONE if is_alone(view) else CALL) + view.trump
            size += 1
        if view.discard != NONE:  # only the dealer's view has it
            seats[size], actions[size] = 0, view.discard
            size += 1
        for at in range(view.num_plays):
            seats[size + at] = place_of(view, view.players[at], view.viewer)
            actions[size + at] = view.plays[at]
    return moves


@kernel
def flat_features(
    codes: Codes, actions: Ints, traits_a_move: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    """The fields of `Features`. `actions` has the id of each choice of each code."""
    num_inputs = num_moves = 0
    for row in range(len(codes)):
        num_inputs += codes[row].size
        num_moves += codes[row].choices
    inputs, offsets = np.empty(num_inputs, np.int64), np.empty(len(codes), np.int64)
    moves, traits = np.empty((3, num_moves), np.int64), np.empty((num_moves, traits_a_move), "i8")
    start = move = 0
    for row in range(len(codes)):
        code, offsets[row] = codes[row], start
        for at in range(code.size):
            inputs[start + at] = code.inputs[at]
        start += code.size
        for choice in range(code.choices):
            moves[0, move], moves[1, move] = row, actions[row, choice]
            moves[2, move] = code.outputs[choice]
            for at in range(traits_a_move):
                traits[move, at] = code.traits[choice, at]
            move += 1
    return inputs, offsets, moves[0], moves[1], moves[2], traits


@kernel
def softmax_of_choices(logits: Floats, actions: Ints) -> Floats:
    """The softmax over each row's `actions`, whose padding is NONE and gets zeros."""
    out = np.empty(actions.shape, np.float32)
    for row in range(len(actions)):
        choices = 0
        for choice in range(MAX_CHOICES):
            is_choice = actions[row, choice] != NONE
            out[row, choice] = logits[row, actions[row, choice]] if is_choice else 0
            choices += is_choice
        softmax(out, row, choices)
    return out
