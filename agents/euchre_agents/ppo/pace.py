"""How fast a config trains on this machine."""

import time

from euchre_agents.ppo.checkpoints import Progress
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.machine import use_threads
from euchre_agents.ppo.ranks import Ranks, find_device
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.ppo.training import advance, starting_weights


def decisions_a_second(config: Config, seconds: float) -> float:
    """The speed of a trial of about `seconds`, of which nothing is kept."""
    config = config.model_copy(
        update={"ppo": config.ppo.model_copy(update={"critic_warmup": 0}), "total_steps": 2**60}
    )
    ranks, progress = Ranks(find_device(config.device)), Progress()
    with use_threads(config.threads, one_stream=False) as second:
        learner, tables = Learner(config, ranks, starting_weights(config)), SelfPlay(config, ranks)
        advance(learner, tables, progress, second)  # loads the kernels
        start, steps = time.perf_counter(), progress.steps
        while progress.steps == steps or time.perf_counter() - start < seconds:
            advance(learner, tables, progress, second)
        return (progress.steps - steps) / (time.perf_counter() - start)
