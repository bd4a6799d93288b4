"""The bot that picks any legal move."""

import numpy as np

from euchre_agents.bots.base import CheckingBot
from euchre_env.deals import checked_seed
from euchre_env.engine.bits import count, nth
from euchre_env.engine.chance import below
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.engine.views import view_key


class RandomBot(CheckingBot):
    def __init__(self, seed: int | None = 0) -> None:
        self.seed = checked_seed(seed)

    def act_unchecked(self, views: Tables) -> Ints:
        return _random_moves(views, self.seed)


@kernel
def _random_moves(views: Tables, seed: int) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        legal = legal_actions(views[row])
        actions[row] = nth(legal, below(view_key(views[row], seed), count(legal)))
    return actions
