"""The bot that picks any legal move."""

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.sampling import SamplingBot
from euchre_env.engine.batch import legal_masks
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import below
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.engine.views import view_key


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
