"""Experiments of many runs: sweeps, comparisons across seeds, and datasets of play."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from euchre_agents.experiments.comparison import compare
    from euchre_agents.experiments.datasets import dataset
    from euchre_agents.experiments.sweeps import sweep

# Loaded on first use, so that a sweep never waits for numba.
_LAZY = {"compare": "comparison", "dataset": "datasets", "sweep": "sweeps"}

__all__ = ["compare", "dataset", "sweep"]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
