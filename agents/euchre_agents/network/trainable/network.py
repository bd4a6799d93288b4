"""What `run.make_network()` returns, be it the built-in network or a user's module."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn

from euchre_agents.network.policy import AnyPolicy, Design
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.support.tensor_file import Arrays


class Network(nn.Module, ABC):
    """`network(batch.inputs)` gives a number for each of the 33 actions, in the run's suits."""

    design: Design
    context: Context
    who: str  # its name in a message

    def forward(self, inputs: Inputs) -> Tensor:
        if not isinstance(inputs, Inputs):
            raise TypeError(f"A network takes batch.inputs, not a {type(inputs).__name__}.")
        return self.outputs(inputs)[0]

    @abstractmethod
    def outputs(self, inputs: Inputs) -> tuple[Tensor, Any]:
        """Those numbers, and whatever else a user's module returns beside them, or None."""

    def by_choice(self, inputs: Inputs) -> Tensor:
        """Only the legal moves' numbers, in the order of their ids, padded with zeros."""
        return inputs.by_choice(self(inputs))

    @abstractmethod
    def policy(self) -> AnyPolicy:
        """This network as a policy for the run's threads, good until its weights next change."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """A copy of the weights, as a weights file holds them."""

    @abstractmethod
    def load_arrays(self, arrays: Arrays) -> None: ...
