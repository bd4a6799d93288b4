"""A bot as the model of every player in a simulation, with a cache of its answers.

Sampled deals repeat a seat's hand often, so most questions have been answered before.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.playout import Shortcuts, play_on
from euchre_agents.bots.base import Bot
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.bots.user import UserBot, as_bot, is_built_in
from euchre_agents.support.user_code import blamed
from euchre_env.engine.batch import copied
from euchre_env.engine.cards import NONE, NUM_ACTIONS, NUM_CARDS
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.suits import main_suit, rename_suits, renamed_actions
from euchre_env.engine.table import Ints, Table, Tables, is_alone, rules_key
from euchre_env.engine.views import view_key

Floats = NDArray[np.float64]

_BYTE = 255  # a likelihood is cached in one byte, as a whole number of 255ths
_CACHE_BITS = 18
_STANDARD_DEALER = 3


class PlayerModel:
    """Answers never depend on what is cached, so threads may share one model."""

    # The likelihood of a move that the bot would never make, against 1 for its favourite.
    # Without it, one odd move would rule out the true deal.
    floor = 0.02

    def __init__(self, bot: Bot, opening_bits: int = _CACHE_BITS, sharpness: int = 1) -> None:
        """The cache for openings, which are bids and discards, has `2**opening_bits` entries.

        Likelihoods are raised to the power `sharpness`: the higher, the rarer a second choice.
        """
        self.bot, self.sharpness = as_bot(bot), sharpness
        self._caches = [np.zeros(1 << bits, np.int64) for bits in (_CACHE_BITS, opening_bits)]

    def moves(self, views: Tables, opening: bool = False) -> Ints:
        """The bot's move in each view. `opening` says that none of them is a card to play."""
        keys = _keys(views, np.full(len(views), NUM_ACTIONS, np.int64))
        return self._cached(keys, opening, lambda rows: self.bot.act_unchecked(views.take(rows)))

    def play_out(self, tables: Tables, moves: Ints) -> Ints:
        """Make a move at each table, finish the hand in place, and give the mover's net points."""
        signs = 1 - 2 * (tables["to_act"].astype(np.int64) & 1)
        points = play_on(tables, lambda _, views: self.moves(views), Shortcuts.EQUAL, moves)
        return np.asarray(signs * points)

    def discard_likelihoods(self, views: Tables) -> Floats:
        """For each of a dealer's views, how likely each card is to be put away."""
        return np.eye(NUM_CARDS)[self.moves(views, opening=True)]

    def likelihoods(self, views: Tables, actions: Ints, opening: bool = False) -> Floats:
        """How likely the bot makes each action, against 1 for its favourite in that view."""

        def ask(rows: Ints) -> Ints:
            shares = move_probabilities(self.bot, views.take(rows))
            ratios = shares[np.arange(len(rows)), actions[rows]] / shares.max(axis=1)
            return np.asarray(np.rint(ratios**self.sharpness * _BYTE), np.int64)

        return self._cached(_keys(views, actions), opening, ask) / _BYTE

    def _cached(self, keys: Ints, opening: bool, ask: Callable[[Ints], Ints]) -> Ints:
        # An entry is one integer, its key with the answer in the low byte, so that another thread
        # never sees a key without its answer.
        cache = self._caches[opening]
        entries = cache[keys & (len(cache) - 1)]
        missing = np.flatnonzero((entries ^ keys) > _BYTE)
        if len(missing):
            new, first, places = np.unique(keys[missing], return_index=True, return_inverse=True)
            learned = new & ~_BYTE | ask(missing[first])
            cache[new & (len(cache) - 1)] = learned
            entries[missing] = learned[places]
        return np.asarray(entries & _BYTE, np.int64)


class RoughModel(PlayerModel):
    """A faster model for many games, which judges past bids and discards in a standard form.

    In that form seat 3 deals, a club is turned up, and the score is rounded, so that the same
    openings come up in game after game and are answered from the cache.
    """

    def discard_likelihoods(self, views: Tables) -> Floats:
        discards = self.moves(_standard_form(views), opening=True)
        return np.eye(NUM_CARDS)[renamed_actions(views, discards)]

    def likelihoods(self, views: Tables, actions: Ints, opening: bool = False) -> Floats:
        if opening:
            views, actions = _standard_form(views), renamed_actions(views, actions)
        return super().likelihoods(views, actions, opening)


def is_fast(bot: Bot) -> bool:
    """Whether `bot` takes microseconds a move, on any thread, as playouts need."""
    return isinstance(bot, PolicyBot | RulesBot | ClubBot) and is_built_in(bot)


def ranks_moves(bot: Bot) -> bool:
    """Whether `bot` has probabilities of its own."""
    if isinstance(bot, UserBot):
        return bot.in_batches and hasattr(bot.player, "probabilities")
    return hasattr(bot, "probabilities")


def move_probabilities(bot: Any, views: Tables) -> NDArray[np.float32]:
    """The bot's own probabilities if it has them; otherwise 1 for its move and 0 for the rest."""
    if not ranks_moves(bot):
        shares = np.eye(NUM_ACTIONS, dtype=np.float32)[bot.act_unchecked(views)]
    elif isinstance(bot, UserBot):
        with blamed(f"{bot.name}'s probabilities"):
            shares = np.array(bot.player.probabilities(copied(views)), np.float32)
            shares = shares.reshape(len(views), NUM_ACTIONS)
    else:
        shares = bot.probabilities(views)
    return np.asarray(shares, np.float32)


@kernel
def _standard_form(views: Tables) -> Tables:
    """Views of bids or discards, with their seats and suits renamed and their scores rounded."""
    forms = views.copy()
    for row in range(len(views)):
        view, form, shift = views[row], forms[row], _STANDARD_DEALER - views[row].dealer
        form.dealer = _STANDARD_DEALER
        form.viewer = form.to_act = (view.viewer + shift) & 3
        form.hands[view.viewer] = 0
        form.hands[form.viewer] = view.hands[view.viewer]
        rename_suits(form, main_suit(view))
        if view.maker != NONE:
            form.maker = (view.maker + shift) & 3
        if is_alone(view):
            form.sitting_out = form.maker ^ 2
        form.hands_played = form.thrown_in_run = 0
        for team in range(2):
            form.score[(team + shift) & 1] = _rough_score(view, team)
    return forms


@kernel
def _rough_score(view: Table, team: int) -> int:
    """Exact for a team within 2 points of the target. Any other is put 6 points from it."""
    if view.rules.hands:
        return 0
    target = view.rules.target_score
    return int(view.score[team] if view.score[team] >= target - 2 else max(target - 6, 0))


@kernel
def _keys(views: Tables, actions: Ints) -> Ints:
    keys = np.empty(len(views), np.int64)
    for row in range(len(views)):
        view = views[row]
        keys[row] = view_key(view, mix(mix(rules_key(view), actions[row]), view.discard))
    return keys
