"""Everything a run needs to go on, in files that are atomic, versioned and checksummed."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from euchre_agents.network.policy import LATEST_POLICY
from euchre_agents.ppo.run_folder import RunFolderError
from euchre_agents.support.tensor_file import Arrays, DamagedFileError, read_tensors, write_tensors

FORMAT_VERSION = 2  # format 1 has no design of the policy, no best weights and less of `Progress`


@dataclass
class Progress:
    steps: int = 0  # decisions learned from
    updates: int = 0
    win_rates: dict[str, float] = field(default_factory=dict)  # the latest, by opponent
    best_win_rate: float = -1.0  # the highest mean of those so far
    best_steps: int = 0  # when that was
    metrics: dict[str, float] = field(default_factory=dict)  # the latest point of each curve
    total_steps: int = 0
    owes_point: bool = True  # the win rates at this step are yet to be measured


def has_checkpoints(run: Path) -> bool:
    """Whether `run` has ever been saved."""
    return bool(_newest_first(run)) or (run / LATEST_POLICY).exists()


def step_file(folder: Path, steps: int) -> Path:
    folder.mkdir(exist_ok=True)
    return folder / f"step-{steps:012d}.safetensors"


def save_checkpoint(run: Path, arrays: Arrays, progress: Progress, keep: int) -> None:
    path = step_file(run / "checkpoints", progress.steps)
    write_tensors(path, "checkpoint", FORMAT_VERSION, arrays, asdict(progress))
    for old in _newest_first(run)[keep:]:
        old.unlink()


def load_checkpoint(run: Path, warn: Callable[[str], None]) -> tuple[Arrays, Progress]:
    """The newest checkpoint that is whole."""
    damaged: list[Path] = []
    for path in _newest_first(run):
        try:
            arrays, progress = read_tensors(path, "checkpoint", FORMAT_VERSION)
        except DamagedFileError:
            damaged.append(path)
            continue
        for skipped in damaged:
            warn(f"{skipped} is damaged. Going on from {path.name}.")
            skipped.replace(skipped.with_suffix(".damaged"))  # so that pruning won't count it
        return arrays, replace(Progress(**progress), owes_point=progress.get("owes_point", False))
    names = f"damaged: {', '.join(path.name for path in damaged)}" if damaged else "missing"
    raise RunFolderError(
        f"The checkpoints of {run} are all {names}. Begin a new run from its weights "
        "with --set start_from=FOLDER."
    )


def _newest_first(run: Path) -> list[Path]:
    return sorted((run / "checkpoints").glob("step-*.safetensors"), reverse=True)
