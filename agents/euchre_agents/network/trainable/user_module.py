"""A user's torch module as a network. It learns, plays rollouts and plays as a bot."""

from __future__ import annotations

import base64
import copy
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from queue import SimpleQueue
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.inputs import find_encoder
from euchre_agents.network.policy import AnyPolicy, Design
from euchre_agents.network.trainable.inputs import Context, Inputs, softmax_of_choices
from euchre_agents.network.trainable.network import Network
from euchre_agents.support.tensor_file import Arrays
from euchre_agents.support.user_code import Code, UserCodeError, blamed, defined_at
from euchre_agents.support.user_code.data_files import files_read
from euchre_env.batch_env import BatchEnv
from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS
from euchre_env.engine.observation import OBSERVATION_SIZE
from euchre_env.engine.table import Floats, Tables
from euchre_env.rules import Rules

# Views in one call. A processor wants its layers to stay in the cache, and a GPU wants work.
_BATCH, _GPU_BATCH = 2048, 32768
_WORK_A_THREAD = 30_000_000  # views times weights; for less, threads mostly wait for each other
_NARROWEST = 16  # a thinner matrix is likely an input or an output layer, which suit Adam better
_EXTRA_STATE = ".json"  # ends the name of a part of a `state_dict` that is not a tensor
FORMAT_3: Design = {"inputs": ["observations"], "tie_loners": True}  # what it leaves unsaid


def module_design(code: Code, **settings: Any) -> Design:
    """All that is needed to build a module again. `settings` are keys of a config's `network`."""
    files = {name: base64.b64encode(text).decode() for name, text in code.files.items()}
    return {"module": code.reference, "files": files, **settings}


class ModuleNetwork(Network):
    """Calls the module with the inputs that it asked for. `make` is its factory, if loaded."""

    def __init__(
        self, design: Design, context: Context, make: Callable[..., Any] | None = None
    ) -> None:
        super().__init__()
        self.design, self.context, self._settings = design, context, FORMAT_3 | design
        self._players: list[ModuleNetwork] = []
        self._idle = SimpleQueue[ModuleNetwork]()
        files = {name: base64.b64decode(text) for name, text in design["files"].items()}
        with files_read() as self.files_read:
            make = make or Code(design["module"], files).load()
            self._make = [make]  # in a list, as it may be a module itself
            self.who = f"The network {design['module']} ({defined_at(make)})"
            with blamed(self.who):
                self.module = make(**copy.deepcopy(design["arguments"]))
        if not isinstance(self.module, nn.Module):
            raise UserCodeError(f"{self.who} is {self.module!r:.80}, not a torch.nn.Module.")
        if not type(self.module).__module__.startswith("torch."):
            self.who = f"The network {design['module']} ({defined_at(self.module.forward)})"
        self.to(context.ranks.device)
        with evaluating(self):  # finds most mistakes at once, and gives lazy layers their shapes
            self(Inputs(sample_views()[:3], context))

    def outputs(self, inputs: Inputs) -> tuple[Tensor, Any]:
        arguments = [
            inputs.features(find_encoder(self.design["encoder"]))
            if name == "features"
            else getattr(inputs, name)
            for name in self._settings["inputs"]
        ]
        with blamed(self.who), self.context.ranks.autocast():
            answer = self.module(*arguments)
        logits, extra = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, None)
        if not isinstance(logits, Tensor) or logits.shape != (len(inputs), NUM_ACTIONS):
            found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
            raise UserCodeError(
                f"{self.who} returned {found} for {len(inputs)} positions. It must return logits, "
                f"or (logits, extra), in a tensor of shape {[len(inputs), NUM_ACTIONS]}."
            )
        logits = logits.float()
        if self._settings["tie_loners"]:
            logits = logits.clone()
            logits[:, CALL_ALONE:] += logits[:, CALL:CALL_ALONE].clone()
        return logits, extra

    def policy(self) -> ModulePolicy:
        """Copies in `eval()` mode play: one for each thread, as a module may keep activations."""
        is_cpu = self.context.ranks.device.type == "cpu"
        while len(self._players) < (self.context.workers.count if is_cpu else 1):
            self._players.append(copy.deepcopy(self).eval())
            self._idle.put(self._players[-1])
        state = self.state_dict()
        for player in self._players:
            player.load_state_dict(state)
        return ModulePolicy(self._players[0], self._idle)

    def matrices(self) -> list[nn.Parameter]:
        """The hidden layers' weights, which Muon may optimise."""
        layers = (layer for layer in self.modules() if type(layer) is nn.Linear)
        return [
            layer.weight
            for layer in layers
            if layer.in_features != OBSERVATION_SIZE
            and layer.out_features != NUM_ACTIONS
            and min(layer.weight.shape) >= _NARROWEST
            and isinstance(layer.weight, nn.Parameter)
        ]

    def arrays(self) -> Arrays:
        with blamed(f"{self.who}, as it was stored,"):
            return state_arrays(self.module.state_dict())

    def load_arrays(self, arrays: Arrays) -> None:
        state = {
            name.removesuffix(_EXTRA_STATE): json.loads(array.tobytes())
            if name.endswith(_EXTRA_STATE)
            else torch.tensor(array)
            for name, array in arrays.items()
        }
        with blamed(f"{self.who}, given stored weights,"):
            self.module.load_state_dict(state)

    def __deepcopy__(self, memo: object) -> ModuleNetwork:
        """By building it again, since many modules cannot be copied otherwise."""
        with torch.random.fork_rng(devices=[]):
            twin = ModuleNetwork(self.design, self.context, self._make[0])
        twin.load_state_dict(copy.deepcopy(self.state_dict()))
        for ours, theirs in zip(self.parameters(), twin.parameters(), strict=True):
            theirs.requires_grad_(ours.requires_grad)
        return twin.train(self.training)


