"""The bots around the learner, who sits in seat 0 of the Gymnasium environments."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from euchre_agents.bots.base import Bot, new_game_number
from euchre_agents.bots.games import Games
from euchre_agents.bots.user import UserBot, as_bot, is_player, prefers_batches
from euchre_agents.loading import load_bot
from euchre_agents.support.random_streams import RandomStream
from euchre_env.engine.batch import try_actions
from euchre_env.engine.cards import NONE
from euchre_env.engine.jit import kernel
from euchre_env.engine.stepping import bot_seeds
from euchre_env.engine.table import HAND_OVER, NUM_SEATS, TABLE, Ints, Tables
from euchre_env.engine.views import write_view
from euchre_env.errors import EuchreError
from euchre_env.game import FinishedHand

_SEATS = {"opponents": (1, 3), "partner": (2,)}


class Seating:
    """Who holds each seat at each table. A game keeps the bots that it began with."""

    def __init__(self, num_tables: int) -> None:
        self._bots: dict[int, Games] = {}  # by number
        self._loaded: set[int] = set()  # those given by name, which are ours to close
        self._remembering: list[Games] = []
        self._next = np.full(NUM_SEATS, NONE)  # the bot in each seat of a new game
        self._seated = np.full((num_tables, NUM_SEATS), NONE)
        self._game_numbers = np.zeros(num_tables, np.int64)
        self._seeds = np.zeros(num_tables, np.int64)  # for the built-in bots that sample
        # Call `next_moves` within this, so that the seed reaches users' bots that sample too.
        self.stream: AbstractContextManager[None] = nullcontext()
        self._rows, self._views = np.zeros(num_tables, np.int64), np.zeros(num_tables, TABLE)

    def choose(self, changes: dict[str, Any], trust_code: bool) -> None:
        """Take any `partner` and `opponents` (one bot or a pair) in `changes`, for new games."""
        given: dict[int, Any] = {}
        for role in sorted(_SEATS.keys() & changes.keys()):
            bots = changes[role]
            is_pair = role == "opponents" and isinstance(bots, list | tuple)
            if is_pair and len(bots) != 2:
                raise EuchreError(f"opponents is one bot or a pair of bots, not {len(bots)}.")
            given.update(zip(_SEATS[role], bots if is_pair else (bots, bots), strict=False))
        chosen, numbers = self._next.copy(), {}
        for seat, bot in given.items():
            by_name = isinstance(bot, str | os.PathLike)
            if (key := bot if by_name else id(bot)) not in numbers:
                numbers[key] = number = max(self._bots, default=0) + 1
                self._bots[number] = Games(_checked(bot, trust_code))
                self._loaded |= {number} if by_name else set()
            chosen[seat] = numbers[key]
        self._next = chosen

    def new_games(self, tables: Tables, rows: Ints, scripted: bool = False) -> None:
        """Seat the bots for the games that have just been dealt at `rows`."""
        for games in self._remembering:
            for number in self._game_numbers[rows].tolist():
                games.forget(number)
        self._seated[rows] = self._next
        self._seeds[rows] = bot_seeds(tables.take(rows), scripted)
        for number in self._bots.keys() - set(self._next.tolist()):
            if number not in self._seated:
                self._dismiss(number)
        self._remembering = [games for games in self._bots.values() if games.bot.remembers]
        if self._remembering:
            self._game_numbers[rows] = [new_game_number() for _ in rows]
        users = any(isinstance(games.bot, UserBot) for games in self._bots.values())
        self.stream = RandomStream(tables["seed"][rows[0]]) if users else nullcontext()

    def next_moves(self, tables: Tables) -> tuple[Ints, Ints]:
        """The rows at which one of the bots is to act, and its moves for the caller to make."""
        number, size = _next_turn(tables, self._seated, self._seeds, self._rows, self._views)
        games, rows, views = self._bots[number], self._rows[:size], self._views[:size]
        numbers = self._game_numbers[rows].tolist() if games.bot.remembers else []
        if isinstance(games.bot, UserBot):
            views["seed"] = 0  # or the bot could work out the deals
        actions = games.act_batch(views, numbers)
        if self._remembering:
            self._show_endings(tables, rows, actions)
        return rows, actions

    def foresee(self, tables: Tables, rows: Ints, actions: Ints) -> None:
        """Show bots the hands that the learner's moves end, before the next deal erases them."""
        if self._remembering:
            with self.stream:
                self._show_endings(tables, rows, actions)

    def _show_endings(self, tables: Tables, rows: Ints, actions: Ints) -> None:
        after = tables[rows]
        try_actions(after, np.arange(len(rows)), actions)
        for index in np.flatnonzero(after["phase"] >= HAND_OVER):
            hand, row = FinishedHand(after[index : index + 1]), rows[index]
            for seat in range(1, hand.rules.players):
                if (games := self._bots[self._seated[row, seat]]).bot.remembers:
                    games.hand_over(hand.view(seat), int(self._game_numbers[row]))

    def close(self) -> None:
        """End the programs of the bots that were loaded here."""
        for number in self._loaded:
            self._bots[number].bot.close()

    def _dismiss(self, number: int) -> None:
        games = self._bots.pop(number)
        if number in self._loaded:
            self._loaded.remove(number)
            games.bot.close()


@kernel
def _next_turn(
    tables: Tables, seated: Ints, seeds: Ints, rows: Ints, views: Tables
) -> tuple[int, int]:
    """The number of a bot that is to act, and its count of `rows` and `views`, filled here."""
    number, size = NONE, 0
    for row in range(len(tables)):
        seat = tables[row].to_act
        if seat > 0 and number in (NONE, seated[row, seat]):
            write_view(tables[row], seat, views, size)
            views[size].seed, rows[size] = seeds[row], row
            number, size = seated[row, seat], size + 1
    return number, size


def _checked(bot: Any, trust_code: bool) -> Bot:
    if isinstance(bot, str | os.PathLike):
        return load_bot(os.fspath(bot), trust_code=trust_code)
    if not is_player(bot):
        raise EuchreError(
            f"{bot!r} is not a bot. Give a name such as 'rules', or an object with act(view)."
        )
    # Here, unlike in the arena, `act_batch` is used even if the object is not a `Bot`.
    return as_bot(bot) if isinstance(bot, Bot) else UserBot(bot, in_batches=prefers_batches(bot))
