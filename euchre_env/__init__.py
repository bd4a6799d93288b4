"""The game of euchre as reinforcement-learning environments."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from euchre_env.errors import DealError as DealError
from euchre_env.errors import EuchreError as EuchreError
from euchre_env.errors import IllegalActionError as IllegalActionError
from euchre_env.errors import RecordError as RecordError
from euchre_env.errors import RulesError as RulesError
from euchre_env.errors import UnreadableActionError as UnreadableActionError
from euchre_env.rules import Rules as Rules

if TYPE_CHECKING:
    from euchre_env import euchre_v0 as euchre_v0
    from euchre_env.batch_env import BatchEnv as BatchEnv
    from euchre_env.batch_env import BatchStep as BatchStep
    from euchre_env.engine.cards import CALL as CALL
    from euchre_env.engine.cards import CALL_ALONE as CALL_ALONE
    from euchre_env.engine.cards import NUM_ACTIONS as NUM_ACTIONS
    from euchre_env.engine.cards import PASS as PASS
    from euchre_env.engine.observation import OBSERVATION_LAYOUT as OBSERVATION_LAYOUT
    from euchre_env.engine.observation import OBSERVATION_SIZE as OBSERVATION_SIZE
    from euchre_env.engine.observation import STATE_LAYOUT as STATE_LAYOUT
    from euchre_env.engine.observation import STATE_SIZE as STATE_SIZE
    from euchre_env.game import FinishedHand as FinishedHand
    from euchre_env.game import Game as Game
    from euchre_env.notation import ACTION_NAMES as ACTION_NAMES
    from euchre_env.notation import action_name as action_name
    from euchre_env.notation import parse_action as parse_action
    from euchre_env.notation import parse_cards as parse_cards
    from euchre_env.position import Move as Move
    from euchre_env.records import from_egn as from_egn
    from euchre_env.records import read_egn as read_egn
    from euchre_env.records import to_egn as to_egn
    from euchre_env.records import write_egn as write_egn
    from euchre_env.rendering.image import render_image as render_image
    from euchre_env.rendering.text import render_text as render_text
    from euchre_env.view import View as View

__version__ = "0.1.0"

# The imports above are the one list of the public names. Those for the type checker are made on
# first use, so that `--help` and config errors never wait for numba.
_HOMES = {
    alias.name: str(node.module)
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
    if alias.asname
}

__all__ = list(_HOMES)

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
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
