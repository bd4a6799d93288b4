"""A bot as the model of every player in a simulation, with a memory of what it has been asked.

Sampled deals repeat a seat's hand often, and bids and discards repeat from game to game once they
are put in a standard form: seat 3 deals, a club is turned up, and the score is rough.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import Bot
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import Ints, Table, Tables
from euchre_env.engine.views import view_key

_BYTE = 255


class PlayerModel:
    """Answers never depend on what is remembered, so threads may share one model."""

    def __init__(self, bot: Bot, opening_bits: int = 18, sharpness: int = 1) -> None:
        """The memory of bids and discards has `2**opening_bits` entries of eight bytes.

        Likelihoods are raised to the power `sharpness`, for players who keep to their favourite.
        """
        self.bot, self.sharpness = bot, sharpness
        self._memories = np.zeros(1 << 18, np.int64), np.zeros(1 << opening_bits, np.int64)

    def moves(self, views: Tables, opening: bool = False) -> Ints:
        """The bot's move in each view. `opening` says that they are in the standard form."""
        keys = _keys(views, np.full(len(views), NUM_ACTIONS, np.int64))
        return self._recall(keys, opening, lambda rows: self.bot.act_batch(views.take(rows)))

    def likelihoods(
        self, views: Tables, actions: Ints, opening: bool = False
    ) -> NDArray[np.float64]:
        """How likely the bot makes each action, against 1 for its favourite in that view."""

        def ask(rows: Ints) -> Ints:
            shares = move_probabilities(self.bot, views.take(rows))
            ratios = shares[np.arange(len(rows)), actions[rows]] / shares.max(axis=1)
            return np.asarray(np.rint(ratios**self.sharpness * _BYTE), np.int64)

        return self._recall(_keys(views, actions), opening, ask) / _BYTE

    def _recall(self, keys: Ints, opening: bool, ask: Callable[[Ints], Ints]) -> Ints:
        # An entry is its key with the answer in the low byte: one word, so no write is half seen.
        memory = self._memories[opening]
        entries = memory[keys & (len(memory) - 1)]
        missing = np.flatnonzero((entries ^ keys) > _BYTE)
        if len(missing):
            new, first, places = np.unique(keys[missing], return_index=True, return_inverse=True)
            learned = new & ~_BYTE | ask(missing[first])
            memory[new & (len(memory) - 1)] = learned
            entries[missing] = learned[places]
        return np.asarray(entries & _BYTE, np.int64)


def move_probabilities(bot: Bot, views: Tables) -> NDArray[np.float32]:
    """The bot's own probabilities if it has them; otherwise 1 for its move and 0 for the rest."""
    if hasattr(bot, "probabilities"):
        return np.asarray(bot.probabilities(views), np.float32)
    return np.eye(NUM_ACTIONS, dtype=np.float32)[bot.act_batch(views)]


@kernel
def turn_card(card: int, turn: int) -> int:
    """`card` with suit `suit ^ turn`, which keeps colours paired and undoes itself."""
    return 6 * (card // 6 ^ turn) + card % 6


@kernel
def turn_cards(cards: int, turn: int) -> int:
    turned = 0
    for suit in range(4):
        turned |= (cards >> 6 * suit & 0b111111) << 6 * (suit ^ turn)
    return turned


@kernel
def set_rough_score(world: Table, table: Table) -> None:
    """Give `table` the rough score of `world`: exact only for a team within 2 of the target."""
    table.hands_played = table.thrown_in_run = 0
    target = world.rules.target_score
    for team in range(2):
        score = world.score[team] if world.score[team] >= target - 2 else max(target - 6, 0)
        table.score[(team ^ world.dealer ^ table.dealer) & 1] = 0 if world.rules.hands else score


@kernel
def _keys(views: Tables, actions: Ints) -> Ints:
    keys = np.empty(len(views), np.int64)
    for row in range(len(views)):
        view = views[row]
        rules = view.rules
        bidding = rules.going_alone + 2 * rules.stick_the_dealer + 4 * rules.canadian_loner
        others = rules.must_hold_trump + 2 * rules.may_discard_upcard + 4 * rules.lead_left_of_loner
        length = rules.target_score + 1024 * rules.hands
        context = bidding + 8 * (others + 8 * (rules.loner_euchre_points + 8 * length))
        keys[row] = view_key(view, mix(context, actions[row] + 64 * (view.discard + 1)))
    return keys
