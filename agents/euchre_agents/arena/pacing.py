"""How many pairs to play at once.

Large chunks are fastest. A slow bot needs small ones, so that every core has work, progress
moves, and Ctrl-C loses little. The size changes the result only of a bot that draws random numbers
of its own, so such a bot gets a fixed size, and any other is timed.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from euchre_agents.arena.playing import new_games
from euchre_agents.bots.base import Bot
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.bots.user import UserBot
from euchre_agents.support.random_streams import RandomStream, next_draws
from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import Tables
from euchre_env.rules import Rules
from euchre_env.view import View

FAST, _MIDDLING, _SLOW = 512, 16, 1
_BATCHED = 4  # the fewest pairs at which a bot that `needs_batches` is worth playing
# A bot that needs more than these seconds for this many views gets chunks of this size.
_TRIALS = ((0.01, 1, _SLOW), (0.01, 12, _SLOW), (0.02, 96, _SLOW), (0.015, 256, _MIDDLING))


def common_size(sizes: Sequence[tuple[Bot, int]]) -> int:
    """The pairs a chunk for bots that play together, from the size that suits each."""
    fixed = [size for bot, size in sizes if isinstance(bot, UserBot) and bot.may_draw]
    least = _BATCHED * any(bot.needs_batches for bot, _ in sizes)
    return max(min(fixed or [size for _, size in sizes]), least)


def pairs_a_chunk(bot: Bot, rules: Rules) -> int:
    """Found by trial, which also loads the kernels that would count in the bot's time a move."""
    views = _trial_views(rules)
    if not isinstance(bot, UserBot):
        return _by_trial(bot, views)
    if not bot.may_draw:
        with RandomStream():
            size, draws = _by_trial(bot, views), next_draws()
        with RandomStream():
            if draws == next_draws():
                return size
        bot.may_draw, bot.any_thread = True, False
    View(views[:1]).legal_actions()  # loads the kernels that its first move would wait for
    return _MIDDLING if bot.in_batches else _SLOW


def _by_trial(bot: Bot, views: Tables) -> int:
    # A bot that fails here fails in the match too, where the position can be named.
    with suppress(Exception, SystemExit):
        for seconds, count, pairs in _TRIALS:
            # The first try may have paid for a compilation or a garbage collection.
            if all(_seconds(bot, views[:count].copy()) > seconds for _ in range(2)):
                return _MIDDLING if bot.needs_batches else pairs
    return FAST


def _seconds(bot: Bot, views: Tables) -> float:
    clock, processor = time.perf_counter(), time.thread_time()
    bot.act_unchecked(views)
    # The first clock runs on while others have the core, and the second is coarse on Windows.
    return min(time.perf_counter() - clock, time.thread_time() - processor)


@lru_cache(16)
def _trial_views(rules: Rules) -> Tables:
    """Bids and plays mixed, since a bot may think hard about only one or the other."""
    tables = new_games(rules, range(256))
    moves_wanted = np.arange(len(tables)) % 12
    for move in range(12):
        rows = np.flatnonzero((moves_wanted > move) & (tables["to_act"] != NONE))
        try_actions(tables, rows, RandomBot().act_batch(mover_views(tables, rows)))
    return mover_views(tables, np.flatnonzero(tables["to_act"] != NONE))
