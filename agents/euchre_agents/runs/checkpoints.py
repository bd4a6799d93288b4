"""Everything a run needs to go on, in files that are atomic, versioned and checksummed."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network.layers import layer_sizes
from euchre_agents.network.policy import BELIEFS, unnamed_encoder
from euchre_agents.network.policy_file import StoredPolicy
from euchre_agents.runs.blueprint import Blueprint
from euchre_agents.runs.progress import Progress
from euchre_agents.runs.snapshot import Index
from euchre_agents.support.tensor_file import (
    Arrays,
    filed_under,
    packed_tensors,
    section,
    unpacked_tensors,
)
from euchre_agents.support.weights_files import CHECKPOINTS, step_file, step_files
from euchre_env.files import remove, write_atomically

FORMAT_VERSION = 3


@dataclass
class Checkpoint:
    progress: Progress
    blueprint: Blueprint
    inputs: Index | None  # formats 1 and 2 do not say
    algorithm: Arrays  # its attributes; in formats 1 and 2, PPO's networks and moments
    tally: NDArray[np.float64] | None  # the reward's
    snapshots: list[bytes] = field(default_factory=list)  # the pool's, as weights files
    best: bytes = b""  # the weights file of the best policy so far; format 1 has none
    version: int = FORMAT_VERSION

    def content(self) -> bytes:
        files = {f"snapshots/{n}": each for n, each in enumerate(self.snapshots)}
        files["best"] = self.best
        arrays: Arrays = {name: np.frombuffer(each, np.uint8) for name, each in files.items()}
        arrays |= filed_under("algorithm", self.algorithm) | {"tally": np.asarray(self.tally)}
        info = {"progress": asdict(self.progress), "blueprint": asdict(self.blueprint)}
        return packed_tensors("checkpoint", FORMAT_VERSION, arrays, info | {"inputs": self.inputs})

    @classmethod
    def read(cls, content: bytes, name: object) -> Checkpoint:
        arrays, info, version = unpacked_tensors(content, name, "checkpoint", FORMAT_VERSION)
        if version < 3:
            return _migrated(arrays, info, version)
        snapshots = section(arrays, "snapshots")
        return cls(
            Progress(**info["progress"]),
            Blueprint(**info["blueprint"]),
            info["inputs"],
            section(arrays, "algorithm"),
            arrays["tally"],
            [snapshots[str(number)].tobytes() for number in range(len(snapshots))],
            arrays["best"].tobytes(),
        )

    def save(self, run: Path, keep: int) -> None:
        (run / CHECKPOINTS).mkdir(exist_ok=True)
        write_atomically(step_file(run / CHECKPOINTS, self.progress.steps), self.content())
        for old in newest_first(run)[keep:]:
            remove(old)


def newest_first(run: Path) -> list[Path]:
    return list(reversed(step_files(run / CHECKPOINTS).values()))


def _migrated(arrays: Arrays, info: dict[str, Any], version: int) -> Checkpoint:
    """Formats 1 and 2 were PPO's own, with all its arrays side by side."""
    actor, beliefs = section(arrays, "actor"), section(arrays, BELIEFS)
    design = {"encoder": unnamed_encoder(actor)}
    if "design" in arrays:
        design = json.loads(arrays["design"].tobytes())
    progress = replace(Progress(**info), owes_point=info.get("owes_point", False))

    def policy(name: str) -> bytes:
        weights, facts = section(arrays, name), {"steps": progress.best_steps}
        return StoredPolicy(weights, design, facts).content() if weights else b""

    sizes = [
        layer_sizes(each) if each and "module" not in design else [] for each in (actor, beliefs)
    ]
    snapshots = list(filter(None, (policy(f"snapshot_{number}") for number in range(64))))
    tally, blueprint = arrays.get("results"), Blueprint(design, *sizes)
    return Checkpoint(progress, blueprint, None, arrays, tally, snapshots, policy("best"), version)
