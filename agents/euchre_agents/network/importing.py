"""Bringing in a torch module that was trained elsewhere."""

import io
import os
import pickle
from collections.abc import Mapping
from typing import Any

import safetensors.torch
import torch
from torch import nn

from euchre_agents.network.policy_file import StoredPolicy
from euchre_agents.network.trainable.module_check import check_module
from euchre_agents.network.trainable.user_module import module_design, rebuilt_policy, state_arrays
from euchre_agents.rules_file import load_rules, written_rules
from euchre_agents.support.outputs import Outputs, write
from euchre_agents.support.tensor_file import Arrays
from euchre_agents.support.user_code import Code
from euchre_env.engine.suits import SUIT_CHOICES
from euchre_env.errors import EuchreError
from euchre_env.options import checked_choice
from euchre_env.rules import RulesLike


def save_policy(
    trained: nn.Module | Mapping[str, Any],
    path: str | os.PathLike[str],
    module: str,
    arguments: Mapping[str, Any] | None = None,
    *,
    suits: str = "absolute",
    rules: RulesLike = None,
    temperature: float = 0.0,
) -> None:
    """Write a weights file, which is a bot and can start a run, from a module or its `state_dict`.

    `module` and `arguments` build it again, as the keys of a config's `network` do. `suits` are
    those of the observations that it learned from, and `rules` the game that it learned.
    """
    suits = checked_choice("suits", suits, SUIT_CHOICES)
    file = Outputs().file("path", path, ".safetensors")
    assert file
    settings = {"arguments": dict(arguments or {}), "suits": suits, "tie_loners": False}
    design = module_design(Code.read(module), inputs=["observations"], **settings)
    check_module(design)
    weights = state_arrays(trained.state_dict() if isinstance(trained, nn.Module) else trained)
    info: dict[str, Any] = {"temperature": float(temperature)}
    if rules is not None:
        info["rules"] = written_rules(load_rules(rules))
    write(file, StoredPolicy.of(rebuilt_policy(design, weights, info)).content())


def read_state_dict(content: bytes, name: str) -> Arrays:
    """A plain `state_dict`, as safetensors or `torch.save` wrote it. It can run no code."""
    try:
        if content.startswith(b"{", 8):
            state = safetensors.torch.load(content)
        else:
            state = torch.load(io.BytesIO(content), "cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, safetensors.SafetensorError):
        state = None
    if not isinstance(state, dict) or not all(map(torch.is_tensor, state.values())):
        raise EuchreError(
            f"{name} is not a state_dict of tensors alone. Write one with "
            "torch.save(module.state_dict(), FILE)."
        )
    return state_arrays(state)
