"""Bots that are given by their probabilities, of which `random` is the simplest."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import CheckingBot
from euchre_agents.network.code import draw_choice
from euchre_env.engine.batch import legal_masks
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import below, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.engine.views import view_key
from euchre_env.options import checked_seed
from euchre_env.position import checked_views


class SamplingBot(CheckingBot):
    """`seed` and the view fix each draw."""

    def __init__(self, seed: int | None = 0) -> None:
        self.seed = checked_seed(seed)

    def probabilities(self, views: Tables) -> NDArray[Any]:
        """The probability of each action id, with a row for each view."""
        return self.probabilities_unchecked(checked_views(views))

    @abstractmethod
    def probabilities_unchecked(self, views: Tables) -> NDArray[Any]: ...

    def act_unchecked(self, views: Tables) -> Ints:
        return _draw(views, self.probabilities_unchecked(views).astype(np.float32), self.seed)


@kernel
def _draw(views: Tables, probabilities: NDArray[np.float32], seed: int) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        drawn = uniform(view_key(views[row], seed))
        actions[row] = draw_choice(probabilities, row, NUM_ACTIONS, drawn)
    return actions


class RandomBot(SamplingBot):
    def act_unchecked(self, views: Tables) -> Ints:
        return _random_moves(views, self.seed)

    def probabilities_unchecked(self, views: Tables) -> NDArray[np.float64]:
        legal = legal_masks(views)[:, None] >> np.arange(NUM_ACTIONS) & 1
        return np.asarray(legal / legal.sum(axis=1, keepdims=True))


@kernel
def _random_moves(views: Tables, seed: int) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        legal = legal_actions(views[row])
        actions[row] = nth(legal, below(view_key(views[row], seed), count(legal)))
    return actions
