"""How many pairs to play at once.

Large chunks are fastest. A slow bot needs small ones, so that every core has work, progress
moves, and Ctrl-C loses little. The size never changes a result.
"""

import time
from contextlib import suppress
from functools import lru_cache

import numpy as np

from euchre_agents.arena.chunk import new_pairs
from euchre_agents.bots.base import Bot
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.random_bot import RandomBot
from euchre_agents.bots.user import UserBot
from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import Tables
from euchre_env.rules import Rules
from euchre_env.view import View

FAST, _MIDDLING, _SLOW = 512, 16, 1
# A bot that needs more than these seconds for this many views gets chunks of this size.
_TRIALS = ((0.01, 1, _SLOW), (0.01, 12, _SLOW), (0.02, 96, _SLOW), (0.015, 256, _MIDDLING))


def pairs_a_chunk(bot: Bot, rules: Rules) -> int:
    """Found by trial, which also loads the kernels that would count in the bot's time a move."""
    views = _trial_views(rules)
    if isinstance(bot, UserBot) and not (bot.any_thread or isinstance(bot.player, ObservationBot)):
        # Untried: it may draw lots of its own, which a trial of uncertain length would disturb.
        View(views[:1]).legal_actions()  # loads the kernels that its first move would wait for
        return _MIDDLING if bot.in_batches else _SLOW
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
    tables = new_pairs(rules, 0, range(256))[::2].copy()
    moves_wanted = np.arange(len(tables)) % 12
    for move in range(12):
        rows = np.flatnonzero((moves_wanted > move) & (tables["to_act"] != NONE))
        try_actions(tables, rows, RandomBot().act_batch(mover_views(tables, rows)))
    return mover_views(tables, np.flatnonzero(tables["to_act"] != NONE))
