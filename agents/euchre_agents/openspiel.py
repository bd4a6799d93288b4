"""Our bots as OpenSpiel policies, and its policies as bots, in the game `python_euchre_env`."""

import os
import threading
from dataclasses import replace
from typing import Any

import numpy as np
from open_spiel.python.policy import Policy

from euchre_agents.bots.base import BotError
from euchre_agents.bots.sampling import SamplingBot
from euchre_agents.bots.user import Player, as_bot
from euchre_agents.exact.plans import move_probabilities
from euchre_agents.exact.sequence_form import Reals
from euchre_agents.loading import load_bot
from euchre_agents.search.sampler import worlds_for_each
from euchre_env.engine.batch import copied
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.table import Tables
from euchre_env.errors import RulesError
from euchre_env.game import OpenPosition
from euchre_env.openspiel import EuchreGame, EuchreState
from euchre_env.rules import Rules

_turn = threading.Lock()  # an OpenSpiel policy need not be safe on threads


class BotPolicy(Policy):  # type: ignore[misc]
    """A bot, or a bot's name, as a policy for every seat of `game`."""

    def __init__(self, game: EuchreGame, bot: Player | str | os.PathLike[str]) -> None:
        super().__init__(game, list(range(game.num_players())))
        self.bot = load_bot(bot) if isinstance(bot, str | os.PathLike) else as_bot(bot)

    def action_probabilities(self, state: EuchreState, player_id: Any = None) -> dict[int, float]:
        view, legal = state.position.view(state.current_player()), state.legal_actions()
        shares = move_probabilities(self.bot, copied(view.record))[0, legal]
        return dict(zip(legal, (shares / shares.sum()).tolist(), strict=True))


class OpenSpielBot(SamplingBot):
    """Samples from anything with `action_probabilities(state)`, whatever the score and the dealer.

    The cards that the seat cannot see are dealt at random in that state, so no policy can peek.
    """

    def __init__(self, game: EuchreGame, policy: Any, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.game, self.spiel_policy = game, policy

    def check_rules(self, rules: Rules) -> None:
        own = self.game.rules
        if replace(rules, target_score=own.target_score, hands=own.hands) != own:
            raise RulesError(f"This OpenSpiel policy plays {own.name}, not {rules.name}.")

    def probabilities_unchecked(self, views: Tables) -> Reals:
        ones = np.ones(len(views), np.int64)
        worlds = worlds_for_each(views, ones, ones * self.seed)
        found = np.zeros((len(views), NUM_ACTIONS))
        for shares, hand in zip(found, map(OpenPosition, worlds[:, None]), strict=True):
            self.check_rules(hand.rules)
            with _turn:
                given = self.spiel_policy.action_probabilities(self.game.state_of(hand))
            legal = hand.legal_actions()
            shares[legal] = [given.get(action, 0) for action in legal]
            if not (shares.min() >= 0 and abs(shares.sum() - 1) < 1e-3):
                raise BotError(f"The policy gave {given!r:.200}, but the legal moves are {legal}.")
        return found
