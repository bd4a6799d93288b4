"""Who can sit at a training table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from torch import Tensor, nn

from euchre_agents.network.policy import AnyPolicy
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.network import Network
from euchre_agents.network.trainable.user_module import chances, evaluating
from euchre_agents.support.user_code import UserCodeError, defined_at
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.table import Floats, Tables
from euchre_env.errors import EuchreError


@dataclass(frozen=True)
class Player:
    """A network, or a function `(inputs, masks) -> logits`, and how its moves are drawn.

    At `temperature` 0 it makes the move with the highest logit. With chance `epsilon` it makes any
    legal move instead. A `frozen` player's decisions give no rows and cost no steps.
    """

    network: nn.Module | Callable[[Inputs, Tensor], Tensor]
    temperature: float = 1.0
    epsilon: float = 0.0
    frozen: bool = False

    def __post_init__(self) -> None:
        if not callable(self.network):
            raise EuchreError(
                f"{self.network!r:.80} cannot play. Give a network, a function of (inputs, masks) "
                "or a bot's name."
            )
        if not (0 <= self.temperature < math.inf and 0 <= self.epsilon <= 1):
            raise EuchreError("A Player's temperature is from 0 up, and its epsilon from 0 to 1.")

    def policy(self, context: Context) -> AnyPolicy:
        network = self.network
        return network.policy() if isinstance(network, Network) else _Callable(network, context)


@dataclass(frozen=True)
class Mixture:
    """Players of whom one is drawn for each hand, for each team or for each seat.

    They are equally likely unless they have `weights`. A row's `players` says which was drawn.
    """

    players: Sequence[Any]
    weights: Sequence[float] | None = None
    by: Literal["team", "seat"] = "team"

    def __post_init__(self) -> None:
        each = self._unscaled()
        if len(each) != len(self.players) or (each < 0).any() or not 0 < each.sum() < 1e99:
            raise EuchreError("A Mixture needs players, and a weight from 0 up for each of them.")
        if self.by not in ("team", "seat"):
            raise EuchreError(f"A Mixture is drawn by 'team' or 'seat', not {self.by!r:.80}.")

    @property
    def shares(self) -> list[float]:
        return [float(weight) for weight in self._unscaled() / self._unscaled().sum()]

    def _unscaled(self) -> Any:
        weights = [1] * len(self.players) if self.weights is None else self.weights
        return np.array([float(weight) for weight in weights])


class _Callable(AnyPolicy):
    """A function of the inputs and masks, or a module of the inputs that is not a `Network`."""

    suits_threads = False

    def __init__(self, function: Callable[..., Tensor], context: Context) -> None:
        self.function, self.context = function, context
        self.who = f"The player at {defined_at(function)}"

    def probabilities(self, codes: Tables) -> Floats:
        inputs, function = Inputs(codes, self.context), self.function
        is_module = isinstance(function, nn.Module)
        with evaluating(function if isinstance(function, nn.Module) else nn.Module()):
            logits = function(inputs) if is_module else function(inputs, inputs.masks)
        if not isinstance(logits, Tensor) or logits.shape != (len(codes), NUM_ACTIONS):
            shape = [len(codes), NUM_ACTIONS]
            raise UserCodeError(f"{self.who} must return a tensor of logits of shape {shape}.")
        return chances(logits, inputs, self.who)
