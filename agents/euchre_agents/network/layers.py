"""The network's arithmetic as kernels.

Few inputs are active and most hidden units are zero, so each layer is a sum of a few rows of its
weights. Each position is computed alone, so its result never depends on the batch around it.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network.code import MAX_CHOICES, Code, Codes
from euchre_agents.network.inputs import NUM_INPUTS
from euchre_env.engine.jit import kernel

Floats: TypeAlias = NDArray[np.float32]


@kernel
def forward(
    codes: Codes,
    first: Floats,
    hidden: Floats,
    sizes: NDArray[np.int64],
    weight: Floats,
    bias: Floats,
    traits: Floats | None,
) -> Floats:
    """All the layers in one call: for one move, calls from Python cost more than the arithmetic.

    `hidden` holds each hidden layer's weights, a row for each unit before it, and then its biases.
    """
    units, start = np.empty((len(codes), sizes[0]), np.float32), 0
    input_layer(codes, False, first, units)
    for size in sizes[1:]:
        end = start + units.shape[1] * size
        units = hidden_layer(units, hidden[start:end].reshape(-1, size), hidden[end : end + size])
        start = end + size
    return choice_layer(codes, units, weight, bias, traits)


@kernel
def reads_clues(hidden_too: bool, num_inputs: int) -> bool:
    """Only a detailed policy does. The critic uses the same numbers for the hidden hands."""
    return num_inputs > NUM_INPUTS and not hidden_too


@kernel
def first_input(code: Code, hidden_too: bool, num_inputs: int) -> int:
    return 0 if reads_clues(hidden_too, num_inputs) else int(code.clues)


@kernel
def input_layer(codes: Codes, hidden_too: bool, weight: Floats, out: Floats) -> None:
    """`out` = relu(sum of the rows of `weight` that each code lists)."""
    width = weight.shape[1]
    for row in range(len(codes)):
        code = codes[row]
        size = code.size if hidden_too else code.seen_size
        for unit in range(width):
            out[row, unit] = 0
        start = first_input(code, hidden_too, len(weight))
        for at in range(start, size - 3, 4):
            a, b = code.inputs[at], code.inputs[at + 1]
            c, d = code.inputs[at + 2], code.inputs[at + 3]
            for unit in range(width):
                out[row, unit] += (
                    weight[a, unit] + weight[b, unit] + weight[c, unit] + weight[d, unit]
                )
        for at in range(size - (size - start) % 4, size):
            a = code.inputs[at]
            for unit in range(width):
                out[row, unit] += weight[a, unit]
        for unit in range(width):
            out[row, unit] = max(out[row, unit], np.float32(0))


@kernel
def hidden_layer(units: Floats, weight: Floats, bias: Floats) -> Floats:
    """relu(units @ weight + bias)."""
    width = weight.shape[1]
    out = np.empty((len(units), width), np.float32)
    active = np.zeros(units.shape[1] + 4, np.uint32)
    values = np.zeros(units.shape[1] + 4, np.float32)
    for row in range(len(units)):
        size = 0
        for unit in range(units.shape[1]):
            active[size], values[size] = unit, units[row, unit]
            size += units[row, unit] != 0
        values[size] = values[size + 1] = values[size + 2] = 0
        for unit in range(width):
            out[row, unit] = bias[unit]
        for at in range(0, size, 4):
            a, b, c, d = active[at], active[at + 1], active[at + 2], active[at + 3]
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for unit in range(width):
                out[row, unit] += (
                    p * weight[a, unit]
                    + q * weight[b, unit]
                    + r * weight[c, unit]
                    + s * weight[d, unit]
                )
        for unit in range(width):
            out[row, unit] = max(out[row, unit], np.float32(0))
    return out


@kernel
def trait_logits(codes: Codes, units: Floats, weight: Floats) -> Floats:
    """For each choice, `units` @ relu(sum of the rows of `weight` that its traits list)."""
    out = np.zeros((len(codes), MAX_CHOICES), np.float32)
    for row in range(len(codes)):
        traits = codes[row].traits
        for choice in range(codes[row].choices):
            a, b, c = traits[choice, 0], traits[choice, 1], traits[choice, 2]
            d, e, f = traits[choice, 3], traits[choice, 4], traits[choice, 5]
            logit = np.float32(0)
            for unit in range(units.shape[1]):
                move = weight[a, unit] + weight[b, unit] + weight[c, unit]
                move += weight[d, unit] + weight[e, unit] + weight[f, unit]
                logit += units[row, unit] * max(move, np.float32(0))
            out[row, choice] = logit
    return out


@kernel
def choice_layer(
    codes: Codes, units: Floats, weight: Floats, bias: Floats, traits: Floats | None = None
) -> Floats:
    """The softmax over each code's choices; `weight` has a row for each output."""
    if traits is None:
        out = np.zeros((len(codes), MAX_CHOICES), np.float32)
    else:
        out = trait_logits(codes, units, traits)
    for row in range(len(codes)):
        code = codes[row]
        for choice in range(code.choices):
            output = code.outputs[choice]
            logit = bias[output]
            for unit in range(units.shape[1]):
                logit += units[row, unit] * weight[output, unit]
            out[row, choice] += logit
    apply_softmax(codes, out)
    return out


@kernel
def apply_softmax(codes: Codes, logits: Floats) -> None:
    for row in range(len(codes)):
        top, total = np.float32(-np.inf), np.float32(0)
        for choice in range(codes[row].choices):
            top = max(top, logits[row, choice])
        for choice in range(codes[row].choices):
            logits[row, choice] = np.exp(logits[row, choice] - top)
            total += logits[row, choice]
        for choice in range(codes[row].choices):
            logits[row, choice] /= total
