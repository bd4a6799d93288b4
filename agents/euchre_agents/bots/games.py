"""Serving a bot that keeps memory, in many games at once."""

from collections.abc import Sequence

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.faults import MoveError
from euchre_env.engine.table import Ints, Tables
from euchre_env.view import View


class Games:
    """A bot, with its object for each seat of each game in play. Games are known by number."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._seated: dict[int, dict[int, Bot]] = {}

    def act_batch(self, views: Tables, games: Sequence[int]) -> Ints:
        """The move at each of `views`, which come from the engine and the games so numbered."""
        if not self.bot.remembers:
            return self.bot.act_unchecked(views)
        actions = np.empty(len(views), np.int64)
        for index, place in enumerate(zip(games, views["viewer"].tolist(), strict=True)):
            try:
                actions[index] = self._at(*place).act_unchecked(views[index : index + 1])[0]
            except MoveError as error:
                error.index = index
                raise
        return actions

    def hand_over(self, view: View, game: int) -> None:
        """Show one of the bot's seats a hand that has ended."""
        self._at(game, view.seat).hand_over(view)
        if view.is_over:
            del self._seated[game][view.seat]
            if not self._seated[game]:
                self.forget(game)

    def forget(self, game: int) -> None:
        """Drop the objects of a game that has ended or been abandoned."""
        self._seated.pop(game, None)

    def _at(self, game: int, seat: int) -> Bot:
        seats = self._seated.setdefault(game, {})
        if seat not in seats:
            seats[seat] = self.bot.for_game(game, seat)
        return seats[seat]
