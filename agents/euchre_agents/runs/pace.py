"""How fast a config trains on this machine."""

import time

from euchre_agents.runs.snapshot import Snapshot
from euchre_agents.runs.trainer import started
from euchre_agents.runs.training import device_of
from euchre_agents.settings.config import Config
from euchre_agents.support.ranks import Ranks, find_device


def decisions_a_second(config: Config, seconds: float, trust_code: bool = False) -> float:
    """The speed of a trial of about `seconds`, of which nothing is kept."""
    snapshot = Snapshot(trust_code=trust_code).of(config)
    with started(config, snapshot, Ranks(find_device(device_of(config)))) as trainer:
        run = trainer.run
        run.count(config.total_steps // 2)  # past any warm-up
        trainer.update()  # loads the kernels
        start, decisions = time.perf_counter(), 0
        while not decisions or time.perf_counter() - start < seconds:
            run.state.steps = before = config.total_steps // 2
            trainer.update()
            decisions += run.steps - before
        return decisions / (time.perf_counter() - start)
