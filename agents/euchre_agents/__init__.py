"""Everything that plays or learns euchre: bots, search, the arena and the trainer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from euchre_agents.arena.match import play_match
    from euchre_agents.arena.round_robin import evaluate
    from euchre_agents.bots.base import Bot
    from euchre_agents.bots.observing import ObservationBot
    from euchre_agents.bots.policy import PolicyBot
    from euchre_agents.coach.estimate import estimate_moves
    from euchre_agents.experiments import compare, dataset, sweep
    from euchre_agents.exploiting import exploitability
    from euchre_agents.loading import load_bot
    from euchre_agents.ppo.checkpoints import Progress
    from euchre_agents.ppo.config import Config
    from euchre_agents.ppo.config_file import load_config
    from euchre_agents.ppo.curves import read_points
    from euchre_agents.ppo.errors import StopTraining
    from euchre_agents.ppo.training import train
    from euchre_agents.rules_file import load_rules
    from euchre_agents.search.sampler import sample_worlds
    from euchre_agents.search.solver import solve

# Loaded on first use, so that `--help` never waits for numba, nor a match for torch.
_LAZY = {
    "Bot": "bots.base",
    "Config": "ppo.config",
    "ObservationBot": "bots.observing",
    "PolicyBot": "bots.policy",
    "Progress": "ppo.checkpoints",
    "StopTraining": "ppo.errors",
    "compare": "experiments",
    "dataset": "experiments",
    "estimate_moves": "coach.estimate",
    "evaluate": "arena.round_robin",
    "exploitability": "exploiting",
    "load_bot": "loading",
    "load_config": "ppo.config_file",
    "load_rules": "rules_file",
    "play_match": "arena.match",
    "read_points": "ppo.curves",
    "sample_worlds": "search.sampler",
    "solve": "search.solver",
    "sweep": "experiments",
    "train": "ppo.training",
}

__all__ = [
    "Bot",
    "Config",
    "ObservationBot",
    "PolicyBot",
    "Progress",
    "StopTraining",
    "compare",
    "dataset",
    "estimate_moves",
    "evaluate",
    "exploitability",
    "load_bot",
    "load_config",
    "load_rules",
    "play_match",
    "read_points",
    "sample_worlds",
    "solve",
    "sweep",
    "train",
]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
