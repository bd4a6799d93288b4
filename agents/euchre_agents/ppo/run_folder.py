"""A run's folder: who may use it, and the config it remembers. Imports neither torch nor numba."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from euchre_agents.ppo.config import Config
from euchre_agents.ppo.config_file import config_text, load_config
from euchre_agents.ppo.released_configs import released_configs
from euchre_env.errors import EuchreError
from euchre_env.files import PARTIAL_SUFFIX, write_atomically

FORMAT_VERSION = 1
RUNS = Path("runs")
CONFIG, RECORD, LOCK = "config.yaml", "run.json", ".lock"
INPUTS, INDEX = "inputs", "inputs/index.json"  # copies of the files that the config names

# Keys that a resumed run may change. None of them but the first alters what is learned.
FREE_KEYS = ("total_steps", "device", "precision", "threads", "checkpoints")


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
            f"{folder} holds no run to resume. Check the path, or add --config to start one there."
        )
    return load_config(folder / CONFIG, settings).as_stored()


def restarts() -> int:
    """How often torchrun has restarted this job. A restarted job goes on from its checkpoint."""
    return int(os.environ.get("TORCHELASTIC_RESTART_COUNT", "0"))


def conflicts(folder: Path, config: Config) -> list[str]:
    """Why the run in `folder` cannot go on under `config`: a phrase for each key."""
    stored = stored_config(folder).meaning()
    return [
        f"{key} is {json.dumps(stored[key])} in the run, not {json.dumps(value)}"
        for key, value in config.meaning().items()
        if value != stored[key] and key.partition(".")[0] not in FREE_KEYS
    ]


def config_to_resume(folder: Path, config: Config) -> Config:
    """The run's own config, with the free keys of `config`, if `config` describes that run.

    It does so too if it is a packaged config that has been improved since the run began.
    """
    stored = stored_config(folder)
    readings = [config]
    if stored.advantages is None:  # today's packaged configs all set it
        readings += [_as_released(config, stored, *each) for each in released_configs().items()]
    for reading in readings:
        if not conflicts(folder, reading):
            free = {key: getattr(reading, key) for key in FREE_KEYS}
            return config.model_copy(update=dict(stored) | free)
    return config


def _as_released(config: Config, stored: Config, name: str, released: Config) -> Config:
    """`config`, with what it has from the packaged config `name` as the last release had it."""
    given, kept = config.flat(), stored.flat()
    now, then = load_config(name).flat(), released.flat()
    values: dict[str, Any] = {}
    for key, value in given.items():
        section, _, inner = key.rpartition(".")
        value = then[key] if value == now[key] != kept[key] else value
        (values.setdefault(section, {}) if section else values)[inner] = value
    with suppress(ValueError):  # a mixture that is not a config at all
        return Config.model_validate(values)
    return config


@contextmanager
def claim(folder: Path, config: Config, resume: bool) -> Iterator[None]:
    """Hold `folder` for one process, if `config` may start or go on in it."""
    lock = FileLock(folder / LOCK)
    try:
        if folder.is_dir() and not (folder / LOCK).exists():
            _check(folder, config, resume)  # leave no lock file in a folder that is not ours
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise RunFolderError(
            f"Another process is training in {folder}. Stop it, or choose another --run-dir."
        ) from None
    except OSError as error:
        raise RunFolderError(
            f"Cannot use {folder} as a run folder: {error.strerror}. Choose another --run-dir."
        ) from None
    try:
        _check(folder, config, resume)
        for unfinished in folder.rglob(f"*{PARTIAL_SUFFIX}"):  # left by a kill
            unfinished.unlink()
        yield
    finally:
        lock.release()


def check_length(folder: Path, config: Config, steps_done: int) -> None:
    """Refuse to shorten a run to less than it has done, which would only lose its real length."""
    if steps_done > config.total_steps < stored_config(folder).total_steps:
        raise RunFolderError(
            f"Cannot resume {folder} with total_steps {config.total_steps:,}: it has already done "
            f"{steps_done:,}. Give only --run-dir and --resume to keep the run's own length."
        )


def describe(folder: Path, config: Config, start: Mapping[str, Any]) -> None:
    """Write the resolved config, and add the facts of this start to the run's record."""
    write_atomically(folder / CONFIG, config_text(config).encode())
    starts = [*_record(folder).get("starts", []), start]
    record = {"format": FORMAT_VERSION, "seed": config.seed, "starts": starts}
    write_atomically(folder / RECORD, json.dumps(record, indent=2).encode() + b"\n")


def _record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        newer, _ = record["format"] > FORMAT_VERSION, list(record["starts"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise RunFolderError(f"{folder / RECORD} is damaged. Delete it to go on.") from None
    if newer:
        raise RunFolderError(f"{folder} was written by a newer release. Upgrade the package.")
    return dict(record)


def _check(folder: Path, config: Config, resume: bool) -> None:
    if not any(path.name != LOCK and path.suffix != PARTIAL_SUFFIX for path in folder.iterdir()):
        return
    if not (folder / CONFIG).is_file():
        raise RunFolderError(f"{folder} is not empty and holds no run. Choose another --run-dir.")
    if not resume:
        raise RunFolderError(
            f"{folder} already holds a run. Add --resume to go on with it, "
            "or choose another --run-dir."
        )
    _record(folder)
    if reasons := conflicts(folder, config):
        raise RunFolderError(
            f"Cannot resume {folder} with this config: {'; '.join(reasons)}. Give only "
            "--run-dir and --resume to keep the run's own config, or begin a new run from its "
            "weights with --set start_from=FOLDER."
        )
