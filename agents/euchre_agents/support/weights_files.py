"""Where a run folder keeps its weights."""

import os
from pathlib import Path

from euchre_env.errors import EuchreError, nearest_hint

LATEST_POLICY, BEST_POLICY = "policy.safetensors", "best.safetensors"
CHECKPOINTS, PAST_POLICIES = "checkpoints", "policies"  # folders, with a file for some steps
NAMED_POLICIES = "networks"  # a folder, with a file for each key of the algorithm's `networks`


def step_file(folder: Path, steps: int) -> Path:
    return folder / f"step-{steps:012d}.safetensors"


def step_files(folder: Path) -> dict[int, Path]:
    """The files in `folder` that `step_file` names, by step, earliest first."""
    files = (file for file in folder.glob("step-*.safetensors") if file.stem[5:].isdecimal())
    return dict(sorted((int(file.stem[5:]), file) for file in files))


def saved_policies(run: str | Path) -> dict[int, Path]:
    """The policies that a run folder saved along the way."""
    return step_files(Path(os.path.expanduser(run), PAST_POLICIES))


def weights_file(path: str | Path, which: str = "") -> Path:
    """`path` itself, or a run folder's latest weights, or those that `RUN@which` stands for."""
    path = Path(os.path.expanduser(path))
    if which:
        choices = {str(step): file for step, file in saved_policies(path).items()}
        named = [*path.glob(BEST_POLICY), *(path / NAMED_POLICIES).glob("*.safetensors")]
        choices |= {file.stem.lower(): file for file in named}
        step = which.replace("_", "")
        if (key := str(int(step)) if step.isdecimal() else which.lower()) not in choices:
            hint = nearest_hint(key, choices) if choices else "Name a run folder that has some."
            raise EuchreError(f"{path} has no saved policy {which!r}. {hint}")
        return choices[key]
    if not path.is_dir():
        return path
    if not (path / LATEST_POLICY).exists():
        raise EuchreError(f"{path} has no {LATEST_POLICY}. Name a run folder or a weights file.")
    return path / LATEST_POLICY
