"""What the trainer asks of a way to estimate advantages."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import Features
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.losses import Figures, Targets
from euchre_agents.ppo.machine import Workers, take
from euchre_agents.ppo.optimizer import Trainee
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import Rollout, Style
from euchre_agents.ppo.schedules import Schedule
from euchre_env.engine.bits import first
from euchre_env.engine.cards import CALL_ALONE, NONE, PASS
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.errors import EuchreError

_LEAST_PROBABILITY = 1e-12  # the loss divides by it


class Minibatch(NamedTuple):
    """The decisions for one step of the policy's optimiser."""

    features: Features
    phases: NDArray[np.int8]
    targets: Targets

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
        phases = rollout.phases[rows]  # which also checks that the rows exist
        by_choice = torch.from_numpy(
            _by_choice(rollout.positions, rollout.probabilities, rows, gains)
        )
        shares = torch.from_numpy(np.asarray(counts / counts.sum(), np.float32))
        return cls(take(rollout.codes, rows), phases, Targets._make([*by_choice, shares]))


@kernel
def _by_choice(positions: Tables, probabilities: Floats, rows: Ints, advantages: Floats) -> Floats:
    """The first five fields of `Targets`."""
    fields = np.zeros((5, MAX_CHOICES, len(rows)), np.float32)
    old, gains, is_legal, is_bid, is_alone = fields[0], fields[1], fields[2], fields[3], fields[4]
    for index, row in enumerate(rows):
        legal = legal_actions(positions[row])
        for choice in range(MAX_CHOICES):
            at, action = (choice, index), first(legal) if legal else NONE
            legal &= legal - 1
            old[at] = max(probabilities[row, choice], _LEAST_PROBABILITY)
            gains[at] = advantages[index, choice]
            is_legal[at], is_bid[at] = action != NONE, action >= PASS
            is_alone[at] = action >= CALL_ALONE
    return fields


class Estimator(ABC):
    """Turns a rollout into minibatches. It is made once, after the policy's first weights."""

    critic: Trainee | None = None  # if it trains one, checkpoints keep it
    plain_adam = False  # whether the policy must do without Muon and weight decay

    def __init__(self, config: Config, ranks: Ranks) -> None:
        self.ppo = config.ppo
        self.figures: list[Figures] = []  # add to these, and the curves show their means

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
