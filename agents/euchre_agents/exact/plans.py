"""A bot's whole strategy in a small game, found by asking it about every position."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.user import UserBot
from euchre_agents.exact.sequence_form import Reals, plan_of
from euchre_agents.exact.tree import Tree, game_tree, swap_suits
from euchre_agents.network.policy import MixedPolicy
from euchre_agents.support.user_code import blamed
from euchre_env.engine.cards import NUM_ACTIONS, NUM_SUITS
from euchre_env.engine.suits import RENAMED_ACTIONS
from euchre_env.engine.table import Ints, Tables
from euchre_env.rules import Rules

_BATCH = 4096  # positions; few enough for their codes to stay in the processor's cache
_ASKED_TWICE = 500  # positions, to find a bot that samples without saying how


def realisation_plan(
    bot: Bot, rules: Rules, progress: Callable[[int, int], None] | None = None
) -> Reals:
    """The plan of `bot` in both seats, with a row for each suit of the upcard.

    A mixture of bots, drawn once a hand, has the weighted mean of their plans. `progress` is told
    the positions done and their total.
    """
    if isinstance(bot, PolicyBot) and isinstance(mixed := bot.policy, MixedPolicy):
        members = (PolicyBot(member, bot.temperature) for member in mixed.members)
        plans = (realisation_plan(member, rules, progress) for member in members)
        return np.asarray(sum(map(np.multiply, mixed.shares, plans)))
    bot.check_rules(rules)
    tree = game_tree(rules)
    if not _sampler(bot):
        _check_deterministic(bot, tree)
    total, strategies = len(tree.views), np.ones((NUM_SUITS, len(tree.actions)))
    for suit in range(NUM_SUITS):
        for start in range(0, total, _BATCH):
            views, starts = tree.views[start:][:_BATCH], tree.starts[start:][: _BATCH + 1]
            sequences = slice(starts[0], starts[-1])
            rows = tree.positions[sequences] - start
            actions = RENAMED_ACTIONS[suit][tree.actions[sequences]]
            by_action = move_probabilities(bot, swap_suits(views, np.full(len(views), suit)))
            strategies[suit, sequences] = _legal_shares(by_action, len(views), rows, actions)
            if progress:
                progress(suit * total + start + len(views), NUM_SUITS * total)
    return np.array([plan_of(tree, strategy) for strategy in strategies])


def move_probabilities(bot: Bot, views: Tables) -> Reals:
    """The probability with which `bot` makes each move, by action id, with a row for each view."""
    if not (sampler := _sampler(bot)):
        return np.eye(NUM_ACTIONS).take(bot.act_unchecked(views), axis=0)
    with nullcontext() if sampler is bot else blamed(f"The probabilities of {_name(bot)}"):
        return np.asarray(sampler.probabilities(views), np.float64)


def _sampler(bot: Bot) -> Any:
    """The object whose `probabilities` say how `bot` samples, or None if there is none."""
    player = bot.player if isinstance(bot, UserBot) else bot
    # At temperature 0 a policy gives its network's probabilities, but plays the likeliest move.
    samples = hasattr(player, "probabilities") and getattr(player, "temperature", None) != 0
    return player if samples else None


def _name(bot: Bot) -> str:
    return getattr(bot, "name", type(bot).__name__)


def _check_deterministic(bot: Bot, tree: Tree) -> None:
    some = tree.views.take(np.linspace(0, len(tree.views) - 1, _ASKED_TWICE, dtype=np.int64))
    if (bot.act_unchecked(some) != bot.act_unchecked(some)).any():
        raise BotError(
            f"{_name(bot)} made different moves in the same position. To measure a bot that "
            f"samples, give it a method probabilities(views), of {NUM_ACTIONS} numbers a view."
        )


def _legal_shares(by_action: Reals, count: int, rows: Ints, actions: Ints) -> Reals:
    """The probabilities of the legal moves, scaled to undo any rounding."""
    if by_action.shape == (count, NUM_ACTIONS):
        shares = by_action[rows, actions]
        totals = np.bincount(rows, shares)
        if shares.min() >= 0 and abs(totals - 1).max() < 1e-3:
            return np.asarray(shares / totals[rows])
    raise BotError(
        f"probabilities(views) must return a row of {NUM_ACTIONS} numbers for each view, by action "
        "id, in which those of the legal moves are 0 or more and add up to 1."
    )
