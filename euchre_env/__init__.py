"""The game of euchre as reinforcement-learning environments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from euchre_env.errors import (
    DealError,
    EuchreError,
    IllegalActionError,
    RulesError,
    UnreadableActionError,
)
from euchre_env.rules import Rules

if TYPE_CHECKING:
    from euchre_env import euchre_v0
    from euchre_env.batch_env import BatchEnv, BatchStep
    from euchre_env.engine.observation import (
        OBSERVATION_LAYOUT,
        OBSERVATION_SIZE,
        STATE_LAYOUT,
        STATE_SIZE,
    )
    from euchre_env.game import Game
    from euchre_env.notation import action_name, parse_action
    from euchre_env.rendering.image import render_image
    from euchre_env.rendering.text import render_text
    from euchre_env.view import View

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and config errors never wait for numba.
_LAZY = {
    "OBSERVATION_LAYOUT": "engine.observation",
    "OBSERVATION_SIZE": "engine.observation",
    "STATE_LAYOUT": "engine.observation",
    "STATE_SIZE": "engine.observation",
    "BatchEnv": "batch_env",
    "BatchStep": "batch_env",
    "Game": "game",
    "View": "view",
    "action_name": "notation",
    "parse_action": "notation",
    "render_image": "rendering.image",
    "render_text": "rendering.text",
}

__all__ = [
    "OBSERVATION_LAYOUT",
    "OBSERVATION_SIZE",
    "STATE_LAYOUT",
    "STATE_SIZE",
    "BatchEnv",
    "BatchStep",
    "DealError",
    "EuchreError",
    "Game",
    "IllegalActionError",
    "Rules",
    "RulesError",
    "UnreadableActionError",
    "View",
    "action_name",
    "euchre_v0",
    "parse_action",
    "render_image",
    "render_text",
]

gymnasium.register(
    "euchre_env/Euchre-v0",
    entry_point="euchre_env.gym_env:EuchreEnv",
    vector_entry_point="euchre_env.vector_env:EuchreVectorEnv",
    # Either would add a wrapper, which hides `action_masks`. The environment checks for itself.
    order_enforce=False,
    disable_env_checker=True,
)
pettingzoo.register("aec", "euchre_env/euchre-v0", "euchre_env.euchre_v0:env")
pettingzoo.register("parallel", "euchre_env/euchre-v0", "euchre_env.euchre_v0:parallel_env")


def __getattr__(name: str) -> Any:
    if name == "euchre_v0":
        return import_module(f"{__name__}.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
