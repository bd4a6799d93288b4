"""Serving a bot that keeps memory, in many games at once."""

from collections.abc import Sequence

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.faults import MoveError
from euchre_env.engine.table import NUM_SEATS, Ints, Tables
from euchre_env.view import View


class Games:
    """A bot, with its object for each seat of each game in play. Games are known by number."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self._seated: dict[tuple[int, int], Bot] = {}  # by game and seat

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
            del self._seated[game, view.seat]

    def forget(self, game: int) -> None:
        """Drop the objects of a game that has been abandoned."""
        for seat in range(NUM_SEATS):
            self._seated.pop((game, seat), None)

    def _at(self, game: int, seat: int) -> Bot:
        if (game, seat) not in self._seated:
            self._seated[game, seat] = self.bot.for_game(game, seat)
        return self._seated[game, seat]
