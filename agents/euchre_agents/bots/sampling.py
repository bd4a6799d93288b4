"""The base of bots that are given by their probabilities."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import CheckingBot
from euchre_agents.network.choices import draw_choice
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import uniform
from euchre_env.engine.jit import kernel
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
        actions[row] = draw_choice(probabilities, row, NUM_ACTIONS, 1, drawn)
    return actions
