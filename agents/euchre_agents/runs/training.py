"""The loop of every run: update, record, and stop or go on."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from euchre_agents.bots.names import BotName
from euchre_agents.runs import resuming
from euchre_agents.runs.checkpoints import Checkpoint
from euchre_agents.runs.folder import claim, restarts
from euchre_agents.runs.machine import device_of
from euchre_agents.runs.progress import Progress
from euchre_agents.runs.recorder import Recorder
from euchre_agents.runs.snapshot import Input, Snapshot
from euchre_agents.runs.trainer import started
from euchre_agents.settings.config import Config
from euchre_agents.settings.unused_keys import check_all_used
from euchre_agents.support.ranks import Ranks, join_ranks
from euchre_agents.support.training_errors import StopTraining


def train(
    config: Config,
    folder: Path | str,
    resume: bool = False,
    watch: Callable[[Progress], object] = lambda progress: None,
    stop: Event | None = None,
    trust_code: bool = False,
    *,
    snapshot: Snapshot | None = None,
) -> Progress:
    """Train in `folder` until `config.total_steps`, or until `stop` is set.

    `watch` is called at the start and after every update. If it raises, the run is saved and
    ends: quietly for `StopTraining`. `trust_code` allows code that a stored run or policy holds.
    `snapshot` has inputs that were read earlier, as a sweep's are. Under torchrun every rank calls
    this; rank 0's config is used, and only it needs the folder.
    """
    check_all_used(config)
    folder, stop, resume = Path(folder), stop or Event(), resume or restarts() > 0
    snapshot = replace(snapshot or Snapshot(), trust_code=trust_code)
    with ExitStack() as stack:
        ranks = stack.enter_context(join_ranks(device_of(config)))
        checkpoint, content, recorder = None, b"", None
        if ranks.rank == 0 and resume and resuming.has_begun(folder):
            stack.enter_context(claim(folder, resume))
            checkpoint, content = resuming.last_checkpoint(folder)
            config, snapshot = resuming.resumed_inputs(folder, checkpoint, config, snapshot)
        elif ranks.rank == 0:
            snapshot = snapshot.of(config, keeping_others=True)
        if ranks.size > 1:
            config, snapshot, content = _shared_start(ranks, config, snapshot, content)
            checkpoint = checkpoint or (Checkpoint.read(content, folder) if content else None)
        del content

        trainer = stack.enter_context(started(config, snapshot, ranks, checkpoint))
        progress = trainer.run.state
        if ranks.rank == 0:
            if not checkpoint:  # only now, so that a config with a mistake leaves no folder
                stack.enter_context(claim(folder, resume))
            recorder = Recorder(folder, trainer, stop, checkpoint.best if checkpoint else b"")
            stack.enter_context(closing(recorder)).begin()
        del checkpoint

        while True:
            raised = _raised_by(watch, progress)
            is_stopping = ranks.total(np.array([int(stop.is_set() or raised is not None)]))[0]
            if is_stopping or progress.steps >= progress.total_steps:
                break
            metrics = trainer.update()
            if recorder:
                recorder.after_update(metrics)
        if recorder:
            recorder.save(is_last=True)
    if raised and not isinstance(raised, StopTraining):
        raise raised
    return progress


def _shared_start(
    ranks: Ranks, config: Config, snapshot: Snapshot, checkpoint: bytes
) -> tuple[Config, Snapshot, bytes]:
    """Rank 0's, with this host's own device and threads. Other hosts need no files."""
    files = snapshot.paths() | {"checkpoint": checkpoint}
    arrays, info = ranks.share(
        {path: np.frombuffer(content, np.uint8) for path, content in files.items()},
        {
            "config": config.model_dump(mode="json"),
            "index": snapshot.index(),
            "trust": [snapshot.names_are_stored, snapshot.unnamed],
        },
    )
    files = {path: array.tobytes() for path, array in arrays.items()}
    inputs = {
        entry["name"]: Input(
            BotName(**entry["meaning"]), {path: files[f"{n}/{path}"] for path in entry["sha256"]}
        )
        for n, entry in enumerate(info["index"])
    }
    own = {"device": config.device, "threads": config.threads}
    shared = Snapshot(inputs, snapshot.trust_code, *info["trust"])
    return Config.model_validate(info["config"] | own), shared, files["checkpoint"]


def _raised_by(watch: Callable[[Progress], object], progress: Progress) -> Exception | None:
    try:
        watch(progress)
    except Exception as error:
        return error
    return None
