"""The bot that plays a trained policy's most likely move."""

from pathlib import Path

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.network.code import MAX_CHOICES, Codes
from euchre_agents.network.inputs import encode_views
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import Policy
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Ints, Tables

CHAMPION = Path(__file__).with_name("champion.safetensors")

_CHUNK = 1024  # views at a time, so that the layers stay in the processor's cache
_FEW = 4  # views, among which finding the forced moves costs more than it saves


class PolicyBot(Bot):
    """Plays a `Policy`, or the one in a weights file or run folder. Never imports torch."""

    def __init__(self, policy: Policy | str | Path = CHAMPION) -> None:
        self.policy = policy if isinstance(policy, Policy) else Policy.load(policy)

    def act_batch(self, views: Tables) -> Ints:
        codes = encode_views(views, self.policy.detailed)
        return _favourites(codes, self._by_choice(codes))

    def probabilities(self, views: Tables) -> Floats:
        """A row for each view and a column for each action id."""
        codes = encode_views(views, self.policy.detailed)
        by_choice = self._by_choice(codes)
        rows, choices = np.nonzero(by_choice)
        by_action = np.zeros((len(codes), NUM_ACTIONS), np.float32)
        by_action[rows, codes["actions"][rows, choices]] = by_choice[rows, choices]
        return by_action

    def _by_choice(self, codes: Codes) -> Floats:
        if len(codes) <= _FEW:
            return self.policy.probabilities(codes)
        by_choice = np.zeros((len(codes), MAX_CHOICES), np.float32)
        by_choice[:, 0] = 1
        unforced = np.flatnonzero(codes["choices"] > 1)
        for start in range(0, len(unforced), _CHUNK):
            rows = unforced[start : start + _CHUNK]
            by_choice[rows] = self.policy.probabilities(codes.take(rows))
        return by_choice


@kernel
def _favourites(codes: Codes, by_choice: Floats) -> Ints:
    actions = np.empty(len(codes), np.int64)
    for row in range(len(codes)):
        actions[row] = codes[row].actions[by_choice[row].argmax()]
    return actions
