"""A run's folder: who may use it, and the config it remembers. Imports neither torch nor numba."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from euchre_agents.settings.config import Config
from euchre_agents.settings.files import config_text, load_config
from euchre_env.errors import EuchreError
from euchre_env.files import PARTIAL_SUFFIX, as_text, locked, remove, write_atomically

FORMAT_VERSION = 1
RUNS = Path("runs")
CONFIG, RECORD, LOCK, INPUTS = "config.yaml", "run.json", ".lock", "inputs"

_LITTER = (LOCK, ".DS_Store", "Thumbs.db", "desktop.ini")  # a folder of these alone is empty


class RunFolderError(EuchreError):
    """A folder that is in use, already used, or holds no run that can be resumed."""


def new_folder(name: str) -> Path:
    """An unused `runs/<name>-<time>`."""
    stem = f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
    folders = (RUNS / (f"{stem}-{number}" if number else stem) for number in range(10**6))
    return next(folder for folder in folders if not folder.exists())


def latest_folder(name: str) -> Path:
    """The newest folder that `new_folder(name)` has made."""
    pattern = re.compile(re.escape(name) + r"-\d{8}-\d{6}(-\d+)?")
    folders = [folder for folder in RUNS.glob("*") if pattern.fullmatch(folder.name)]
    if not folders:
        raise RunFolderError(f"{RUNS} has no run of {name} to resume. Name one with --run-dir.")
    return max(folders)


def stored_config(folder: Path, settings: Sequence[str] = ()) -> Config:
    if not (folder / CONFIG).is_file():
        raise RunFolderError(
            f"{folder} holds no run to resume: it has no {CONFIG}. Check the path, or add --config "
            "to start one there."
        )
    return load_config(folder / CONFIG, settings, is_stored=True)


def restarts() -> int:
    """How often torchrun has restarted this job. A restarted job goes on from its checkpoint."""
    return int(os.environ.get("TORCHELASTIC_RESTART_COUNT", "0"))


@contextmanager
def claim(folder: Path, resume: bool) -> Iterator[None]:
    """Hold `folder` for one process, if a run may start or go on in it."""
    in_use = RunFolderError(
        f"Another process is training in {folder}. Stop it, or choose another --run-dir."
    )
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder / LOCK, in_use))
        except OSError as error:
            raise RunFolderError(
                f"Cannot use {folder} as a run folder: {error.strerror}. Choose another --run-dir."
            ) from None
        _check(folder, resume)
        for unfinished in folder.rglob(f"*{PARTIAL_SUFFIX}"):  # left by a kill
            remove(unfinished)
        yield


def describe(folder: Path, config: Config, start: Mapping[str, Any]) -> None:
    """Write the resolved config, and add the facts of this start to the run's record."""
    write_atomically(folder / CONFIG, config_text(config).encode())
    record = {"format": FORMAT_VERSION, "seed": config.seed, "starts": [*starts(folder), start]}
    write_atomically(folder / RECORD, json.dumps(record, indent=2).encode() + b"\n")


def starts(folder: Path) -> list[dict[str, Any]]:
    """What the run's record says of each time that it was started."""
    try:
        record = json.loads(as_text((folder / RECORD).read_bytes()))
        is_newer, found = record["format"] > FORMAT_VERSION, list(map(dict, record["starts"]))
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError, RecursionError):
        raise RunFolderError(f"{folder / RECORD} is damaged. Delete it to go on.") from None
    if is_newer:
        raise RunFolderError(f"{folder} was written by a newer release. Upgrade the package.")
    return found


def _check(folder: Path, resume: bool) -> None:
    if all(path.name in _LITTER or path.suffix == PARTIAL_SUFFIX for path in folder.iterdir()):
        return
    if not (folder / CONFIG).is_file():
        raise RunFolderError(
            f"{folder} is not empty, and has no run's {CONFIG}. Choose another --run-dir."
        )
    if not resume:
        raise RunFolderError(
            f"{folder} already holds a run. Add --resume to go on with it, "
            "or choose another --run-dir."
        )
    starts(folder)
