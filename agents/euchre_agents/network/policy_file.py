"""Weights files: a policy's weights, its design, and what is known of its training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from euchre_agents.network.inputs import find_encoder
from euchre_agents.network.policy import AnyPolicy, Design, MixedPolicy, Policy
from euchre_agents.support.tensor_file import (
    Arrays,
    DamagedFileError,
    packed_tensors,
    read_bytes,
    section,
    unpacked_tensors,
)
from euchre_agents.support.user_code import require_trust
from euchre_agents.support.weights_files import weights_file
from euchre_env.errors import EuchreError

FORMAT_VERSION = 4

_ENCODER_OF_FORMAT = {1: "plain", 2: "detailed"}  # later formats store its name
_PACKAGED_MODULE = "euchre_agents.network.trainable.lite:Lite"


class StoredPolicy(NamedTuple):
    """A policy as plain data. None of its code runs until it is built."""

    weights: Arrays
    design: Design
    info: dict[str, Any]

    @classmethod
    def of(cls, policy: AnyPolicy) -> "StoredPolicy":
        return cls(policy.weights, policy.design, policy.info)

    @classmethod
    def read(cls, content: bytes, name: object) -> "StoredPolicy":
        """From the content of a weights file, which messages call `name`."""
        arrays, info, version = unpacked_tensors(content, name, "policy", FORMAT_VERSION)
        design = info.pop("design", None) or {"encoder": _ENCODER_OF_FORMAT.get(version)}
        if not isinstance(design, dict):
            raise _damaged(name)
        weights = {key: a.astype("f4") if a.dtype == np.float16 else a for key, a in arrays.items()}
        return cls(weights, design, info)

    def content(self, half: bool = False) -> bytes:
        """Its weights file. `half` rounds the weights to 16 bits."""
        weights = {
            name: array.astype(np.float16) if half and array.dtype == np.float32 else array
            for name, array in self.weights.items()
        }
        info = self.info | {"design": self.design}
        return packed_tensors("policy", FORMAT_VERSION, weights, info)

    def build(self, name: object, trust_code: bool) -> AnyPolicy:
        policy = _built(self.weights, self.design, name, trust_code)
        policy.info = dict(self.info)
        return policy


def load_policy(path: str | Path, trust_code: bool = False) -> AnyPolicy:
    """Read a weights file, or the latest weights of a run folder."""
    file = weights_file(path)
    return StoredPolicy.read(read_bytes(file, "policy"), file).build(path, trust_code)


def runs_users_code(design: Mapping[str, Any]) -> bool:
    """Whether to build `design` runs code other than this package's own, and so needs trust."""
    if design.get("module") == _PACKAGED_MODULE:
        return bool(design.get("files") or design.get("arguments"))
    return "module" in design


def _built(weights: Arrays, design: Mapping[str, Any], name: object, trust_code: bool) -> AnyPolicy:
    if "members" in design:
        members = [
            _built(section(weights, str(number)), member, name, trust_code)
            for number, member in enumerate(design["members"])
        ]
        return MixedPolicy(members, design["shares"])
    if runs_users_code(design):
        require_trust(f"{name} was trained from a user's module. Loading it", trust_code)
    if "module" in design:
        from euchre_agents.network.trainable.user_module import rebuilt_policy

        return rebuilt_policy(dict(design), weights, {})
    encoder = find_encoder(str(design.get("encoder")))
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise _damaged(name)
    try:
        return Policy(weights, None, encoder.name, design.get("tie_loners", True))
    except EuchreError:
        raise _damaged(name) from None


def _damaged(name: object) -> DamagedFileError:
    return DamagedFileError(f"{name} does not hold a policy network. Use another copy.")