class ModulePolicy(AnyPolicy):
    """Each call takes one of `idle`, which are `network` and copies of it, in `eval()` mode."""

    def __init__(self, network: ModuleNetwork, idle: SimpleQueue[ModuleNetwork]) -> None:
        self.network, self.design, self.info, self._idle = network, network.design, {}, idle
        self.suits_threads = network.context.ranks.device.type == "cpu"
        self._size = sum(parameter.numel() for parameter in self.network.parameters())

    @cached_property
    def weights(self) -> Arrays:  # type: ignore[override]
        return self.network.arrays()

    def probabilities(self, codes: Tables) -> Floats:
        context, network = self.network.context, self._idle.get()
        size = _BATCH if context.ranks.device.type == "cpu" else _GPU_BATCH
        out = np.empty((len(codes), MAX_CHOICES), np.float32)
        threads = 1 + min(len(codes), size) * self._size // _WORK_A_THREAD
        try:
            with torch.no_grad(), at_most_threads(threads):
                for start in range(0, len(codes), size):
                    inputs = Inputs(codes[start : start + size], context)
                    out[start : start + size] = chances(network(inputs), inputs, network.who)
        finally:
            self._idle.put(network)
        return out

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuilt_policy, (self.design, self.weights, self.info)


def rebuilt_policy(design: Design, weights: Arrays, info: Mapping[str, Any]) -> ModulePolicy:
    """The module that `design` describes, from its own copy of the code."""
    with torch.random.fork_rng(devices=[]):  # leave the caller's random numbers alone
        network = ModuleNetwork(design, Context(design["suits"])).eval()
    network.load_arrays(weights)
    idle = SimpleQueue[ModuleNetwork]()
    idle.put(network)
    policy = ModulePolicy(network, idle)
    policy.info = dict(info)
    return policy


def state_arrays(state: Mapping[str, Any]) -> Arrays:
    """A copy of a module's `state_dict`, as a weights file holds it."""
    arrays = Arrays()
    for name, value in state.items():
        if not isinstance(value, Tensor):
            arrays[name + _EXTRA_STATE] = np.frombuffer(json.dumps(value).encode(), np.uint8)
        else:  # numpy has no bfloat16, and float32 holds every one exactly
            value = value.float() if value.dtype == torch.bfloat16 else value
            arrays[name] = value.numpy(force=True).copy()
    return arrays


def chances(logits: Tensor, inputs: Inputs, who: str) -> Floats:
    """The probability of each choice. Only the legal moves' logits are read."""
    by_action = np.ascontiguousarray(logits.float().numpy(force=True))
    probabilities = softmax_of_choices(by_action, inputs.choice_actions)
    if not np.isfinite(probabilities.sum()):
        raise UserCodeError(
            f"{who} gave a logit that is NaN or infinite. Check its arithmetic, or lower the "
            "learning rate. It need not mask illegal moves: the trainer does."
        )
    return probabilities


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """With no gradients and in `eval()` mode, after which each layer has its own mode back."""
    training = [layer for layer in module.modules() if layer.training]
    if training:
        module.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for layer in training:
            layer.training = True


@cache
def sample_views(rules: Rules | str = "tournament", tables: int = 3, moves: int = 24) -> Tables:
    """Positions from every stage of a hand in random play, to try a module on."""
    env, random = BatchEnv(tables, rules, seed=0), np.random.default_rng(0)
    step, views = env.reset(), []
    for _ in range(moves):
        views.append(env.views())
        step = env.step((step.action_masks * random.random(step.action_masks.shape)).argmax(1))
    return np.concatenate(views, dtype=views[0].dtype)


@contextmanager
def at_most_threads(count: int) -> Iterator[None]:
    """Limit the threads among which torch shares each operation of the caller's."""
    if (usual := torch.get_num_threads()) <= count:
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
