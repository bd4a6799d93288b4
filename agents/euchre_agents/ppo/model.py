"""The torch module behind both the actor and the critic."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.code import MAX_INPUTS, Codes
from euchre_agents.network.inputs import NUM_INPUTS
from euchre_agents.network.layers import Floats, input_layer
from euchre_agents.ppo.critic_inputs import NUM_CRITIC_INPUTS
from euchre_agents.tensor_file import Arrays
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS
from euchre_env.engine.jit import kernel

STATE_VALUE = NUM_ACTIONS  # the critic's one extra output


class Network(nn.Module):
    """A multilayer perceptron with an output for each action. `network.policy` runs its weights."""

    tie: Tensor

    def __init__(self, sizes: Sequence[int], critic: bool = False, hidden_hands: bool = False):
        super().__init__()
        inputs = NUM_CRITIC_INPUTS if hidden_hands else NUM_INPUTS
        outputs = NUM_ACTIONS + critic
        self.hidden_hands = hidden_hands
        self.input = nn.Parameter(0.05 * torch.randn(inputs, sizes[0]))
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.output = nn.Linear(sizes[-1], outputs)
        nn.init.normal_(self.output.weight, std=0.01)
        nn.init.zeros_(self.output.bias)
        tie = torch.eye(outputs)  # adds each call's output to its lone call's
        tie[CALL_ALONE:NUM_ACTIONS, CALL:CALL_ALONE] = torch.eye(4)
        self.register_buffer("tie", tie, persistent=False)

    def forward(self, codes: Codes) -> Tensor:
        first_layer = _KernelInput.apply if self.input.device.type == "cpu" else bagged_input
        units = first_layer(self.input, codes, self.hidden_hands)
        for layer in self.hidden:
            units = layer(units).relu_()
        with torch.autocast(units.device.type, enabled=False):  # logits need float32
            weight, bias = self.tie @ self.output.weight, self.tie @ self.output.bias
            return nn.functional.linear(units.float(), weight, bias)

    def arrays(self) -> Arrays:
        """A copy of the weights."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


def bagged_input(weight: Tensor, codes: Codes, hidden_too: bool) -> Tensor:
    """The first layer in torch alone, for a GPU. On a CPU the kernels are several times faster."""
    sizes = codes["size" if hidden_too else "seen_size"].astype(np.int64)
    inputs = codes["inputs"][np.arange(MAX_INPUTS) < sizes[:, None]].astype(np.int64)
    flat, starts = (
        torch.as_tensor(x, device=weight.device) for x in (inputs, sizes.cumsum() - sizes)
    )
    return nn.functional.embedding_bag(flat, weight, starts, mode="sum").relu()


class _KernelInput(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weight: Tensor, codes: Codes, hidden_too: bool) -> Tensor:
        units = torch.empty(len(codes), weight.shape[1])
        input_layer(codes, hidden_too, weight.detach().numpy(), units.numpy())
        context.save_for_backward(units)
        context.inputs = codes, hidden_too, weight.shape
        return units

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        codes, hidden_too, shape = context.inputs
        units, upstream = context.saved_tensors[0].detach(), gradients[0].contiguous()
        gradient = torch.zeros(shape)
        input_gradient(codes, hidden_too, units.numpy(), upstream.numpy(), gradient.numpy())
        return gradient, None, None


@kernel
def input_gradient(
    codes: Codes, hidden_too: bool, units: Floats, upstream: Floats, gradient: Floats
) -> None:
    width = units.shape[1]
    passed = np.empty(width, np.float32)
    for row in range(len(codes)):
        code = codes[row]
        for unit in range(width):
            passed[unit] = upstream[row, unit] * np.float32(units[row, unit] > 0)
        for at in range(code.size if hidden_too else code.seen_size):
            number = code.inputs[at]
            for unit in range(width):
                gradient[number, unit] += passed[unit]
