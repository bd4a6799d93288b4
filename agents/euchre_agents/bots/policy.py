"""The bot that plays a trained policy."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from euchre_agents.bots.base import BotError, CheckingBot, mover_record
from euchre_agents.network.choices import choice_actions, draw_choice
from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.network.policy_file import load_policy
from euchre_env.deals import checked_seed
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import TABLE, Ints, Tables
from euchre_env.engine.views import view_key
from euchre_env.position import checked_views
from euchre_env.view import View

CHAMPION_1 = Path(__file__).with_name("champion-1.safetensors")
CHAMPION = Path(__file__).with_name("champion-2.safetensors")  # the newest

_FEW = 4  # views, among which finding the forced moves costs more than it saves


class PolicyBot(CheckingBot):
    """Plays a policy, or the one in a weights file or run folder.

    At `temperature` 0 it makes the most likely move. At 1 it draws by the policy's probabilities,
    and `seed` fixes those draws. Unset, it plays as its learner said. Only a user's module needs
    torch, and `trust_code`.
    """

    policy: AnyPolicy
    temperature: float
    seed: int

    def __init__(
        self,
        policy: AnyPolicy | str | Path = CHAMPION,
        temperature: float | None = None,
        seed: int | None = 0,
        trust_code: bool = False,
    ) -> None:
        self.policy = policy if isinstance(policy, AnyPolicy) else load_policy(policy, trust_code)
        temperature = self.policy.temperature if temperature is None else temperature
        if not isinstance(temperature, int | float | np.number) or not 0 <= temperature < math.inf:
            raise BotError(f"temperature must be a number from 0 up, not {temperature!r:.80}.")
        self.temperature, self.seed = float(temperature), checked_seed(seed)

    def act_unchecked(self, views: Tables) -> Ints:
        if self.temperature:
            return _drawn(views, self._tempered(views), self.seed)
        return _favourites(views, self._by_choice(views))

    def probabilities(self, views: View | Sequence[View] | Tables) -> Floats:
        """The policy's probability for each action id: a row for each view, or one View's row.

        Above `temperature` 0, they are the probabilities that this bot draws by.
        """
        if isinstance(views, View):
            return np.asarray(self.probabilities([views])[0])
        if isinstance(views, list | tuple):
            views = np.array([mover_record(view)[0] for view in views], TABLE)
        records = checked_views(views)
        by_choice = self._tempered(records) if self.temperature else self._by_choice(records)
        rows, choices = np.nonzero(by_choice)
        by_action = np.zeros((len(records), NUM_ACTIONS), np.float32)
        by_action[rows, choice_actions(records)[rows, choices]] = by_choice[rows, choices]
        return by_action

    def _tempered(self, views: Tables) -> Floats:
        shares = self._by_choice(views).astype(np.float64)
        shares = (shares / shares.max(1, keepdims=True)) ** (1 / self.temperature)
        return np.asarray(shares / shares.sum(1, keepdims=True), np.float32)

    def _by_choice(self, views: Tables) -> Floats:
        if len(views) <= _FEW:
            return self.policy.probabilities(self.policy.encode(views))
        by_choice = np.zeros((len(views), MAX_CHOICES), np.float32)
        by_choice[:, 0] = 1
        rows = _unforced(views)
        by_choice[rows] = self.policy.probabilities(self.policy.encode(views.take(rows)))
        return by_choice


@kernel
def _unforced(views: Tables) -> Ints:
    rows, size = np.empty(len(views), np.int64), 0
    for row in range(len(views)):
        rows[size] = row
        size += count(legal_actions(views[row])) > 1
    return rows[:size]


@kernel
def _favourites(views: Tables, by_choice: Floats) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        best = 0
        for choice in range(1, MAX_CHOICES):
            if by_choice[row, choice] > by_choice[row, best]:
                best = choice
        actions[row] = nth(legal_actions(views[row]), best)
    return actions


@kernel
def _drawn(views: Tables, by_choice: Floats, seed: int) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        legal, lot = legal_actions(views[row]), uniform(view_key(views[row], seed))
        actions[row] = nth(legal, draw_choice(by_choice, row, count(legal), 1, lot))
    return actions
