"""The training loop: play a hand at every table, learn from it, repeat."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from threading import Event

import numpy as np

from euchre_agents.bots.policy import CHAMPION
from euchre_agents.loading import load_bot
from euchre_agents.network.policy import Policy
from euchre_agents.ppo.checkpoints import Progress, load_checkpoint
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.errors import TrainingStopped
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import SecondThread, use_threads
from euchre_agents.ppo.ranks import Ranks, join_ranks
from euchre_agents.ppo.recorder import Recorder
from euchre_agents.ppo.run_folder import check_length, claim
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.tensor_file import Arrays


def train(
    config: Config,
    folder: Path | str,
    resume: bool = False,
    watch: Callable[[Progress], None] = lambda progress: None,
    stop: Event | None = None,
) -> Progress:
    """Train in `folder` until `config.total_steps`, or until `stop` is set.

    `watch` is called at the start and after every update. Under torchrun every rank calls this;
    rank 0's config is the one used, and only rank 0 touches the folder.
    """
    folder, stop = Path(folder), stop or Event()
    try:
        with join_ranks(config.device) as ranks, ExitStack() as stack:
            config = _agreed(config, ranks)
            second = stack.enter_context(use_threads(config.threads, one_stream=ranks.size > 1))
            learner, tables, progress, recorder = _begin(config, folder, resume, ranks, stack)
            watch(progress)
            stopping = False
            while progress.steps < config.total_steps and not stopping:
                steps_before = progress.steps
                figures = advance(learner, tables, progress, second)
                if recorder:
                    recorder.after_update(steps_before, figures)
                watch(progress)
                stopping = bool(ranks.total(np.array([int(stop.is_set())]))[0])
            if recorder:
                recorder.save()
    except OSError as error:
        raise TrainingStopped(
            f"Cannot write to {folder}: {error.strerror or error}. If the disk is full, make room."
        ) from None
    return progress


def advance(
    learner: Learner, tables: SelfPlay, progress: Progress, second: SecondThread
) -> Figures:
    """One update of PPO."""
    batches = tables.collect(learner.player(), progress.updates, second)
    figures = learner.update(batches, progress.steps, second)

    steps_before, every = progress.steps, learner.config.pool.snapshot_every
    progress.steps += int(learner.ranks.total(np.array([sum(map(len, batches))]))[0])
    progress.updates += 1
    if steps_before == 0 or progress.steps // every > steps_before // every:
        tables.remember(learner.policy())
    return figures


def _agreed(config: Config, ranks: Ranks) -> Config:
    shared = ranks.share({}, config.model_dump(mode="json"))[1]
    return Config.model_validate(shared | {"device": config.device, "threads": config.threads})


def _begin(
    config: Config, folder: Path, resume: bool, ranks: Ranks, stack: ExitStack
) -> tuple[Learner, SelfPlay, Progress, Recorder | None]:
    """Bring every rank to the run's last checkpoint, or to its start."""
    tables, arrays, progress = SelfPlay(config, ranks), Arrays(), Progress()
    if ranks.rank == 0:
        # Whatever a typing error can break is loaded before the folder is made.
        opponents = {name: load_bot(name) for name in config.evaluation.opponents}
        if not (resume and any(folder.glob("checkpoints/*.safetensors"))):
            arrays = starting_weights(config)
        stack.enter_context(claim(folder, config, resume))
        arrays, progress = load_checkpoint(folder, _warn) or (arrays, progress)
        check_length(folder, config, progress.steps)
    arrays, fields = ranks.share(arrays, asdict(progress))
    progress = Progress(**fields)
    learner = Learner(config, ranks, arrays)
    tables.restore(arrays)
    recorder = Recorder(folder, learner, tables, progress, opponents) if ranks.rank == 0 else None
    return learner, tables, progress, recorder


def starting_weights(config: Config) -> Arrays:
    """The part of a checkpoint that `start_from` gives."""
    if config.start_from is None:
        return {}
    path = CHAMPION if config.start_from == "champion" else Path(config.start_from).expanduser()
    return {f"actor/{name}": array for name, array in Policy.load(path).weights.items()}


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
