"""Everything that plays or learns euchre: bots, search, the arena and the trainer."""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from euchre_agents.arena.match import play_match as play_match
    from euchre_agents.arena.round_robin import evaluate as evaluate
    from euchre_agents.bots.base import Bot as Bot
    from euchre_agents.bots.observing import ObservationBot as ObservationBot
    from euchre_agents.bots.policy import PolicyBot as PolicyBot
    from euchre_agents.coach.estimate import estimate_moves as estimate_moves
    from euchre_agents.experiments import compare as compare
    from euchre_agents.experiments import dataset as dataset
    from euchre_agents.experiments import sweep as sweep
    from euchre_agents.exploiting import exploitability as exploitability
    from euchre_agents.loading import load_bot as load_bot
    from euchre_agents.network.importing import save_policy as save_policy
    from euchre_agents.network.trainable.inputs import Features as Features
    from euchre_agents.rules_file import load_rules as load_rules
    from euchre_agents.runs.curves import read_points as read_points
    from euchre_agents.runs.progress import Progress as Progress
    from euchre_agents.runs.run import Run as Run
    from euchre_agents.runs.run import read_examples as read_examples
    from euchre_agents.runs.training import train as train
    from euchre_agents.search.sampler import sample_worlds as sample_worlds
    from euchre_agents.search.solver import solve as solve
    from euchre_agents.selfplay.batch import Batch as Batch
    from euchre_agents.selfplay.buffer import Buffer as Buffer
    from euchre_agents.selfplay.players import Mixture as Mixture
    from euchre_agents.selfplay.players import Player as Player
    from euchre_agents.settings.config import Config as Config
    from euchre_agents.settings.files import load_config as load_config
    from euchre_agents.support.training_errors import StopTraining as StopTraining

# The imports above are the one list of the public names. Each is made on its name's first use, so
# that `--help` never waits for numba, nor a match for torch.
_LAZY = {
    alias.name: str(node.module)
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
    if alias.asname
}

__all__ = list(_LAZY)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
