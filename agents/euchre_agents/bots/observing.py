"""A policy trained in the environments, as a bot."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from euchre_agents.bots.base import Bot, BotError
from euchre_env.engine.observation import observe_views
from euchre_env.engine.table import Ints, Tables
from euchre_env.options import checked_ints


class ObservationBot(Bot):
    """The bot that plays `policy(observation, mask) -> action`.

    The policy gets what the environments give: a float32 vector and an int8 mask. With `batched`
    it gets many at once, one a row, and returns an action for each, which is much faster.
    It is never called from two threads at once.
    """

    def __init__(self, policy: Callable[[Any, Any], Any], batched: bool = False) -> None:
        if not callable(policy):
            raise BotError(
                f"A policy is a function of (observation, mask), not a {type(policy).__name__}."
            )
        self.policy = policy
        self.batched = batched
        self._lock = threading.Lock()

    def act_batch(self, views: Tables) -> Ints:
        if not len(views):
            return np.zeros(0, np.int64)
        observations, masks = observe_views(views)
        with self._lock:
            if self.batched:
                actions = self.policy(observations, masks)
            else:
                actions = [self.policy(*seen) for seen in zip(observations, masks, strict=True)]
        return checked_ints("The policy's actions", actions, len(views), BotError)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.policy, self.batched)  # a lock cannot be copied
