"""A policy's weights: running them without torch, saving and loading them."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.network.code import Codes
from euchre_agents.network.inputs import NUM_DETAILED_INPUTS, NUM_INPUTS
from euchre_agents.network.layers import Floats, forward
from euchre_agents.network.traits import NUM_TRAITS
from euchre_agents.tensor_file import Arrays, DamagedFileError, read_tensors, write_tensors
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS
from euchre_env.errors import EuchreError

FORMAT_VERSION = 2  # adds detailed policies; a plain one is still written as format 1
LATEST_POLICY = "policy.safetensors"  # in a run folder


class Policy:
    """A multilayer perceptron from a view's code to a probability for each choice.

    `weights` has the names and shapes of the trainer's torch module.
    """

    def __init__(self, weights: Arrays, info: Mapping[str, Any] | None = None) -> None:
        self.weights, self.info = weights, dict(info or {})
        self.detailed = "traits" in weights
        layers = [
            (weights[f"{name}.weight"].T.ravel(), weights[f"{name}.bias"])
            for name in _hidden_names(weights)
        ]
        self.sizes = [weights["input"].shape[1], *(len(bias) for _, bias in layers)]
        hidden = np.concatenate([np.empty(0, np.float32), *chain(*layers)])
        self._body = _aligned(weights["input"]), _aligned(hidden), np.array(self.sizes)
        self._output = _tied(weights["output.weight"]), _tied(weights["output.bias"])
        self._traits = _aligned(weights["traits"]) if self.detailed else None

    def probabilities(self, codes: Codes) -> Floats:
        """A row for each code and a column for each of its choices, padded with zeros."""
        return forward(codes, *self._body, *self._output, self._traits)

    def save(self, path: Path) -> None:
        write_tensors(path, "policy", 2 if self.detailed else 1, self.weights, self.info)

    @classmethod
    def load(cls, path: str | Path) -> Policy:
        """Read a weights file, or the latest weights of a run folder."""
        path = Path(path)
        if path.is_dir():
            if not (path / LATEST_POLICY).exists():
                raise EuchreError(
                    f"{path} has no {LATEST_POLICY}. Name a run folder or a weights file."
                )
            path /= LATEST_POLICY
        weights, info = read_tensors(path, "policy", FORMAT_VERSION)
        if not _is_network(weights):  # kernels check no bounds
            raise DamagedFileError(f"{path} does not hold a policy network. Use another copy.")
        return cls(weights, info)


def _aligned(array: Floats) -> Floats:
    """A copy that starts on a cache line, which wide vector loads read faster."""
    room = np.empty(array.size + 16, np.float32)
    start = -room.ctypes.data % 64 // 4
    aligned = room[start : start + array.size].reshape(array.shape)
    aligned[...] = array
    return aligned


def _tied(rows: Floats) -> Floats:
    """A lone call's output is the call's plus an offset, so that loners survive early failures."""
    rows = rows.copy()
    rows[CALL_ALONE:] += rows[CALL:CALL_ALONE]
    return rows


def _hidden_names(weights: Arrays) -> list[str]:
    layers = sum(name.startswith("hidden.") for name in weights) // 2
    return [f"hidden.{index}" for index in range(layers)]


def _is_network(weights: Arrays) -> bool:
    if "input" not in weights or weights["input"].ndim != 2:
        return False
    width = weights["input"].shape[1]
    shapes: dict[str, tuple[int, ...]] = {"input": (NUM_INPUTS, width)}
    for name in (*_hidden_names(weights), "output"):
        size = NUM_ACTIONS if name == "output" else np.size(weights.get(f"{name}.bias", ()))
        shapes |= {f"{name}.weight": (size, width), f"{name}.bias": (size,)}
        width = size
    if "traits" in weights:
        shapes["input"] = NUM_DETAILED_INPUTS, shapes["input"][1]
        shapes["traits"] = NUM_TRAITS, shapes["output.weight"][1]
    return shapes == {name: array.shape for name, array in weights.items()} and all(
        array.dtype == np.float32 and np.isfinite(array).all() for array in weights.values()
    )
