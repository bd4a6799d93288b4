"""How fast a config trains on this machine."""

import time

from euchre_agents.ppo.checkpoints import Progress
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.held_inputs import HeldInputs
from euchre_agents.ppo.learner import Learner
from euchre_agents.ppo.machine import use_threads
from euchre_agents.ppo.memory import within_memory
from euchre_agents.ppo.ranks import Ranks, find_device
from euchre_agents.ppo.self_play import SelfPlay
from euchre_agents.ppo.training import advance


def decisions_a_second(config: Config, seconds: float, trust_code: bool = False) -> float:
    """The speed of a trial of about `seconds`, of which nothing is kept."""
    config = config.model_copy(
        update={"ppo": config.ppo.model_copy(update={"critic_warmup": 0}), "total_steps": 2**60}
    )
    ranks, held = Ranks(find_device(config.device)), HeldInputs.gather(config, trust_code)
    with within_memory(config):
        learner = Learner(config, ranks, held.starting_point())
        tables, progress = SelfPlay(config, ranks, held), Progress()
        with use_threads(config.threads, one_stream="module" in learner.design) as workers:
            advance(learner, tables, progress, workers)  # loads the kernels
            start, steps = time.perf_counter(), progress.steps
            while progress.steps == steps or time.perf_counter() - start < seconds:
                advance(learner, tables, progress, workers)
            return (progress.steps - steps) / (time.perf_counter() - start)
