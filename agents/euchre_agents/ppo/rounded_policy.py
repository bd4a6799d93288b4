"""A policy run in bfloat16, for the large batches of a rollout on a processor that has it."""

from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import linear, pad

from euchre_agents.network.code import MAX_CHOICES, Codes
from euchre_agents.network.layers import Floats, apply_softmax, first_input, trait_logits
from euchre_agents.network.policy import Policy
from euchre_agents.ppo.machine import padded
from euchre_env.engine.jit import kernel

Pairs: TypeAlias = NDArray[np.uint32]  # numba has no bfloat16, so each word holds two

_CHUNK = 1024  # positions at a time, so that the layers stay in the processor's cache


class RoundedPolicy(Policy):
    """Faster than `Policy` in large batches, with logits good to about two digits."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy.weights, policy.info)
        weights = {name: torch.from_numpy(array) for name, array in self.weights.items()}
        self._input = _pairs(pad(weights["input"].bfloat16(), (0, self.sizes[0] % 2, 0, 1)))
        self._layers = [
            (weights[f"hidden.{at}.weight"].bfloat16(), weights[f"hidden.{at}.bias"].bfloat16())
            for at in range(len(self.sizes) - 1)
        ]
        self._last = [torch.from_numpy(part).bfloat16() for part in self._output]

    def probabilities(self, codes: Codes) -> Floats:
        out = np.zeros((len(codes), MAX_CHOICES), np.float32)
        for start in range(0, len(codes), _CHUNK):
            some = codes[start : start + _CHUNK]
            units = torch.empty(padded(len(some)), 2 * self._input.shape[1], dtype=torch.bfloat16)
            _input_layer(some, self._input, _pairs(units))
            units = units[:, : self.sizes[0]]
            for weight, bias in self._layers:
                units = linear(units, weight, bias).relu_()
            logits = out[start : start + _CHUNK]
            if self.detailed:
                logits[:] = trait_logits(some, units.float().numpy(), self.weights["traits"])
            _add_outputs(some, linear(units, *self._last).float().numpy(), logits)
        apply_softmax(codes, out)
        return out


def _pairs(tensor: Tensor) -> Pairs:
    return tensor.view(torch.int32).numpy().view(np.uint32)


@kernel
def _input_layer(codes: Codes, weight: Pairs, out: Pairs) -> None:
    """As `layers.input_layer`, which waits on memory: half the bytes take half the time."""
    blank, width = len(weight) - 1, weight.shape[1]  # the added row of zeros
    even, odd = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(len(codes)):
        inputs, size = codes[row].inputs, codes[row].seen_size
        for unit in range(width):
            even[unit] = odd[unit] = 0
        for at in range(first_input(codes[row], False, blank), size, 4):
            a = inputs[at]
            b = inputs[at + 1] if at + 1 < size else np.uint16(blank)
            c = inputs[at + 2] if at + 2 < size else np.uint16(blank)
            d = inputs[at + 3] if at + 3 < size else np.uint16(blank)
            for unit in range(width):
                p, q, r, s = weight[a, unit], weight[b, unit], weight[c, unit], weight[d, unit]
                even[unit] += _low(p) + _low(q) + _low(r) + _low(s)
                odd[unit] += _high(p) + _high(q) + _high(r) + _high(s)
        for unit in range(width):
            out[row, unit] = _relu_bits(even[unit]) >> 16 | _relu_bits(odd[unit]) & 0xFFFF0000
    for row in range(len(codes), len(out)):
        for unit in range(width):
            out[row, unit] = 0


@kernel
def _low(pair: np.uint32) -> np.float32:
    return np.uint32(pair << 16).view(np.float32)


@kernel
def _high(pair: np.uint32) -> np.float32:
    return np.uint32(pair & 0xFFFF0000).view(np.float32)


@kernel
def _relu_bits(value: np.float32) -> np.uint32:
    """The bits of relu(value), ready to be cut to their upper half with rounding."""
    return np.uint32(np.float32(max(value, np.float32(0))).view(np.uint32) + 0x8000)


@kernel
def _add_outputs(codes: Codes, outputs: Floats, logits: Floats) -> None:
    for row in range(len(codes)):
        for choice in range(codes[row].choices):
            logits[row, choice] += outputs[row, codes[row].outputs[choice]]
