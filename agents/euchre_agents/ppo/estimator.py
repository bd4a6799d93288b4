"""What the trainer asks of a way to estimate advantages."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from euchre_agents.network.choices import choice_actions
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import Features
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.losses import Figures, Targets
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.optimizer import Trainee
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import Rollout
from euchre_agents.ppo.schedules import Schedule
from euchre_env.engine.cards import CALL_ALONE, NONE, PASS
from euchre_env.engine.table import Ints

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
        actions = choice_actions(rollout.positions.take(rows)).T
        counts = np.ones(len(rows), np.float32) if counts is None else counts
        columns = (
            np.maximum(rollout.probabilities.take(rows, 0), _LEAST_PROBABILITY).T,
            advantages.T,
            actions != NONE,
            actions >= PASS,
            actions >= CALL_ALONE,
            counts / counts.sum(),
        )
        tensors = (torch.from_numpy(np.ascontiguousarray(each, np.float32)) for each in columns)
        return cls(rollout.codes.take(rows), rollout.phases[rows], Targets(*tensors))


class Estimator(ABC):
    """Turns a rollout into minibatches. It is made once, after the policy's first weights."""

    critic: Trainee | None = None  # if it trains one, checkpoints keep it
    plain_adam = False  # whether the policy must do without Muon and weight decay

    def __init__(self, config: Config, ranks: Ranks) -> None:
        self.ppo = config.ppo
        self.figures: list[Figures] = []  # add to these, and the curves show their means

    @staticmethod
    def sharpness(config: Config) -> int:
        """The power of the policy's probabilities by which moves are drawn."""
        return 1

    @abstractmethod
    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        """Every epoch's minibatches. The policy takes a step on each before the next is asked for.

        Every rank must yield the same number of them.
        """
