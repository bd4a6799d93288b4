"""An equilibrium by CFR+: regrets floored at zero, alternating updates and a linear average."""

import itertools

import numpy as np

from euchre_agents.exact.sequence_form import Reals, best_values, ending_values, plan_of
from euchre_agents.exact.tree import Tree
from euchre_env.engine.cards import NUM_SUITS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Ints

_CHECK_EVERY = 20  # iterations


def equilibrium(tree: Tree, target: float) -> Reals:
    """A strategy for both seats whose exploitability is under `target` points a hand."""
    seats = tree.views["viewer"].astype(np.int64)
    strategy = _shares(tree, np.ones(len(tree.actions)))
    plan, regrets, total = plan_of(tree, strategy), np.zeros_like(strategy), strategy * 0
    for iteration in itertools.count(1):
        total += iteration * plan
        for seat in range(2):
            values = ending_values(tree, plan)
            _update(tree.parents, tree.starts, seats == seat, values, regrets, strategy)
            plan = plan_of(tree, strategy)
        if iteration % _CHECK_EVERY == 0:
            won = best_values(tree, total / total[0])[:2].mean()
            if won * NUM_SUITS / tree.deals < target:
                break
    return _shares(tree, total)


def _shares(tree: Tree, weights: Reals) -> Reals:
    """Each sequence's share of its position's weight."""
    return np.asarray(weights / np.add.reduceat(weights, tree.starts[:-1])[tree.positions])


@kernel
def _update(
    parents: Ints, starts: Ints, chosen: Ints, values: Reals, regrets: Reals, strategy: Reals
) -> None:
    """Back `values` up through the `chosen` positions, add the regrets, and match them."""
    for position in range(len(parents) - 1, -1, -1):
        if not chosen[position]:
            continue
        start, end, expected, total = starts[position], starts[position + 1], 0.0, 0.0
        for sequence in range(start, end):
            expected += strategy[sequence] * values[sequence]
        values[parents[position]] += expected
        for sequence in range(start, end):
            regrets[sequence] = max(regrets[sequence] + values[sequence] - expected, 0.0)
            total += regrets[sequence]
        for sequence in range(start, end):
            strategy[sequence] = regrets[sequence] / total if total else 1 / (end - start)
