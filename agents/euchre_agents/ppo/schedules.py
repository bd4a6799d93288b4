"""How the learning rates and the bonuses for exploring change over a run."""

from typing import NamedTuple

from euchre_agents.settings.config import Config

_LONER_STEPS = 5_000_000  # by when lone hands are played well enough to need no bonus


class Schedule(NamedTuple):
    """The values for one update."""

    learning_rate: float
    critic_learning_rate: float
    entropy: float
    bid_floor: float
    loner_bonus: float  # negative for a cost
    warming_up: bool  # a new critic is catching up with a policy that is already trained
    belief_learning_rate: float


def schedule_at(step: int, config: Config) -> Schedule:
    ppo, total = config.ppo, config.total_steps
    left = min(1.0, (1 - step / total) / (1 - ppo.hold))
    early = max(0, 1 - step / min(_LONER_STEPS, total / 2))
    return Schedule(
        learning_rate=ppo.learning_rate * left,
        critic_learning_rate=ppo.critic_learning_rate * left,
        belief_learning_rate=ppo.belief_learning_rate * left,
        entropy=ppo.entropy_end + (ppo.entropy_start - ppo.entropy_end) * left**2,
        bid_floor=ppo.bid_floor * left**2,
        loner_bonus=ppo.loner_bonus * early - ppo.loner_cost,
        warming_up=config.start_from is not None and step < min(ppo.critic_warmup, total // 5),
    )
