"""What the trainer asks of a way to estimate advantages."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import torch

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.trainable.inputs import Inputs
from euchre_agents.ppo.losses import LEAST_PROBABILITY, PHASES, Metrics, Targets
from euchre_agents.ppo.schedules import Schedule
from euchre_agents.selfplay.rollout import Rollout, Style
from euchre_agents.settings.config import Config
from euchre_agents.support.attributes import KeepsAttributes
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.threads import Workers
from euchre_env.engine.bits import first
from euchre_env.engine.cards import CALL_ALONE, NONE, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Floats, Ints, Tables
from euchre_env.errors import EuchreError

_BY_CHOICE = 5 * MAX_CHOICES  # rows of the fields of `Targets` that have one for each choice
_ROWS = _BY_CHOICE + 1 + len(PHASES)


class Minibatch(NamedTuple):
    """The decisions for one step of the policy's optimiser."""

    rollout: Rollout
    rows: Ints
    inputs: Inputs
    packed_targets: torch.Tensor

    @classmethod
    def of(
        cls, rollout: Rollout, rows: Ints, advantages: Floats, counts: Floats | None = None
    ) -> Self:
        """`rows` of `rollout`, with a row of `advantages` for each, as `Targets` describes them.

        `counts` says how many decisions each row stands for, if not one.
        """
        counts = np.ones(len(rows), np.float32) if counts is None else counts
        gains = np.ascontiguousarray(advantages, np.float32)
        if gains.shape != (len(rows), MAX_CHOICES) or counts.shape != rows.shape:
            raise EuchreError(f"Give {MAX_CHOICES} advantages for each row, and at most one count.")
        rows = np.arange(len(rollout))[rows]  # which checks that they exist
        shares = np.asarray(counts / counts.sum(), np.float32)
        packed = _targets(rollout.positions, rollout.probabilities, rows, gains, shares)
        return cls(rollout, rows, rollout.inputs(rows), torch.from_numpy(packed))

    def targets(self) -> Targets:
        """On the run's device, to which they travel in one piece."""
        packed = self.packed_targets.to(self.inputs.context.ranks.device)
        by_choice = packed[:_BY_CHOICE].unflatten(0, (-1, MAX_CHOICES))
        return Targets._make([*by_choice, packed[_BY_CHOICE], packed[_BY_CHOICE + 1 :]])


@kernel
def _targets(
    positions: Tables, probabilities: Floats, rows: Ints, advantages: Floats, shares: Floats
) -> Floats:
    packed = np.zeros((_ROWS, len(rows)), np.float32)
    fields = packed[:_BY_CHOICE].reshape(5, MAX_CHOICES, len(rows))
    old, gains, is_legal, is_bid, is_alone = fields[0], fields[1], fields[2], fields[3], fields[4]
    for index, row in enumerate(rows):
        legal = legal_actions(positions[row])
        for choice in range(MAX_CHOICES):
            at, action = (choice, index), first(legal) if legal else NONE
            legal &= legal - 1
            old[at] = max(probabilities[row, choice], LEAST_PROBABILITY)
            gains[at] = advantages[index, choice]
            is_legal[at], is_bid[at] = action != NONE, action >= PASS
            is_alone[at] = action >= CALL_ALONE
        packed[_BY_CHOICE, index] = shares[index]
        packed[_BY_CHOICE + 1 + positions[row].phase, index] = shares[index]
    return packed


class Estimator(KeepsAttributes, ABC):
    """Turns a rollout into minibatches. A checkpoint keeps its attributes, as an algorithm's."""

    plain_adam = False  # whether the policy must do without Muon and weight decay

    def __init__(self, config: Config, ranks: Ranks) -> None:
        self.ppo = config.ppo
        self.figures: list[Metrics] = []  # add to these, and the curves show their means

    @staticmethod
    def style(config: Config) -> Style:
        """How it wants the hands played."""
        return Style()

    @abstractmethod
    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        """Every epoch's minibatches. The policy takes a step on each before the next is asked for.

        Every rank must yield the same number of them.
        """
