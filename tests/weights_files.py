"""Writing weights files, sound or not, without training."""

from pathlib import Path

from euchre_agents.network.policy_file import StoredPolicy
from euchre_agents.support.tensor_file import packed_tensors


def save(policy, path):
    Path(path).write_bytes(StoredPolicy.of(policy).content())


def write_tensors(path, kind, version, arrays, info):
    Path(path).write_bytes(packed_tensors(kind, version, arrays, info))
