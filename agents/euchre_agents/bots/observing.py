"""A policy trained in the environments, as a bot."""

from collections.abc import Callable
from typing import Any

import numpy as np

from euchre_agents.bots.base import BotError, CheckingBot
from euchre_env.engine.observation import observe_views
from euchre_env.engine.suits import SUIT_CHOICES, relative_tables, renamed_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.options import checked_choice, checked_ints


class ObservationBot(CheckingBot):
    """The bot that plays `policy(observation, mask) -> action`.

    The policy gets what the environments give: a float32 vector and an int8 mask. With `batched`
    it gets many at once, one a row, and returns an action for each, which is much faster.
    `suits` is the environments' option of that name, which the policy was trained with.
    We never call it from two threads at once.
    """

    def __init__(
        self, policy: Callable[[Any, Any], Any], batched: bool = False, suits: str = "absolute"
    ) -> None:
        if not callable(policy):
            raise BotError(
                f"A policy is a function of (observation, mask), not a {type(policy).__name__}."
            )
        self.policy = policy
        self.batched = batched
        self.suits = checked_choice("suits", suits, SUIT_CHOICES)

    def act_unchecked(self, views: Tables) -> Ints:
        if not len(views):
            return np.zeros(0, np.int64)
        relative = self.suits == "relative"
        observations, masks = observe_views(relative_tables(views) if relative else views)
        if self.batched:
            actions = self.policy(observations, masks)
        else:
            actions = [self.policy(*seen) for seen in zip(observations, masks, strict=True)]
        chosen = checked_ints("The policy's actions", actions, len(views), BotError)
        return renamed_actions(views, chosen) if relative else chosen
