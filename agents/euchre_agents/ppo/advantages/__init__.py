"""The ways to estimate how much better each move was than the policy's average.

Each module here is a method that the config key `advantages` can name. It sets `ESTIMATOR`
to its subclass of `ppo.estimator.Estimator`. This file imports no torch.
"""

from __future__ import annotations

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from euchre_agents.ppo.estimator import Estimator


def method_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def find_estimator(name: str) -> type[Estimator]:
    estimator: type[Estimator] = import_module(f"{__name__}.{name}").ESTIMATOR
    return estimator
