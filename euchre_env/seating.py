"""The bots around the learner, who sits in seat 0 of the Gymnasium environments."""

import os
from importlib import import_module
from typing import Any

import numpy as np

from euchre_env.engine.batch import mover_views
from euchre_env.engine.stepping import are_legal
from euchre_env.engine.table import Ints, Tables
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.notation import parse_action
from euchre_env.options import checked_ints
from euchre_env.refusals import illegal_action
from euchre_env.view import View


class SeatedBot:
    """A bot, and the seats that it keeps for the life of an environment."""

    def __init__(self, bot: Any, seats: list[int]) -> None:
        self.bot = _loaded(bot)
        self.seats = seats

    def moves(self, tables: Tables, rows: Ints) -> Ints:
        """Its move at each of `rows`, checked. A bot's fault is never the learner's penalty."""
        views = mover_views(tables, rows)
        try:
            if hasattr(self.bot, "act_batch"):
                chosen = self.bot.act_batch(views)
            else:
                chosen = [parse_action(self.bot.act(View(view))) for view in views[:, None]]
            actions = checked_ints("Actions", chosen, len(rows), IllegalActionError)
            legal = are_legal(tables, rows, actions)
            if not legal.all():
                index = int(np.argmin(legal))
                raise illegal_action(tables[rows[index], None], parse_action(actions[index]))
        except IllegalActionError as error:
            raise EuchreError(
                f"The bot {type(self.bot).__name__} made a bad move. {error} "
                "Mend the bot, and reset the environment."
            ) from error
        return actions


def seat_bots(partner: Any, opponents: Any) -> list[SeatedBot]:
    """Each distinct bot with its seats. `opponents` is one bot, or a pair (left, right)."""
    pair = opponents if isinstance(opponents, list | tuple) else (opponents, opponents)
    if len(pair) != 2:
        raise EuchreError(f"opponents is one bot or a pair of bots, not {len(pair)} of them.")
    seated: dict[object, SeatedBot] = {}
    for seat, bot in ((1, pair[0]), (2, partner), (3, pair[1])):
        key = bot if isinstance(bot, str | os.PathLike) else id(bot)
        if key not in seated:
            seated[key] = SeatedBot(bot, [])
        seated[key].seats.append(seat)
    return list(seated.values())


def _loaded(bot: Any) -> Any:
    if isinstance(bot, str | os.PathLike):
        # The one place where the game needs the agents, and only once a bot is asked for by name.
        return import_module("euchre_agents").load_bot(os.fspath(bot))
    if isinstance(bot, type) or not callable(getattr(bot, "act", None)):
        raise EuchreError(
            f"{bot!r} is not a bot. Give a name such as 'rules', or an object with act(view)."
        )
    return bot
