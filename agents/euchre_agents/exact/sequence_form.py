"""The passes over a tree that best responses and CFR are made of. Every array is by sequence.

A *strategy* has each move's probability at its position. A *realisation plan* has the probability
that a seat makes all the moves of a sequence, if the cards and the other seat allow it.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.exact.tree import Tree
from euchre_env.engine.jit import kernel

Reals: TypeAlias = NDArray[np.float64]


@kernel
def plan_of(tree: Tree, strategy: Reals) -> Reals:
    plan, starts = np.ones(len(strategy)), tree.starts
    for position, parent in enumerate(tree.parents):
        for sequence in range(starts[position], starts[position + 1]):
            plan[sequence] = plan[parent] * strategy[sequence]
    return plan


@kernel
def ending_values(tree: Tree, plan: Reals) -> Reals:
    """The points, summed over deals, of the hands that end with a sequence, against `plan`."""
    values, endings, points = np.zeros(len(plan)), tree.endings, tree.points
    for row in range(len(points)):
        values[endings[row, 0]] += points[row] * plan[endings[row, 1]]
        values[endings[row, 1]] -= points[row] * plan[endings[row, 0]]
    return values


@kernel
def best_values(tree: Tree, plan: Reals) -> Reals:
    """Each sequence's counterfactual value against `plan`, with best play from there on."""
    values, parents, starts = ending_values(tree, plan), tree.parents, tree.starts
    for position in range(len(parents) - 1, -1, -1):
        best = values[starts[position]]
        for sequence in range(starts[position] + 1, starts[position + 1]):
            best = max(best, values[sequence])
        values[parents[position]] += best
    return values
