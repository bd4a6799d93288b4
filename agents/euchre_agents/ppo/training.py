"""The algorithm: play a hand at every table, value each move, improve the policy, and repeat."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

import numpy as np

from euchre_agents.ppo.checkpoints import Progress
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.run import check as check
from euchre_agents.ppo.run import open_run
from euchre_agents.ppo.schedules import schedule_at
from euchre_agents.ppo.self_play import SelfPlay


def train(
    config: Config,
    folder: Path | str,
    resume: bool = False,
    watch: Callable[[Progress], object] = lambda progress: None,
    stop: Event | None = None,
    trust_code: bool = False,
) -> Progress:
    """Train in `folder` until `config.total_steps`, or until `stop` is set.

    `watch` is called at the start and after every update. If it raises, the run is saved and
    ends: quietly for `StopTraining`. `trust_code` allows code that a stored run or policy holds.
    Under torchrun every rank calls this; rank 0's config is used, and only it needs the folder.
    """
    with open_run(config, Path(folder), resume, stop or Event(), trust_code) as run:
        while run.goes_on(watch):
            figures = advance(run.learner, run.tables, run.progress, run.workers)
            run.record(figures)
    return run.progress


def advance(learner: Learner, tables: SelfPlay, progress: Progress, second: Workers) -> Figures:
    """One update of PPO, on the threads of `second`."""
    schedule = schedule_at(progress.steps, learner.config)

    # 1. The policy plays one hand at every table, beside whoever the pool seats there.
    rollout = tables.play(learner.player(), progress.updates, second)

    # 2. The estimator finds each move's advantage: by replays, by a critic, or by GAE.
    for minibatch in learner.estimator.minibatches(rollout, schedule, second):
        # 3. The policy takes a step towards the better moves, clipped to stay near the old one.
        learner.step(minibatch, schedule, second)

    # 4. A policy that has beliefs about the hidden cards is shown where they were.
    learner.learn_beliefs(rollout, schedule, second)

    # 5. Count the decisions, and now and then add the policy to the pool.
    steps_before, every = progress.steps, learner.config.pool.snapshot_every
    progress.steps += int(learner.ranks.total(np.array([len(rollout)]))[0])
    progress.updates += 1
    is_due = steps_before == 0 or progress.steps // every > steps_before // every
    if is_due and tables.pool.keeps_snapshots:
        tables.remember(learner.policy())
    return learner.report(schedule)
