"""A policy: what plays, in rollouts and as a bot, and what a weights file holds."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network import layers
from euchre_agents.network.beliefs import add_beliefs
from euchre_agents.network.code import Codes, checked_codes
from euchre_agents.network.inputs import Encoder, find_encoder, questions_of
from euchre_agents.network.layers import Floats, layer_sizes
from euchre_agents.support.tensor_file import (
    Arrays,
    DamagedFileError,
    checksum,
    read_versioned,
    section,
    write_tensors,
)
from euchre_agents.support.user_code import require_trust
from euchre_env.engine.table import Tables
from euchre_env.errors import EuchreError

FORMAT_VERSION = 3
LATEST_POLICY = "policy.safetensors"  # in a run folder
BELIEFS = "beliefs"  # the section of a policy's weights that holds its belief network

Features: TypeAlias = NDArray[Any]  # a record for each view, in whatever form the network reads
Design: TypeAlias = dict[str, Any]  # all that, with the weights, makes a policy; stored as JSON

_ENCODER_OF_FORMAT = {1: "plain", 2: "detailed"}  # later formats store its name


class AnyPolicy(ABC):
    """Gives a probability to each *choice*: each legal move, in the order of their ids."""

    weights: Arrays
    design: Design
    info: dict[str, Any]

    @abstractmethod
    def encode(self, views: Tables) -> Features:
        """What `probabilities` takes. Each view must be that of the seat to act."""

    @abstractmethod
    def probabilities(self, codes: Features) -> Floats:
        """A row for each view and a column for each of its choices, padded with zeros."""

    @abstractmethod
    def with_weights(self, weights: Arrays) -> Self:
        """Another policy of the same design."""

    @cached_property
    def sha256(self) -> str:
        """Identifies the policy, whichever file it came from."""
        return checksum(self.weights, self.design)

    def save(self, path: Path, half: bool = False) -> None:
        """With `half`, the built-in network's weights are rounded to 16 bits."""
        info, weights = self.info | {"design": self.design}, self.weights
        if half and isinstance(self, Policy):
            weights = {name: array.astype(np.float16) for name, array in weights.items()}
        write_tensors(Path(path), "policy", FORMAT_VERSION, weights, info)


class Policy(AnyPolicy):
    """The built-in network, run by kernels and without torch.

    `weights` has the names and shapes of the trainer's torch module, and under `beliefs/`, those
    of a belief network if the encoder asks for one.
    """

    _belief_layers: layers.Layers | None = None

    def __init__(
        self, weights: Arrays, info: Mapping[str, Any] | None = None, encoder: str | None = None
    ) -> None:
        self.weights, self.info = weights, dict(info or {})
        self.encoder = find_encoder(encoder or unnamed_encoder(weights))
        self.design = {"encoder": self.encoder.name}
        own, believer = without_beliefs(weights), section(weights, BELIEFS)
        questions = questions_of(self.encoder)
        beliefs_fit = _fits(believer, questions) if self.encoder.has_beliefs else not believer
        if not (beliefs_fit and _fits(own, self.encoder)):  # kernels check no bounds
            raise EuchreError(
                f"These are not the weights of a policy network with {self.encoder.name} inputs."
            )
        self._layers = layers.packed(own)
        if believer:
            self._belief_layers = layers.packed(believer)
        self.sizes: list[int] = layer_sizes(own)

    @property
    def detailed(self) -> bool:
        return self.encoder.name == "detailed"

    def encode(self, views: Tables) -> Codes:
        codes = self.encoder.encode(views)
        if self._belief_layers:
            add_beliefs(views, codes, self._belief_layers)
        return codes

    def probabilities(self, codes: Codes) -> Floats:
        return layers.probabilities(checked_codes(codes, self.encoder.code), self._layers)

    def with_weights(self, weights: Arrays) -> Self:
        return type(self)(weights, encoder=self.encoder.name)

    @classmethod
    def load(cls, path: str | Path) -> Policy:
        """The built-in network in a weights file or run folder. `load_policy` takes any network."""
        policy = load_policy(path)
        assert isinstance(policy, Policy)  # a user's module is refused, as it is not trusted
        return policy if cls is Policy else cls(policy.weights, policy.info, policy.encoder.name)


def without_beliefs(weights: Arrays) -> Arrays:
    return {name: array for name, array in weights.items() if not name.startswith(f"{BELIEFS}/")}


def _fits(weights: Arrays, encoder: Encoder) -> bool:
    if np.ndim(weights.get("input", 0)) != 2:
        return False
    sizes, outputs = layer_sizes(weights), encoder.num_outputs
    wanted: dict[str, tuple[int, ...]] = {"input": (encoder.num_inputs, sizes[0])}
    for layer, (before, size) in enumerate(pairwise(sizes)):
        wanted |= {f"hidden.{layer}.weight": (size, before), f"hidden.{layer}.bias": (size,)}
    wanted |= {"output.weight": (outputs, sizes[-1]), "output.bias": (outputs,)}
    if encoder.num_traits:
        wanted["traits"] = encoder.num_traits, sizes[-1]
    narrow = all(shape[0] < 2**16 for shape in wanted.values())  # kernels index in 16 bits
    floats = all(getattr(each, "dtype", None) == np.float32 for each in weights.values())
    return {name: np.shape(each) for name, each in weights.items()} == wanted and narrow and floats


def unnamed_encoder(weights: Arrays) -> str:
    """The encoder of weights that come with no name for it, as in a checkpoint of format 1."""
    if section(weights, BELIEFS):
        return "beliefs"
    return "detailed" if "traits" in weights else "plain"


def load_policy(path: str | Path, trust_code: bool = False) -> AnyPolicy:
    """Read a weights file, or the latest weights of a run folder."""
    file = weights_file(path)
    weights, info, version = read_versioned(file, "policy", FORMAT_VERSION)
    design = info.pop("design", None) or {"encoder": _ENCODER_OF_FORMAT.get(version)}
    damaged = DamagedFileError(f"{file} does not hold a policy network. Use another copy.")
    if not isinstance(design, dict) or not all(np.isfinite(a).all() for a in weights.values()):
        raise damaged
    if "module" in design:
        require_trust(f"{path} was trained from a user's module. Loading it", trust_code)
        from euchre_agents.network.user_module import ModulePolicy, UserModule

        return ModulePolicy(UserModule.rebuilt(design, weights), info)
    encoder = find_encoder(str(design.get("encoder")))
    weights = {name: a.astype("f4") if a.dtype == np.float16 else a for name, a in weights.items()}
    try:
        return Policy(weights, info, encoder.name)
    except EuchreError:
        raise damaged from None


def weights_file(path: str | Path) -> Path:
    path = Path(path)
    if not path.is_dir():
        return path
    if not (path / LATEST_POLICY).exists():
        raise EuchreError(f"{path} has no {LATEST_POLICY}. Name a run folder or a weights file.")
    return path / LATEST_POLICY
