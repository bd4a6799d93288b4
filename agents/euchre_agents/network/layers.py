"""The built-in network's forward pass, as kernels.

Each position is computed alone, so its result never depends on the batch or the thread.
"""

from typing import TypeAlias

import numpy as np

from euchre_agents.network.code import MAX_CHOICES, Code, Codes
from euchre_agents.network.sparse import gather
from euchre_agents.support.tensor_file import Arrays
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, NUM_ACTIONS
from euchre_env.engine.jit import inlined_kernel, kernel
from euchre_env.engine.table import Floats, Ints

# The hidden layers' widths; the first layer; the later ones, end to end, each with a row for every
# unit before it and a last row of biases; the output layer, each row ending in its bias; and the
# traits, with no rows if the encoder lists none.
Layers: TypeAlias = tuple[Ints, Floats, Floats, Floats, Floats]

STATE_VALUE = NUM_ACTIONS  # a critic's one extra output

CHUNK = 32  # positions that go through a layer together, while its weights are in the cache


def layer_sizes(weights: Arrays) -> list[int]:
    """The widths of the hidden layers of one built-in network."""
    sizes = [np.shape(weights["input"])[1]]
    while (bias := weights.get(f"hidden.{len(sizes) - 1}.bias")) is not None:
        sizes.append(np.size(bias))
    return sizes


def packed(weights: Arrays, tie_loners: bool = True) -> Layers:
    """The weights of the trainer's torch module, laid out for the kernels."""
    sizes, hidden = layer_sizes(weights), [np.empty(0, np.float32)]
    for layer in range(len(sizes) - 1):
        hidden += [weights[f"hidden.{layer}.weight"].T.ravel(), weights[f"hidden.{layer}.bias"]]
    output = np.column_stack([weights["output.weight"], weights["output.bias"]])
    if tie_loners:
        output[CALL_ALONE:NUM_ACTIONS] += output[CALL:CALL_ALONE]
    traits = weights.get("traits", np.empty((0, sizes[-1]), np.float32))
    matrices = weights["input"], np.concatenate(hidden), output, traits
    first, later, output, traits = map(aligned, matrices)
    return np.array(sizes), first, later, output, traits


def aligned(array: Floats) -> Floats:
    """`array`, copied if need be to start on a cache line, which vector loads read faster."""
    if array.ctypes.data % 64 == 0 and array.flags.c_contiguous and array.flags.writeable:
        return array
    room = np.empty(array.size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    copy = room[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy


@kernel
def logits_of(codes: Codes, layers: Layers, columns: int) -> Floats:
    """Each choice's output, padded with zeros to `columns`."""
    sizes, widest = layers[0], 0
    for size in sizes:
        widest = max(widest, size)
    units = np.empty((min(len(codes), CHUNK), len(sizes), widest), np.float32)
    out = np.empty((len(codes), columns), np.float32)
    for start in range(0, len(codes), CHUNK):
        forward(codes[start : start + CHUNK], layers, units, out[start : start + CHUNK])
    return out


@kernel
def probabilities(codes: Codes, layers: Layers) -> Floats:
    """The softmax over each code's choices, padded with zeros."""
    out = logits_of(codes, layers, MAX_CHOICES)
    for row in range(len(codes)):
        softmax(out, row, codes[row].choices)
    return out


@inlined_kernel
def softmax(logits: Floats, row: int, choices: int) -> None:
    """In place, over the first `choices` of a row that is padded with zeros."""
    # Loops of a fixed length are unrolled. Others would be vectorised, which is slow for so few.
    top, total = logits[row, 0], np.float32(0)
    for choice in range(MAX_CHOICES):
        top = max(top, logits[row, choice * (choice < choices)])
    for choice in range(MAX_CHOICES):
        if choice >= choices:
            break
        logits[row, choice] = np.exp(logits[row, choice] - top)
        total += logits[row, choice]
    for choice in range(MAX_CHOICES):
        logits[row, choice] /= max(total, np.float32(1))  # which is less only with no choice


@kernel
def forward(codes: Codes, layers: Layers, units: Floats, out: Floats) -> None:
    """Fill `out[row]` with each choice's output, and `units[row, layer]` with that layer's sums.

    The ReLU is applied as the sums are read. A critic's `out` has one more column, for its value.
    """
    sizes, first, hidden, output, traits = layers
    for row in range(len(codes)):
        code = codes[row]
        gather(units[row, 0], first, code.inputs, code.amounts, num_inputs(code))

    active, values = np.empty(units.shape[2] + 1, np.uint16), np.empty(units.shape[2] + 1, "f4")
    start = 0
    for layer in range(1, len(sizes)):
        before, width = sizes[layer - 1], sizes[layer]
        matrix = hidden[start : start + (before + 1) * width].reshape(before + 1, width)
        start += matrix.size
        for row in range(len(codes)):
            count = np.uint64(0)
            for unit in range(before):  # with no branch, which could not be predicted
                active[count], values[count] = unit, units[row, layer - 1, unit]
                count += np.uint64(values[count] > 0)
            active[count], values[count] = before, 1
            gather(units[row, layer], matrix, active, values, count + np.uint64(1))

    last, width, zero = len(sizes) - 1, sizes[-1], np.float32(0)
    move = np.zeros(width, np.float32)
    for row in range(len(codes)):
        code = codes[row]
        for column in range(out.shape[1]):
            logit, number = zero, output_of(code, column, len(output))
            if number != NONE:
                if len(traits):
                    amounts = code.trait_amounts[column]
                    gather(move, traits, code.traits[column], amounts, num_traits(code, column))
                logit = output[number, width]
                for unit in range(width):
                    weight = output[number, unit] + max(move[unit], zero)
                    logit += max(units[row, last, unit], zero) * weight
            out[row, column] = logit


@kernel
def output_of(code: Code, column: int, num_outputs: int) -> int:
    """Which of the network's outputs a column of the result shows, or NONE."""
    if column == len(code.outputs):
        return STATE_VALUE
    return min(int(code.outputs[column]), num_outputs - 1) if column < code.choices else NONE


@kernel
def num_inputs(code: Code) -> int:
    return min(int(code.size), len(code.inputs))


@kernel
def num_traits(code: Code, column: int) -> int:
    return int(code.traits.shape[1]) if column < MAX_CHOICES else 0
