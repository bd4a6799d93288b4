"""Who the coach takes the other players to be: strangers, who need not think as its bot does.

If a move were judged by the bot alone, one that the bot never makes would say nothing about the
hand behind it: `rules` never goes alone, so it would credit a loner with any five cards.
"""

from functools import cache

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.card_sense import ACES
from euchre_agents.bots.policy import CHAMPION, PolicyBot
from euchre_agents.search.inference import move_chance
from euchre_agents.search.player_model import Floats, PlayerModel
from euchre_env.engine.bits import count, nth
from euchre_env.engine.cards import suit_cards
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables

# The shares of moves put down to the bot, to the champion, and to a fallible club player, who may
# make any move but seldom a wild one. benchmarks/calibration.py tests them.
_OWN_BIDS, _CHAMPION_BIDS, _CLUB_BIDS = 0.5, 0.45, 0.05
_OWN_CARDS, _CLUB_CARDS = 0.5, 0.5
_CARELESS_DISCARDS = 0.2  # the others are the champion's
_SHARPNESS = 3  # players make a network's second choice less often than its probability says


class Strangers(PlayerModel):
    """Plays hands out as `bot` does, but reads past moves as a mix of players would make them."""

    # Few hands go alone. With a higher floor, the many that would not could outweigh them.
    floor = 1e-4

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot, sharpness=_SHARPNESS)

    def likelihoods(self, views: Tables, actions: Ints, opening: bool = False) -> Floats:
        own, club = super().likelihoods(views, actions, opening), _club_chances(views, actions)
        if not opening:
            return _OWN_CARDS * own + _CLUB_CARDS * club
        expert = champion_model().likelihoods(views, actions, opening)
        return _OWN_BIDS * own + _CHAMPION_BIDS * expert + _CLUB_BIDS * club

    def discard_likelihoods(self, views: Tables) -> Floats:
        return _with_careless_discards(views, champion_model().discard_likelihoods(views))


@cache
def champion_model() -> PlayerModel:
    return PlayerModel(PolicyBot(CHAMPION), sharpness=_SHARPNESS)


@kernel
def _club_chances(views: Tables, actions: Ints) -> Floats:
    scratch = np.empty(1, views.dtype)
    return np.array([move_chance(views[row], actions[row], scratch) for row in range(len(views))])


@kernel
def _with_careless_discards(views: Tables, likelihoods: Floats) -> Floats:
    """`likelihoods`, with a share spread over the cards that are neither trumps nor aces."""
    for row in range(len(views)):
        trump = views[row].trump
        spare = legal_actions(views[row]) & ~ACES & ~suit_cards(trump, trump)
        if spare:
            likelihoods[row] *= 1 - _CARELESS_DISCARDS
            for number in range(count(spare)):
                likelihoods[row, nth(spare, number)] += _CARELESS_DISCARDS / count(spare)
    return likelihoods
