"""Who the coach takes the other players to be: strangers, who need not think as its bot does.

If a move were judged by the bot alone, one that the bot never makes would say nothing about the
hand behind it: `rules` never goes alone, so it would credit a loner with any five cards.
"""

from functools import cache

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.card_sense import ACES
from euchre_agents.bots.policy import CHAMPION, PolicyBot
from euchre_agents.search.beliefs import Floats
from euchre_agents.search.inference import move_chance
from euchre_agents.search.player_model import PlayerModel
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import suit_cards
from euchre_env.engine.chance import below, mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables
from euchre_env.engine.views import view_key

# The shares of moves put down to the bot, to the champion, and to a fallible club player, who may
# make any move but seldom a wild one. benchmarks/calibration.py tests them.
_OWN_BIDS, _CHAMPION_BIDS, _CLUB_BIDS = 0.5, 0.45, 0.05
_OWN_CARDS, _CLUB_CARDS = 0.5, 0.5
_CARELESS_DISCARDS = 0.2  # the others are the champion's
_SHARPNESS = 3  # a network's second choice is rarer at the table than its probability says


class Strangers(PlayerModel):
    """Plays hands out as `bot` does, but reads past moves as a mix of players would make them."""

    floor = 1e-4  # far below the share of hands that go alone, or poor hands would outweigh them

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot, sharpness=_SHARPNESS)

    def likelihoods(self, views: Tables, actions: Ints, opening: bool = False) -> Floats:
        own, club = super().likelihoods(views, actions, opening), _club_chances(views, actions)
        if not opening:
            return _OWN_CARDS * own + _CLUB_CARDS * club
        expert = champion_model().likelihoods(views, actions, opening)
        return _OWN_BIDS * own + _CHAMPION_BIDS * expert + _CLUB_BIDS * club

    def discards(self, views: Tables) -> Ints:
        return _some_careless(views, champion_model().discards(views))


@cache
def champion_model() -> PlayerModel:
    return PlayerModel(PolicyBot(CHAMPION), sharpness=_SHARPNESS)


@kernel
def _club_chances(views: Tables, actions: Ints) -> Floats:
    chances, scratch = np.empty(len(views)), np.empty(1, views.dtype)
    for row in range(len(views)):
        chances[row] = move_chance(views[row], actions[row], scratch)
    return chances


@kernel
def _some_careless(views: Tables, discards: Ints) -> Ints:
    """`discards`, with some replaced by any card that is neither a trump nor an ace."""
    for row in range(len(views)):
        view, key = views[row], view_key(views[row], 0)
        spare = legal_actions(view) & ~ACES & ~suit_cards(view.trump, view.trump)
        if spare and uniform(key) < _CARELESS_DISCARDS:
            discards[row] = nth(spare, below(mix(key, 0), count(spare)))
    return discards
