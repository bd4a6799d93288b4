"""Everything that plays or learns euchre: bots, search, the arena and the trainer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from euchre_agents.arena.round_robin import evaluate
    from euchre_agents.bots.observing import ObservationBot
    from euchre_agents.loading import load_bot

# Loaded on first use, so that `--help` never waits for numba.
_LAZY = {"ObservationBot": "bots.observing", "evaluate": "arena.round_robin", "load_bot": "loading"}

__all__ = ["ObservationBot", "evaluate", "load_bot"]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
