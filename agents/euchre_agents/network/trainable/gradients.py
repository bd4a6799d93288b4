"""The built-in network's outputs and gradients by kernels, spread over threads.

Threads share the forward and backward passes by position, and then the gradient by row of each
matrix. Every sum is so taken in one order, and any number of threads gives the same bits.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from euchre_agents.network.code import MAX_CHOICES, Codes
from euchre_agents.network.layers import (
    CHUNK,
    Layers,
    aligned,
    forward,
    num_inputs,
    num_traits,
    output_of,
    packed,
)
from euchre_agents.network.sparse import gather, scatter
from euchre_agents.support.threads import Workers
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, NUM_ACTIONS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Floats

_RUN = 16  # neighbouring rows go to one thread, or the cores would fight over their cache lines
_BLOCK = 48  # positions whose gradients fit in the fastest cache together
_LEAST_WORK = 16_000  # positions times units that are worth waking a thread for


def compiled_outputs(network: Any, codes: Codes, workers: Workers) -> Tensor:
    """`network.by_choice_in_torch(codes)` of a `SparseMLP`, as one step of autograd."""
    names, parameters = zip(*network.named_parameters(), strict=True)
    apply: Any = _Pass.apply
    outputs: Tensor = apply(codes, network, workers, names, *parameters)
    return outputs


class _Pass(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, codes: Codes, network: Any, workers: Workers, names: Any, *parameters: Tensor
    ) -> Tensor:
        weights = {name: p.detach().numpy() for name, p in zip(names, parameters, strict=True)}
        layers = packed(weights, network.tie_loners)
        sizes = layers[0]
        units = _empty(len(codes), len(sizes), max(sizes))
        out = _empty(len(codes), network.columns)
        shares = workers.shares(len(codes), least=1 + _LEAST_WORK // sum(sizes))
        workers.map(lambda rows: _forward(codes[rows], layers, units[rows], out[rows]), shares)
        context.kept = codes, workers, weights, layers, units, shares, network.tie_loners
        context.save_for_backward(*parameters)
        return torch.from_numpy(out)

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        codes, workers, weights, layers, units, shares, tie_loners = context.kept
        _ = context.saved_tensors  # torch refuses if a step has changed them since `forward`
        sizes, to_outputs = layers[0], upstream[0].contiguous().numpy()
        hidden = [f"hidden.{layer}" for layer in range(len(sizes) - 1)]
        matrices = (weights[f"{name}.weight"].ravel() for name in hidden)
        backwards = aligned(np.concatenate([_empty(0), *matrices]))
        to_units, to_moves = _empty(*units.shape), _empty(len(codes), MAX_CHOICES, sizes[-1])
        passed = codes, units, to_outputs, to_units, to_moves
        workers.map(lambda rows: _backward(layers, backwards, *(x[rows] for x in passed)), shares)

        sums: Any = (sizes, *(_empty(*matrix.shape) for matrix in layers[1:]))
        parts = len(shares)
        workers.map(lambda part: _sum_gradients(sums, part, parts, *passed), range(parts))
        found = _unpacked(sums, hidden, tie_loners)
        gradients = (torch.from_numpy(np.ascontiguousarray(found[name])) for name in weights)
        return None, None, None, None, *gradients


def _empty(*shape: int) -> Floats:
    return torch.empty(shape, dtype=torch.float32).numpy()  # torch aligns to a cache line


def _unpacked(gradients: Layers, hidden: list[str], tie_loners: bool) -> dict[str, Floats]:
    """Gradients laid out as `packed` lays out weights, under the names of those weights."""
    sizes, first, later, output, traits = gradients
    if tie_loners:
        output[CALL:CALL_ALONE] += output[CALL_ALONE:NUM_ACTIONS]
    found = {"input": first, "traits": traits}
    found |= {"output.weight": output[:, :-1], "output.bias": output[:, -1]}
    for name, before, width in zip(hidden, sizes, sizes[1:], strict=False):
        size = (before + 1) * width
        matrix, later = later[:size].reshape(-1, width), later[size:]
        found |= {f"{name}.weight": matrix[:-1].T, f"{name}.bias": matrix[-1]}
    return found


@kernel
def _forward(codes: Codes, layers: Layers, units: Floats, out: Floats) -> None:
    for start in range(0, len(codes), CHUNK):
        end = start + CHUNK
        forward(codes[start:end], layers, units[start:end], out[start:end])


@kernel
def _backward(
    layers: Layers,
    backwards: Floats,
    codes: Codes,
    units: Floats,
    to_outputs: Floats,
    to_units: Floats,
    to_moves: Floats,
) -> None:
    """From the loss's gradient at each output to that at each unit's sum and each trait sum.

    `backwards` is the hidden layers' matrices, end to end, with a row for each unit after them.
    """
    sizes, _, _, output, traits = layers
    last, width, zero = len(sizes) - 1, sizes[-1], np.float32(0)
    move = np.zeros(width, np.float32)
    for row in range(len(codes)):
        for unit in range(width):
            to_units[row, last, unit] = 0
        code = codes[row]
        for column in range(to_outputs.shape[1]):
            gradient, number = to_outputs[row, column], output_of(code, column, len(output))
            if number == NONE:
                continue
            if len(traits):
                amounts = code.trait_amounts[column]
                gather(move, traits, code.traits[column], amounts, num_traits(code, column))
            if len(traits) and column < MAX_CHOICES:
                for unit in range(width):
                    passing = max(units[row, last, unit], zero) * np.float32(move[unit] > 0)
                    to_moves[row, column, unit] = gradient * passing
            for unit in range(width):
                to_units[row, last, unit] += gradient * (
                    output[number, unit] + max(move[unit], zero)
                )
        for unit in range(width):
            to_units[row, last, unit] *= np.float32(units[row, last, unit] > 0)

    active, values = np.empty(units.shape[2], np.uint16), np.empty(units.shape[2], np.float32)
    end = len(backwards)
    for layer in range(last, 0, -1):
        before, width = sizes[layer - 1], sizes[layer]
        matrix = backwards[end - width * before : end].reshape(width, before)
        end -= matrix.size
        for row in range(len(codes)):
            count = np.uint64(0)
            for unit in range(width):
                active[count], values[count] = unit, to_units[row, layer, unit]
                count += np.uint64(values[count] != 0)
            gather(to_units[row, layer - 1], matrix, active, values, count)
            for unit in range(before):
                to_units[row, layer - 1, unit] *= np.float32(units[row, layer - 1, unit] > 0)


@kernel
def _sum_gradients(
    sums: Layers,
    part: int,
    parts: int,
    codes: Codes,
    units: Floats,
    to_outputs: Floats,
    to_units: Floats,
    to_moves: Floats,
) -> None:
    """Fill the rows of each matrix of `sums` that fall to `part`, from every position."""
    sizes, first, later, output, traits = sums
    active, values = np.empty(2**8, np.uint16), np.empty(2**8, np.float32)  # as a size is a byte
    is_ours = np.zeros(2**16, np.uint8)
    for number in range(max(len(first), len(traits), len(output))):
        is_ours[number] = number // _RUN % parts == part

    _clear(first, is_ours)
    for row in range(len(codes)):
        code, count = codes[row], np.uint64(0)
        for at in range(num_inputs(code)):
            active[count] = code.inputs[at]
            if len(code.amounts):
                values[count] = code.amounts[at]
            count += is_ours[active[count]]
        scatter(to_units[row, 0], first, active, values[: len(code.amounts)], count)

    start = 0
    for layer in range(1, len(sizes)):
        before, width = sizes[layer - 1], sizes[layer]
        matrix = later[start : start + (before + 1) * width].reshape(before + 1, width)
        start += matrix.size
        low, high = (before + 1) * part // parts, (before + 1) * (part + 1) // parts
        _sum_outer_products(matrix, low, high, layer, units, to_units)

    _clear(output, is_ours)
    _clear(traits, is_ours)
    last, width = len(sizes) - 1, sizes[-1]
    for row in range(len(codes)):
        code = codes[row]
        for column in range(to_outputs.shape[1]):
            gradient, number = to_outputs[row, column], output_of(code, column, len(output))
            if number != NONE and is_ours[number]:
                output[number, width] += gradient
                for unit in range(width):
                    output[number, unit] += gradient * max(units[row, last, unit], np.float32(0))
            if number != NONE and len(traits) and column < MAX_CHOICES:
                amounts, count = code.trait_amounts[column], np.uint64(0)
                for at in range(num_traits(code, column)):
                    active[count] = code.traits[column, at]
                    if len(amounts):
                        values[count] = amounts[at]
                    count += is_ours[active[count]]
                scatter(to_moves[row, column], traits, active, values[: len(amounts)], count)


@kernel
def _sum_outer_products(
    matrix: Floats, low: int, high: int, layer: int, units: Floats, to_units: Floats
) -> None:
    """Fill rows `low` to `high` of a hidden layer's gradient, whose last row is the biases'."""
    before, width = len(matrix) - 1, matrix.shape[1]
    low = max(low, 0)  # tells the compiler that no index counts from the end
    block, total = np.empty((_BLOCK, width), np.float32), np.empty(width, np.float32)
    active, values = np.empty(_BLOCK, np.uint16), np.empty(_BLOCK, np.float32)
    inputs = np.ones((_BLOCK, before + 1), np.float32)
    matrix[low:high] = 0
    for start in range(0, len(units), _BLOCK):
        size = min(_BLOCK, len(units) - start)
        for row in range(size):
            for unit in range(low, min(high, before)):
                inputs[row, unit] = units[start + row, layer - 1, unit]
            for unit in range(width):
                block[row, unit] = to_units[start + row, layer, unit]
        for unit in range(low, high):
            count = np.uint64(0)
            for row in range(size):
                active[count], values[count] = row, inputs[row, unit]
                count += np.uint64(values[count] > 0)
            gather(total, block, active, values, count)
            for column in range(width):
                matrix[unit, column] += total[column]


@kernel
def _clear(matrix: Floats, is_ours: NDArray[np.uint8]) -> None:
    for row in range(len(matrix)):
        for column in range(matrix.shape[1] * is_ours[row]):
            matrix[row, column] = 0
