"""All that surrounds the algorithm: starting or resuming, keeping ranks in step, and stopping."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from threading import Event

import numpy as np
import torch

from euchre_agents.ppo import run_folder
from euchre_agents.ppo.checkpoints import Progress, has_checkpoints, load_checkpoint
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.errors import StopTraining
from euchre_agents.ppo.held_inputs import HeldInputs
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import Workers, use_threads
from euchre_agents.ppo.memory import within_memory
from euchre_agents.ppo.ranks import Ranks, find_device, join_ranks
from euchre_agents.ppo.recorder import Examiner, Recorder, writing_to
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.support.outputs import say
from euchre_agents.support.tensor_file import Arrays

_CHECK_EVERY = 10  # updates, between comparisons of the ranks' weights


@dataclass
class Run:
    learner: Learner
    tables: SelfPlay
    progress: Progress
    workers: Workers
    recorder: Recorder | None  # on rank 0
    stop: Event
    _has_drifted: bool = False

    def goes_on(self, watch: Callable[[Progress], object]) -> bool:
        """Show the run to `watch`, and agree with the other ranks whether to make an update."""
        raised = None
        try:
            watch(self.progress)
        except Exception as error:
            raised = error
        ranks, progress = self.learner.ranks, self.progress
        stopping = ranks.total(np.array([int(self.stop.is_set() or raised is not None)]))[0]
        if not stopping and progress.steps < progress.total_steps:
            # Dropout and the like draw from torch's stream, which a checkpoint need not then hold.
            seed = np.random.SeedSequence([self.learner.config.seed, ranks.rank, progress.updates])
            torch.manual_seed(int(seed.generate_state(1)[0]))
            return True
        if self.recorder:
            self.recorder.save()
        if raised and not isinstance(raised, StopTraining):
            raise raised
        return False

    def record(self, figures: Figures) -> None:
        ranks, progress = self.learner.ranks, self.progress
        if ranks.size > 1:
            # Such as a batch norm's statistics, which each rank gathers from its own hands.
            ranks.average(
                [each for each in self.learner.actor.buffers() if each.is_floating_point()]
            )
            if progress.updates % _CHECK_EVERY == 0 or progress.steps >= progress.total_steps:
                self._match_ranks()
        if self.recorder:
            self.recorder.after_update(figures)

    def _match_ranks(self) -> None:
        """Unlike processors round differently, so equal gradients need not keep weights equal."""
        state, ranks = self.learner.state(), self.learner.ranks
        if ranks.agree(zlib.crc32(b"".join(state[name].tobytes() for name in sorted(state)))):
            return
        self.learner.restore(ranks.share(state, {})[0])
        if ranks.rank == 0 and not self._has_drifted:
            _warn(
                "The ranks' weights do not match, as happens on unlike processors or versions of "
                f"torch. All take rank 0's every {_CHECK_EVERY} updates; a resume may not be exact."
            )
        self._has_drifted = True


@contextmanager
def open_run(
    config: Config, folder: Path, resume: bool, stop: Event, trust_code: bool
) -> Iterator[Run]:
    """Bring every rank to the run's last checkpoint, or to its start."""
    with ExitStack() as stack:
        ranks = stack.enter_context(join_ranks(config.device))
        stack.enter_context(torch.random.fork_rng(devices=[]))
        resume, claimed = resume or run_folder.restarts() > 0, False
        held, saved, progress = HeldInputs(config, trust_code), Arrays(), Progress()
        if ranks.rank == 0:
            if claimed := resume and has_checkpoints(folder):
                config = run_folder.config_to_resume(folder, config)
                stack.enter_context(run_folder.claim(folder, config, resume))
                saved, progress = load_checkpoint(folder, _warn)
                run_folder.check_length(folder, config, progress.steps)
                held = HeldInputs.of_run(folder, config, saved, trust_code)
            else:
                held = HeldInputs.gather(config, trust_code)
                saved = held.starting_point()
                for warning in config.warnings():
                    _warn(warning)
        held = held.shared(ranks)
        config, (saved, fields) = held.config, ranks.share(saved, asdict(progress))
        progress = replace(Progress(**fields), total_steps=config.total_steps)

        # Whatever a typing error can break is loaded before a new run's folder is made.
        stack.enter_context(within_memory(config))
        learner, tables = Learner(config, ranks, saved), SelfPlay(config, ranks, held)
        tables.restore(saved)
        workers = stack.enter_context(use_threads(config.threads, "module" in learner.design))
        recorder = None
        if ranks.rank == 0:
            examiner = Examiner(held, stop)
            if not claimed:
                stack.enter_context(run_folder.claim(folder, config, resume))
            with writing_to(folder):
                recorder = Recorder(folder, learner, tables, progress, examiner, held, saved)
        yield Run(learner, tables, progress, workers, recorder, stop)


def check(config: Config, trust_code: bool = False) -> None:
    """Raise whatever `train` would refuse a new run for, without training."""
    held, ranks = HeldInputs.gather(config, trust_code), Ranks(find_device(config.device))
    with within_memory(config):
        Learner(config, ranks, held.starting_point())
        SelfPlay(config, ranks, held)
    Examiner(held, Event())


def _warn(message: str) -> None:
    say(f"warning: {message}")
