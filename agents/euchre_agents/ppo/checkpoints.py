"""Everything a run needs to go on, in files that are atomic, versioned and checksummed."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from euchre_agents.network.policy import LATEST_POLICY
from euchre_agents.ppo.run_folder import RunFolderError
from euchre_agents.tensor_file import Arrays, DamagedFileError, read_tensors, write_tensors

FORMAT_VERSION = 1


@dataclass
class Progress:
    steps: int = 0  # decisions learned from
    updates: int = 0
    win_rates: dict[str, float] = field(default_factory=dict)  # the latest, by opponent
    best_win_rate: float = -1.0  # the highest mean of those so far


def step_file(folder: Path, steps: int) -> Path:
    folder.mkdir(exist_ok=True)
    return folder / f"step-{steps:012d}.safetensors"


def save_checkpoint(run: Path, arrays: Arrays, progress: Progress, keep: int) -> None:
    path = step_file(run / "checkpoints", progress.steps)
    write_tensors(path, "checkpoint", FORMAT_VERSION, arrays, asdict(progress))
    for old in _newest_first(run)[keep:]:
        old.unlink()


def load_checkpoint(run: Path, warn: Callable[[str], None]) -> tuple[Arrays, Progress] | None:
    """The newest checkpoint that is whole, or None if none was ever written."""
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
        return arrays, Progress(**progress)
    if damaged or (run / LATEST_POLICY).exists():
        names = f"damaged: {', '.join(path.name for path in damaged)}" if damaged else "missing"
        raise RunFolderError(
            f"The checkpoints of {run} are all {names}. Begin a new run from its weights "
            "with --set start_from=FOLDER."
        )
    return None


def _newest_first(run: Path) -> list[Path]:
    return sorted((run / "checkpoints").glob("step-*.safetensors"), reverse=True)
