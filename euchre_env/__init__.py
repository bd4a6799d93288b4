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
    from euchre_env.engine.cards import CALL, CALL_ALONE, NUM_ACTIONS, PASS
    from euchre_env.engine.observation import (
        OBSERVATION_LAYOUT,
        OBSERVATION_SIZE,
        STATE_LAYOUT,
        STATE_SIZE,
    )
    from euchre_env.game import FinishedHand, Game
    from euchre_env.notation import ACTION_NAMES, action_name, parse_action, parse_cards
    from euchre_env.position import Move
    from euchre_env.records import RecordError, from_egn, read_egn, to_egn, write_egn
    from euchre_env.rendering.image import render_image
    from euchre_env.rendering.text import render_text
    from euchre_env.view import View

__version__ = "0.1.0"

# Loaded on first use, so that `--help` and config errors never wait for numba.
_LAZY = {
    "batch_env": ("BatchEnv", "BatchStep"),
    "engine.cards": ("CALL", "CALL_ALONE", "NUM_ACTIONS", "PASS"),
    "engine.observation": ("OBSERVATION_LAYOUT", "OBSERVATION_SIZE", "STATE_LAYOUT", "STATE_SIZE"),
    "game": ("FinishedHand", "Game"),
    "notation": ("ACTION_NAMES", "action_name", "parse_action", "parse_cards"),
    "position": ("Move",),
    "records": ("RecordError", "from_egn", "read_egn", "to_egn", "write_egn"),
    "rendering.image": ("render_image",),
    "rendering.text": ("render_text",),
    "view": ("View",),
}

__all__ = [
    "ACTION_NAMES",
    "CALL",
    "CALL_ALONE",
    "NUM_ACTIONS",
    "OBSERVATION_LAYOUT",
    "OBSERVATION_SIZE",
    "PASS",
    "STATE_LAYOUT",
    "STATE_SIZE",
    "BatchEnv",
    "BatchStep",
    "DealError",
    "EuchreError",
    "FinishedHand",
    "Game",
    "IllegalActionError",
    "Move",
    "RecordError",
    "Rules",
    "RulesError",
    "UnreadableActionError",
    "View",
    "action_name",
    "euchre_v0",
    "from_egn",
    "parse_action",
    "parse_cards",
    "read_egn",
    "render_image",
    "render_text",
    "to_egn",
    "write_egn",
]

gymnasium.register(
    "euchre_env/Euchre-v0",
    entry_point="euchre_env.gym_env:EuchreEnv",
    vector_entry_point="euchre_env.vector_env:EuchreVectorEnv",
    # Either would add a wrapper, which hides `action_masks`. The environment checks for itself.
    order_enforce=False,
    disable_env_checker=True,
)
if hasattr(pettingzoo, "register"):  # older releases, which TorchRL asks for, have no registry
    pettingzoo.register("aec", "euchre_env/euchre-v0", "euchre_env.euchre_v0:env")
    pettingzoo.register("parallel", "euchre_env/euchre-v0", "euchre_env.euchre_v0:parallel_env")


def __getattr__(name: str) -> Any:
    if name == "euchre_v0":
        return import_module(f"{__name__}.{name}")
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
