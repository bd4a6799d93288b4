"""A user's torch module as a policy. The same module learns, plays rollouts and plays as a bot."""

from __future__ import annotations

import copy
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.choices import choice_actions
from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import AnyPolicy, Design
from euchre_agents.support.kept_code import code_in
from euchre_agents.support.tensor_file import Arrays
from euchre_agents.support.user_code import UserCodeError, blamed, defined_at, load_object
from euchre_env.batch_env import BatchEnv
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE, observe_views
from euchre_env.engine.suits import relative_tables, renamed_actions
from euchre_env.engine.table import Tables

# Views in one call. A processor wants its layers to stay in the cache, and a GPU wants work.
_BATCH, _GPU_BATCH = 2048, 32768
_WORK_A_THREAD = 30_000_000  # views times weights; for less, threads mostly wait for each other


class UserModule(nn.Module):
    """Wraps a module from observations to 33 logits, so that it takes views and scores choices."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, code = design, code_in(design)
        make = load_object(code.locate())
        self.who = f"The network {code.reference} ({defined_at(make)})"
        with blamed(self.who):
            self.module = make(**copy.deepcopy(design["arguments"]))
        if not isinstance(self.module, nn.Module):
            raise UserCodeError(f"{self.who} is {self.module!r:.80}, not a torch.nn.Module.")
        if not type(self.module).forward.__module__.startswith("torch."):
            self.who = f"The network {code.reference} ({defined_at(type(self.module).forward)})"
        self.device = torch.device("cpu")
        with torch.no_grad():  # finds most mistakes at once, and gives lazy layers their shapes
            self.eval()(BatchEnv(3, seed=0).views())

    @classmethod
    def rebuilt(cls, design: Design, weights: Arrays) -> Self:
        """The module that `design` describes, from its own copy of the code."""
        with torch.random.fork_rng(devices=[]):  # leave the caller's random numbers alone
            network = cls(design)
        network.load_arrays(weights)
        return network

    def move_to(self, device: torch.device) -> None:
        self.device = device
        self.to(device)

    def forward(self, views: Tables) -> Tensor:
        """The logit of each choice, and zeros after them."""
        outputs = choice_actions(views)
        if self.design["suits"] == "relative":
            renamed = renamed_actions(views.repeat(MAX_CHOICES), outputs.ravel())
            views, outputs = relative_tables(views), renamed.reshape(outputs.shape)
        observations = observe_views(views)[0]
        with blamed(self.who):
            logits = self.module(torch.from_numpy(observations).to(self.device))
        if not isinstance(logits, Tensor) or logits.shape != (len(views), NUM_ACTIONS):
            found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise UserCodeError(
                f"{self.who} returned {found} for observations of shape "
                f"{[len(views), OBSERVATION_SIZE]}. It must return a tensor of logits of shape "
                f"{[len(views), NUM_ACTIONS]}."
            )
        # A lone call's logit is the call's plus an offset, so that loners survive early failures.
        rest, alone = logits.float().split([CALL_ALONE, NUM_ACTIONS - CALL_ALONE], dim=1)
        tied = torch.cat([rest, alone + rest[:, CALL:]], dim=1)
        places = torch.from_numpy(outputs).to(self.device)
        chosen = tied.gather(1, places.clamp(min=0)).masked_fill(places == NONE, 0)
        if not chosen.isfinite().all():
            raise UserCodeError(
                f"{self.who} gave a logit that is NaN or infinite. Check its arithmetic, or lower "
                "ppo.learning_rate. It need not mask illegal moves: the trainer does."
            )
        return chosen

    def arrays(self) -> Arrays:
        """A copy of the weights and buffers."""
        state = self.module.state_dict()
        return {name: value.cpu().numpy().copy() for name, value in state.items()}

    def load_arrays(self, arrays: Arrays) -> None:
        with blamed(f"{self.who}, given stored weights,"):
            self.module.load_state_dict({name: torch.tensor(a) for name, a in arrays.items()})


class ModulePolicy(AnyPolicy):
    """Plays `network` itself, on the device where it is, in evaluation mode."""

    def __init__(self, network: UserModule, info: Mapping[str, Any] | None = None) -> None:
        self.network, self.design, self.info = network, network.design, dict(info or {})
        self.weights = network.arrays()
        self._size = sum(array.size for array in self.weights.values())
        self._lock = threading.Lock()  # a user's module need not be safe on threads

    def encode(self, views: Tables) -> Tables:
        return views

    def probabilities(self, codes: Tables) -> Floats:
        size = _BATCH if self.network.device.type == "cpu" else _GPU_BATCH
        out = np.empty((len(codes), MAX_CHOICES), np.float32)
        work = min(len(codes), size) * self._size
        with self._lock, torch.no_grad(), _at_most_threads(1 + work // _WORK_A_THREAD):
            self.network.eval()
            for start in range(0, len(codes), size):
                views = codes[start : start + size]
                unused = torch.from_numpy(choice_actions(views) == NONE)
                logits = self.network(views).cpu().masked_fill(unused, -torch.inf)
                out[start : start + size] = logits.softmax(1).numpy()
        return out

    def with_weights(self, weights: Arrays) -> Self:
        with blamed(f"{self.network.who}, as it was copied,"):
            network = copy.deepcopy(self.network)
        network.load_arrays(weights)
        return type(self)(network)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.design, self.weights, self.info)


@contextmanager
def _at_most_threads(count: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(min(count, usual))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _unpickled(design: Design, weights: Arrays, info: Mapping[str, Any]) -> ModulePolicy:
    return ModulePolicy(UserModule.rebuilt(design, weights), info)
