"""What sweeps and comparisons both ask of a run. Imports neither torch nor numba."""

import json
import sys
from pathlib import Path
from typing import Any

from euchre_agents.ppo.run_folder import CONFIG, INDEX, RECORD, RunFolderError
from euchre_agents.support.tensor_file import Arrays, read_tensors
from euchre_env.errors import EuchreError

MAX_RUNS = 1000
POLICY = "policy.safetensors"


def is_run(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and any(
        (folder / name).exists() for name in (RECORD, POLICY)
    )


def read_policy(folder: Path) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the facts of a run's latest policy, in any format. No code is run."""
    return read_tensors(folder / POLICY, "policy", newest=sys.maxsize)


def steps_done(folder: Path) -> int:
    """The decisions behind a run's latest policy, or 0 if it has none that can be read."""
    try:
        return int(read_policy(folder)[1]["steps"])
    except (EuchreError, KeyError):
        return 0


def kept_files(folder: Path) -> dict[str, dict[str, str]]:
    """For each bot, network and reward that a run names, the hashes of the files it began with."""
    try:
        index = json.loads((folder / INDEX).read_bytes())
        return {entry["name"]: dict(entry["sha256"]) for entry in index["inputs"]}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        raise RunFolderError(f"{folder / INDEX} is damaged. Restore it, or delete it.") from None


def value_text(value: object) -> str:
    """A config's value as `--set` would take it."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(value_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {value_text(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value)
