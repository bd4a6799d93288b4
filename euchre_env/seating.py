"""The bots around the learner, who sits in seat 0 of the Gymnasium environments."""

import os
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np

from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.table import HAND_OVER, Ints, Tables
from euchre_env.errors import EuchreError
from euchre_env.game import FinishedHand


class Seating:
    """Each distinct bot of an environment. `opponents` is one bot, or a pair (left, right)."""

    def __init__(self, partner: Any, opponents: Any, trust_code: bool = False) -> None:
        pair = opponents if isinstance(opponents, list | tuple) else (opponents, opponents)
        if len(pair) != 2:
            raise EuchreError(f"opponents is one bot or a pair of bots, not {len(pair)} of them.")
        seated: dict[object, SeatedBot] = {}
        for seat, bot in ((1, pair[0]), (2, partner), (3, pair[1])):
            key = bot if isinstance(bot, str | os.PathLike) else id(bot)
            if key not in seated:
                seated[key] = SeatedBot(bot, self, trust_code)
            seated[key].seats.append(seat)
        self._bots = list(seated.values())
        self._remembering = [seated for seated in self._bots if seated.games.bot.remembers]
        self._numbers: dict[int, int] = {}  # of the game at each row

    def __iter__(self) -> Iterator["SeatedBot"]:
        return iter(self._bots)

    def new_games(self, rows: Ints) -> None:
        """Note that new games start at `rows`, so that bots forget the old ones."""
        for row in rows.tolist() if self._remembering else ():
            number = self._numbers.pop(row, None)
            for seated in self._remembering:
                seated.games.forget(number)

    def foresee(self, tables: Tables, rows: Ints, actions: Ints) -> None:
        """Show bots the hands that these moves will end, before the next deal erases them."""
        if not self._remembering:
            return
        after = tables[rows]
        try_actions(after, np.arange(len(rows)), actions)
        for index in np.flatnonzero(after["phase"] >= HAND_OVER):
            hand = FinishedHand(after[index : index + 1])
            for seated in self._remembering:
                for seat in seated.seats:
                    seated.games.hand_over(hand.view(seat), self.number(int(rows[index])))

    def number(self, row: int) -> int:
        if row not in self._numbers:
            self._numbers[row] = _agents("bots.base").new_game_number()
        return self._numbers[row]

    def close(self) -> None:
        """End the programs of the bots that were loaded here."""
        for seated in self._bots:
            if seated.by_name:
                seated.games.bot.close()


class SeatedBot:
    """A bot, and the seats that it keeps for the life of an environment."""

    def __init__(self, bot: Any, seating: Seating, trust_code: bool) -> None:
        self.by_name = isinstance(bot, str | os.PathLike)
        self.games = _agents("bots.games").Games(_checked(bot, trust_code))
        self.seating = seating
        self.seats: list[int] = []

    def moves(self, tables: Tables, rows: Ints) -> Ints:
        """Its legal move at each of `rows`, which the caller must then make."""
        remembers = self.games.bot.remembers
        numbers = [self.seating.number(row) for row in rows.tolist()] if remembers else []
        actions: Ints = self.games.act_batch(mover_views(tables, rows), numbers)
        self.seating.foresee(tables, rows, actions)
        return actions


def _checked(bot: Any, trust_code: bool) -> Any:
    if isinstance(bot, str | os.PathLike):
        return _agents("loading").load_bot(os.fspath(bot), trust_code=trust_code)
    user = _agents("bots.user")
    if not user.is_player(bot):
        raise EuchreError(
            f"{bot!r} is not a bot. Give a name such as 'rules', or an object with act(view)."
        )
    # Here, unlike in the arena, `act_batch` is used even if the object is not a `Bot`.
    if isinstance(bot, user.Bot):
        return user.as_bot(bot)
    return user.UserBot(bot, in_batches=user.prefers_batches(bot))


def _agents(module: str) -> Any:
    """The one place where the game needs the agents, and only once an environment has bots."""
    return import_module(f"euchre_agents.{module}")
