"""The bot that plays a trained policy."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from euchre_agents.bots.base import BotError, mover_record, refuse_small_games
from euchre_agents.bots.sampling import SamplingBot
from euchre_agents.network.code import MAX_CHOICES, choice_actions, draw_choice
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.network.policy_file import load_policy
from euchre_env.engine.batch import legal_masks
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import TABLE, Floats, Ints, Tables
from euchre_env.engine.views import view_key
from euchre_env.rules import Rules
from euchre_env.view import View

CHAMPION_1 = Path(__file__).with_name("champion-1.safetensors")
CHAMPION = Path(__file__).with_name("champion-2.safetensors")  # the newest

_FEW = 4  # views, among which finding the forced moves costs more than it saves


class PolicyBot(SamplingBot):
    """Plays a policy, or the one in a weights file or run folder.

    At `temperature` 0 it makes the most likely move. At 1 it draws by the policy's probabilities,
    and `seed` fixes those draws. Unset, it plays as its learner said. Only a user's module needs
    torch, and `trust_code`.
    """

    is_champion = False  # a champion learned only the full game, and refuses the small ones

    def __init__(
        self,
        policy: AnyPolicy | str | Path = CHAMPION,
        temperature: float | None = None,
        seed: int | None = 0,
        trust_code: bool = False,
    ) -> None:
        super().__init__(seed)
        self.policy = policy if isinstance(policy, AnyPolicy) else load_policy(policy, trust_code)
        temperature = self.policy.temperature if temperature is None else temperature
        if not isinstance(temperature, int | float | np.number) or not 0 <= temperature < math.inf:
            raise BotError(f"temperature must be a number from 0 up, not {temperature!r:.80}.")
        self.temperature = float(temperature)

    def check_rules(self, rules: Rules) -> None:
        if self.is_champion:
            rules.require_full_game("The champion")

    def act_unchecked(self, views: Tables) -> Ints:
        return _moves(views, self._shares(views), self.temperature > 0, self.seed)

    def probabilities(self, views: View | Sequence[View] | Tables) -> Floats:
        """The policy's probability for each action id: a row for each view, or one View's row.

        Above `temperature` 0, they are the probabilities that this bot draws by.
        """
        if isinstance(views, View):
            return np.asarray(self.probabilities([views])[0])
        if isinstance(views, Sequence):
            views = np.array([mover_record(view)[0] for view in views], TABLE)
        return super().probabilities(views)

    def probabilities_unchecked(self, views: Tables) -> Floats:
        rows, choices = np.nonzero(shares := self._shares(views))
        by_action = np.zeros((len(views), NUM_ACTIONS), np.float32)
        by_action[rows, choice_actions(views, False)[rows, choices]] = shares[rows, choices]
        return by_action

    def _shares(self, views: Tables) -> Floats:
        """`_by_choice`, sharpened or flattened by any temperature above 0."""
        if not self.temperature:
            return self._by_choice(views)
        shares = self._by_choice(views).astype(np.float64)
        shares = (shares / shares.max(1, keepdims=True)) ** (1 / self.temperature)
        return np.asarray(shares / shares.sum(1, keepdims=True), np.float32)

    def _by_choice(self, views: Tables) -> Floats:
        """The network's probabilities for each view's legal moves, in the order of their ids."""
        if self.is_champion:
            refuse_small_games(self, views)
        if len(views) <= _FEW:
            return self.policy.probabilities(self.policy.encode(views))
        by_choice, legal = np.zeros((len(views), MAX_CHOICES), np.float32), legal_masks(views)
        by_choice[:, 0] = 1
        unforced = np.flatnonzero(legal & (legal - 1))
        by_choice[unforced] = self.policy.probabilities(self.policy.encode(views.take(unforced)))
        return by_choice


@kernel
def _moves(views: Tables, by_choice: Floats, draws: bool, seed: int) -> Ints:
    """The likeliest move at each view, or one drawn by a number that the view and `seed` fix."""
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        legal, choice = legal_actions(views[row]), 0
        for other in range(1, count(legal)):
            if by_choice[row, other] > by_choice[row, choice]:
                choice = other
        if draws:
            drawn = uniform(view_key(views[row], seed))
            choice = draw_choice(by_choice, row, count(legal), drawn)
        actions[row] = nth(legal, choice)
    return actions
