"""The passes over a tree that best responses and CFR are made of. Every array is by sequence.

A *strategy* has each move's probability at its position. A *realisation plan* has the probability
that a seat makes all the moves of a sequence, if the cards and the other seat allow it.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.exact.tree import Tree
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Ints

Reals: TypeAlias = NDArray[np.float64]


def plan_of(tree: Tree, strategy: Reals) -> Reals:
    return _plan(tree.parents, tree.starts, strategy)


def ending_values(tree: Tree, plan: Reals) -> Reals:
    """The points, summed over deals, of the hands that end with a sequence, against `plan`."""
    return _ending_values(tree.endings, tree.points, plan)


def best_values(tree: Tree, plan: Reals) -> Reals:
    """Each sequence's counterfactual value against `plan`, with best play from there on."""
    return _best_values(tree.parents, tree.starts, ending_values(tree, plan))


@kernel
def _plan(parents: Ints, starts: Ints, strategy: Reals) -> Reals:
    plan = np.ones(len(strategy))
    for position, parent in enumerate(parents):
        for sequence in range(starts[position], starts[position + 1]):
            plan[sequence] = plan[parent] * strategy[sequence]
    return plan


@kernel
def _ending_values(endings: NDArray[np.int32], points: NDArray[np.int8], plan: Reals) -> Reals:
    values = np.zeros(len(plan))
    for row in range(len(points)):
        values[endings[row, 0]] += points[row] * plan[endings[row, 1]]
        values[endings[row, 1]] -= points[row] * plan[endings[row, 0]]
    return values


@kernel
def _best_values(parents: Ints, starts: Ints, values: Reals) -> Reals:
    for position in range(len(parents) - 1, -1, -1):
        best = values[starts[position]]
        for sequence in range(starts[position] + 1, starts[position + 1]):
            best = max(best, values[sequence])
        values[parents[position]] += best
    return values
