"""What sweeps and comparisons both ask of a run. Imports neither torch nor numba."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from euchre_agents.runs.folder import CONFIG, INPUTS, RECORD
from euchre_agents.runs.snapshot import Index, stored_index
from euchre_agents.support.tensor_file import Tensors, read_tensors
from euchre_agents.support.weights_files import CHECKPOINTS, LATEST_POLICY, step_files
from euchre_env.errors import EuchreError

MAX_RUNS = 1000


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and any(
        (folder / name).exists() for name in (RECORD, LATEST_POLICY)
    )


def read_policy(folder: Path) -> Tensors:
    """A run's latest policy, in any format. No code is run."""
    return read_tensors(folder / LATEST_POLICY, "policy", newest=sys.maxsize)


def steps_done(folder: Path, total_steps: int) -> int:
    """By its latest policy, if any. A run is a step short until its last point is measured."""
    try:
        info = read_policy(folder).info
        steps = int(info["steps"])
    except (EuchreError, KeyError):
        return 0
    return min(steps, total_steps - 1) if "owes_point" in info else steps


def inputs_of(folder: Path) -> Index:
    """What a run began with, by its `inputs/`, or else by its newest checkpoint that says."""
    if (index := stored_index(folder / INPUTS)) is not None:
        return index
    for path in reversed(step_files(folder / CHECKPOINTS).values()):
        with suppress(EuchreError, KeyError):
            return list(read_tensors(path, "checkpoint", sys.maxsize).info["inputs"])
    return []


def value_text(value: object) -> str:
    """A config's value as `--set` would take it."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(value_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {value_text(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)
