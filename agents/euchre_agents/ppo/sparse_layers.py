"""The two layers that read a code, with their gradients: kernels on a CPU, torch on a GPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.code import MAX_CHOICES, MAX_INPUTS, TRAITS_A_MOVE, Codes
from euchre_agents.network.layers import Floats, first_input, input_layer, reads_clues, trait_logits
from euchre_env.engine.jit import kernel


def first_layer(weight: Tensor, codes: Codes, hidden_too: bool) -> Tensor:
    layer = _KernelInput.apply if weight.device.type == "cpu" else bagged_input
    return layer(weight, codes, hidden_too)


def trait_layer(weight: Tensor, codes: Codes, units: Tensor) -> Tensor:
    layer = _KernelTraits.apply if weight.device.type == "cpu" else bagged_traits
    return layer(weight, codes, units)


def bagged_input(weight: Tensor, codes: Codes, hidden_too: bool) -> Tensor:
    """The first layer in torch alone, for a GPU. On a CPU the kernels are several times faster."""
    places = np.arange(MAX_INPUTS)
    read = places < codes["size" if hidden_too else "seen_size"][:, None]
    if not reads_clues(hidden_too, len(weight)):
        read &= places >= codes["clues"][:, None]
    inputs, sizes = codes["inputs"][read].astype(np.int64), read.sum(axis=1)
    flat, starts = (
        torch.as_tensor(x, device=weight.device) for x in (inputs, sizes.cumsum() - sizes)
    )
    return nn.functional.embedding_bag(flat, weight, starts, mode="sum").relu()


def bagged_traits(weight: Tensor, codes: Codes, units: Tensor) -> Tensor:
    """`trait_logits` in torch alone."""
    legal = np.arange(MAX_CHOICES) < codes["choices"][:, None]
    traits = (codes["traits"] * legal[..., None]).astype(np.int64).reshape(-1, TRAITS_A_MOVE)
    bags, mask = (torch.as_tensor(x, device=weight.device) for x in (traits, legal))
    moves = nn.functional.embedding_bag(bags, weight, mode="sum").relu()
    return (moves.view(len(codes), MAX_CHOICES, -1) * units[:, None]).sum(2) * mask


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
        start = first_input(code, hidden_too, len(gradient))
        for at in range(start, code.size if hidden_too else code.seen_size):
            number = code.inputs[at]
            for unit in range(width):
                gradient[number, unit] += passed[unit]


class _KernelTraits(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weight: Tensor, codes: Codes, units: Tensor) -> Tensor:
        context.save_for_backward(weight, units)
        context.codes = codes
        logits = trait_logits(codes, units.detach().numpy(), weight.detach().numpy())
        return torch.from_numpy(logits)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor]:
        weight, units = (saved.detach() for saved in context.saved_tensors)
        to_weight, to_units = torch.zeros_like(weight), torch.zeros_like(units)
        tensors = weight, units, gradients[0].contiguous(), to_weight, to_units
        _trait_gradients(context.codes, *(tensor.numpy() for tensor in tensors))
        return to_weight, None, to_units


@kernel
def _trait_gradients(
    codes: Codes, weight: Floats, units: Floats, slopes: Floats, to_weight: Floats, to_units: Floats
) -> None:
    width = units.shape[1]
    move = np.empty(width, np.float32)
    for row in range(len(codes)):
        traits = codes[row].traits
        for choice in range(codes[row].choices):
            slope = slopes[row, choice]
            move[:] = 0
            for index in range(TRAITS_A_MOVE):
                trait = traits[choice, index]
                for unit in range(width):
                    move[unit] += weight[trait, unit]
            for unit in range(width):
                to_units[row, unit] += slope * max(move[unit], np.float32(0))
                move[unit] = slope * units[row, unit] * np.float32(move[unit] > 0)
            for index in range(TRAITS_A_MOVE):
                trait = traits[choice, index]
                for unit in range(width):
                    to_weight[trait, unit] += move[unit]
