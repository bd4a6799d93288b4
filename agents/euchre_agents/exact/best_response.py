"""What a best response wins against a plan, and where the plan gives those points away.

The seats' points against a copy of itself cancel. So exploitability is also the mean of what each
seat loses to that copy by not responding best, and that splits exactly into a cost at each
position: the chance of getting there, times how far the moves made there fall short of the best.
"""

from dataclasses import dataclass

import numpy as np

from euchre_agents.exact.sequence_form import Reals, best_values
from euchre_agents.exact.tree import Tree, game_tree, swap_suits
from euchre_env.engine.suits import RENAMED_ACTIONS
from euchre_env.engine.table import PLAY
from euchre_env.rules import Rules
from euchre_env.view import View

_LISTED = 10  # costliest positions
_NEGLIGIBLE = 1e-12  # points a hand


@dataclass(frozen=True)
class Mistake:
    """A position where the bot loses points to a copy of itself, with best play afterwards."""

    view: View
    move: int  # the move that costs most here
    probability: float  # that the bot makes it
    better_move: int
    chance: float  # that a hand of self-play gets here
    loss: float  # points, each time. Half of chance times loss is its part of the exploitability.


class Exploitability(float):
    """The points a hand that a best response wins, as a mean over the two seats."""

    by_seat: tuple[float, float]  # what it wins as the dealer's opponent, and as the dealer
    stages: dict[str, float]  # the bot's losses in each stage of the hand, which add up to this
    costliest: list[Mistake]  # of positions with equal figures, such as renamings, only one

    @property
    def exploitability(self) -> float:
        return float(self)


def best_response(plans: Reals, rules: Rules) -> Exploitability:
    """The exploitability of a `realisation_plan`, or of a weighted mean of several."""
    tree = game_tree(rules)
    values = np.array([best_values(tree, plan) for plan in plans]) / tree.deals
    best = np.maximum.reduceat(values, tree.starts[:-1], axis=1)
    move_costs = plans * (best[:, tree.positions] - values) / 2
    costs = np.add.reduceat(move_costs, tree.starts[:-1], axis=1)

    first, second = values[:, :2].sum(axis=0).tolist()
    result = Exploitability((first + second) / 2)
    result.by_seat = first, second
    names = ["round 1", "round 2", "discard", *(f"trick {n}" for n in range(1, rules.tricks))]
    stages = np.minimum(tree.views["phase"], PLAY) + tree.views["num_plays"] // 2
    result.stages = dict(zip(names, np.bincount(stages, costs.sum(axis=0)).tolist(), strict=True))
    result.costliest = _costliest(tree, plans, values, move_costs, costs)
    return result


def _costliest(
    tree: Tree, plans: Reals, values: Reals, move_costs: Reals, costs: Reals
) -> list[Mistake]:
    # If every ending paid 1, a sequence's value would be the chance that the deal and the other
    # seat allow it.
    counting = tree._replace(points=np.ones_like(tree.points))
    allowed = np.abs([best_values(counting, plan) for plan in plans]) / tree.deals
    worst = costs.max(axis=0)
    mistakes: list[Mistake] = []
    while len(mistakes) < _LISTED and worst.max() > _NEGLIGIBLE:
        position = int(worst.argmax())
        suit, cost = int(costs[:, position].argmax()), worst[position]
        worst[worst > cost - _NEGLIGIBLE] = 0
        start, end = tree.starts[position : position + 2]
        move = start + move_costs[suit, start:end].argmax()
        better = start + values[suit, start:end].argmax()
        own_reach = plans[suit, tree.parents[position]]
        chance = float(own_reach * allowed[suit, start])
        mistakes.append(
            Mistake(
                view=View(swap_suits(tree.views[position : position + 1], np.array([suit]))),
                move=int(RENAMED_ACTIONS[suit, tree.actions[move]]),
                probability=float(plans[suit, move] / own_reach),
                better_move=int(RENAMED_ACTIONS[suit, tree.actions[better]]),
                chance=chance,
                loss=float(2 * cost / chance),
            )
        )
    return mistakes
