"""The torch module behind both the actor and the critic."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.code import Codes
from euchre_agents.network.inputs import NUM_DETAILED_INPUTS, NUM_INPUTS
from euchre_agents.network.traits import NUM_TRAITS
from euchre_agents.ppo.critic_inputs import NUM_CRITIC_INPUTS
from euchre_agents.ppo.machine import padded
from euchre_agents.ppo.sparse_layers import bagged_input, first_layer, input_gradient, trait_layer
from euchre_agents.tensor_file import Arrays
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS

__all__ = ["STATE_VALUE", "Network", "bagged_input", "input_gradient"]

STATE_VALUE = NUM_ACTIONS  # the critic's one extra output


class Network(nn.Module):
    """A multilayer perceptron with an output for each action. `network.policy` runs its weights."""

    tie: Tensor

    def __init__(
        self,
        sizes: Sequence[int],
        critic: bool = False,
        hidden_hands: bool = False,
        detailed: bool = False,
    ):
        super().__init__()
        seen = NUM_DETAILED_INPUTS if detailed else NUM_INPUTS
        inputs, outputs = NUM_CRITIC_INPUTS if hidden_hands else seen, NUM_ACTIONS + critic
        self.hidden_hands = hidden_hands
        self.input = nn.Parameter(0.05 * torch.randn(inputs, sizes[0]))
        self.traits = nn.Parameter(0.02 * torch.randn(NUM_TRAITS, sizes[-1])) if detailed else None
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.output = nn.Linear(sizes[-1], outputs)
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.zeros_(self.output.bias)
        tie = torch.eye(outputs)  # adds each call's output to its lone call's
        tie[CALL_ALONE:NUM_ACTIONS, CALL:CALL_ALONE] = torch.eye(4)
        self.register_buffer("tie", tie, persistent=False)

    def forward(self, codes: Codes) -> Tensor:
        units = first_layer(self.input, codes, self.hidden_hands)
        if self.hidden and torch.is_autocast_enabled("cpu"):
            units = nn.functional.pad(units.bfloat16(), (0, 0, 0, padded(len(codes)) - len(codes)))
        for layer in self.hidden:
            units = layer(units).relu_()
        with torch.autocast(units.device.type, enabled=False):  # logits need float32
            units = units[: len(codes)].float()
            weight, bias = self.tie @ self.output.weight, self.tie @ self.output.bias
            outputs = nn.functional.linear(units, weight, bias)
            if self.traits is None:
                return outputs
            places = torch.as_tensor(codes["outputs"].astype(np.int64), device=units.device)
            return outputs.scatter_add(1, places, trait_layer(self.traits, codes, units))

    def arrays(self) -> Arrays:
        """A copy of the weights."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
