"""Measuring a bot's strategy, over as many hands as there is time for."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from euchre_agents.arena.dataset_file import deal_games
from euchre_agents.arena.intervals import ratio_interval
from euchre_agents.bots.base import Bot
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.coach.strategy import calls
from euchre_agents.coach.strategy.worth import (
    HABITS,
    FreePlay,
    habit_changes,
    habits_at,
    swap_touching_cards,
)
from euchre_agents.support.random_streams import RandomStream
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import Ints
from euchre_env.rules import Rules

FORMAT_VERSION = 1

_BID_FOR_EACH_PLAYED = 5  # deals. Bidding alone is cheap, and its tables have many cells.
_FIRST_HANDS, _MOST_AT_ONCE = 2, 2048
_MOST_GAIN = 8  # points in a hand


def study(
    bot: Bot,
    rules: Rules,
    seed: int,
    hands: int,
    seconds: float = math.inf,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """The figures, as JSON holds them. It plays fewer `hands` if they would take over `seconds`."""
    rules.require_full_game("euchre strategy", "Try euchre exploit --exact.")
    name, stranger = ("rules", RulesBot()) if isinstance(bot, ClubBot) else ("club", ClubBot())
    changes, bids = [*habit_changes(bot), swap_touching_cards], np.zeros(calls.SHAPE, np.int64)
    met, followed = np.zeros((2, len(HABITS)))
    gains, done, deadline = [], 0, math.inf
    while done < hands:
        size, start = min(_next_size(done), hands - done), time.perf_counter()
        numbers = range(_BID_FOR_EACH_PLAYED * done, _BID_FOR_EACH_PLAYED * (done + size))
        tables = deal_games(rules, seed, numbers)
        with RandomStream(seed, done):
            own, mixed = FreePlay(bot, bot, tables[:size]), FreePlay(bot, stranger, tables[:size])
            gains.append([*map(own.gains, changes), mixed.gains(swap_touching_cards)])
            calls.count_bids(bot, tables, bids)
        habits, following = habits_at(own.views)
        applies = habits != NONE
        np.add.at(met, habits[applies], 1)
        np.add.at(followed, habits[applies], (following >> own.moves & 1)[applies])
        done, now = done + size, time.perf_counter()
        deadline = min(deadline, now + seconds)  # the first hands may have waited for the compiler
        in_time = int(min(max(size * (deadline - now) / (now - start), 0), hands - done))
        if len(gains) > 1 and in_time < _next_size(done):  # so only the last batch is cut short
            hands = done + in_time
        progress(done, done + in_time)

    *by_habit, beside_itself, beside_stranger = np.concatenate(gains, axis=1)
    strategies = [
        habit._asdict()
        | {"times_a_hand": met[n] / done, "followed": followed[n] / met[n] if met[n] else None}
        | _compared("following", by_habit[2 * n], "breaking", by_habit[2 * n + 1])
        for n, habit in enumerate(HABITS)
    ]
    signals = _compared("beside_itself", beside_itself, "beside_stranger", beside_stranger)
    return {
        "format_version": FORMAT_VERSION,
        "rules": rules.to_dict(),
        "seed": seed,
        "hands": done,
        "hands_bid": _BID_FOR_EACH_PLAYED * done,
        "calls": calls.call_shares(bids),
        "strategies": strategies,
        "signals": {"stranger": name, **signals},
    }


def _next_size(done: int) -> int:
    return min(max(done, _FIRST_HANDS), _MOST_AT_ONCE)


def _compared(one: str, gains: Ints, other: str, other_gains: Ints) -> dict[str, Any]:
    named = {one: gains, other: other_gains, "difference": gains - other_gains}
    return {name: _mean(each) for name, each in named.items()}


def _mean(gains: Ints) -> dict[str, Any]:
    """With its interval. An imagined hand that gains 2 leaves doubt if all happen to agree."""
    columns, (count, total) = np.stack([np.ones_like(gains), gains]), np.eye(2, dtype=np.int64)
    interval = ratio_interval(columns @ columns.T, total, count, 2**2, (-_MOST_GAIN, _MOST_GAIN))
    return {"points": float(gains.mean()), "points_ci": interval}
