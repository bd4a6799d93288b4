"""The networks that can be trained: the built-in one, and a user's module."""

import json
from collections.abc import Iterator
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from euchre_agents.network.layers import layer_sizes
from euchre_agents.network.policy import AnyPolicy, Design, Features, unnamed_encoder
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.networks.built_in import Network
from euchre_agents.ppo.networks.module import TrainedModule
from euchre_agents.support.tensor_file import Arrays, section


class Trainable(Protocol):
    """What the trainer asks of a network."""

    who: str  # its name in a message

    def outputs(self, features: Features, workers: Workers) -> Tensor:
        """The logit of each choice, with gradients. `features` are from `player().encode`."""

    def player(self) -> AnyPolicy:
        """This very network as a policy, good until its weights next change."""

    def matrices(self) -> list[nn.Parameter]:
        """The hidden layers' weights, which Muon may optimise."""

    def move_to(self, device: torch.device) -> None: ...
    def parameters(self) -> Iterator[nn.Parameter]: ...
    def buffers(self) -> Iterator[Tensor]: ...
    def arrays(self) -> Arrays: ...
    def load_arrays(self, arrays: Arrays) -> None: ...


def build_actor(design: Design, sizes: tuple[int, ...], weights: Arrays) -> Trainable:
    """A network of `design`. The built-in one takes its sizes from `weights`, if there are any."""
    if "module" in design:
        return TrainedModule(design)
    return Network(layer_sizes(weights) if weights else sizes, encoder=design["encoder"])


def design_state(design: Design) -> Arrays:
    """`design` as a checkpoint holds it."""
    return {"design": np.frombuffer(json.dumps(design).encode(), np.uint8)}


def saved_design(saved: Arrays) -> Design | None:
    if "design" in saved:
        return dict(json.loads(saved["design"].tobytes()))
    weights = section(saved, "actor")  # checkpoints of format 1 name no design
    return {"encoder": unnamed_encoder(weights)} if weights else None
