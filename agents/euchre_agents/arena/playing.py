"""Playing many games at once. Each game waits in the queue of the bot that is to move."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.arena.entrants import Member
from euchre_agents.arena.pairs import ENDINGS_SHAPE
from euchre_agents.bots.base import Bot
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.games import Games
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.user import UserBot
from euchre_agents.support.random_streams import RandomStream
from euchre_env.engine.batch import copied, start_games
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel, specialised
from euchre_env.engine.moves import apply_action, legal_actions, next_hand
from euchre_env.engine.stepping import bot_seeds
from euchre_env.engine.table import GAME_OVER, HAND_OVER, ROUND_1, TABLE, Ints, Tables, is_alone
from euchre_env.engine.views import write_view
from euchre_env.game import FinishedHand
from euchre_env.rules import Rules

_ARENA_STREAM = 0xA4E4A  # keeps a match's deals apart from a training run's on the same seed


class MatchStopped(CancelledError):
    """The match was abandoned because its `stop` event was set."""


def pair_seed(seed: int, pair: int) -> int:
    """The seed of the deals of both games of this pair of a match."""
    return mix(mix(seed, _ARENA_STREAM), pair)


def new_games(rules: Rules, seeds: Sequence[int] | Ints) -> Tables:
    tables = np.zeros(len(seeds), TABLE)
    tables["rules"] = rules.packed()
    start_games(tables, np.array(seeds, np.int64))
    return tables


class _Player:
    """A bot and its queue: the rows of the games that wait for it, and its views of them."""

    def __init__(self, member: Member, rows: Ints, views: Tables) -> None:
        self.bot, self.name, self.games = member.bot, member.label, Games(member.bot)
        self.queue = cache(lambda length: (rows[:length], views[:length]))  # slicing is slow
        self.moves, self.seconds = 0, 0.0
        users = self.bot if isinstance(self.bot, UserBot) else None
        self.is_users, self.takes_turns = bool(users), bool(users and not users.any_thread)
        # A user's bot is asked even for forced moves, or its revokes would go unnoticed.
        self.is_checked = bool(users and not isinstance(users.player, ObservationBot))


class GamesInPlay:
    """`seating` has the bot at each seat. If `swapped`, the teams change places in odd rows.

    Bots with memory know the games by their `numbers`. The hands of the first `recorded` games are
    kept. If other threads are playing too, users' bots take turns by the lock `turns`.
    `on_moves(bot, rows, views, actions)` is shown every move before it is made, forced ones too.
    """

    def __init__(
        self,
        tables: Tables,
        seating: Sequence[Member],
        numbers: Ints,
        swapped: bool = False,
        recorded: int = 0,
        turns: AbstractContextManager[Any] | None = None,
        on_moves: Callable[[Bot, Ints, Tables, Ints], None] | None = None,
    ) -> None:
        self._numbers, self._turns, self._on_moves = numbers, turns, on_moves
        self._bot_seeds = seeds if (seeds := bot_seeds(tables, False)).any() else None
        # A bot that is on both sides has a queue for each.
        seats = [(seat % 2, member) for seat, member in enumerate(seating)]
        places, size = list(dict.fromkeys(seats[0::2] + seats[1::2])), len(tables)
        even = [places.index(seat) for seat in seats]
        self._player_at = [even, [even[seat ^ swapped] for seat in range(len(even))]]
        self._lengths = np.zeros(len(places), np.int64)
        rows, views = np.zeros((len(places), size), np.int64), np.zeros(len(places) * size, TABLE)
        self.players = [_Player(at[1], rows[n], views[n * size :]) for n, at in enumerate(places)]
        self._stream = RandomStream()
        self.records: list[list[FinishedHand]] = [[] for _ in range(min(recorded, size))]
        self.endings = np.zeros(((size + 1) // 2, *ENDINGS_SHAPE), np.int32)
        has_memory = any(member.bot.remembers for member in seating)
        self._finished = np.zeros(size if has_memory else len(self.records), TABLE)
        asked_always = np.array([each.is_checked or bool(on_moves) for each in self.players])
        queues, player_at = (self._lengths, rows, views), np.array(self._player_at, np.int64)
        state = tables, *queues, player_at, asked_always, self.endings, self._finished
        # Finding the types of so many arrays at each call would be a third of a Python bot's move.
        kinds = ((each.dtype, each.ndim) for each in (*state, rows[0], rows[0]))
        self._advance = partial(specialised(_advance, *kinds), *state)

    def play(self, rows: Ints, stop: threading.Event, *key: int) -> None:
        """Play the games at `rows` to their ends. `key` seeds the generators of users' bots.

        A `MoveError` has the row of its game as its `index`.
        """
        self._advance(np.ascontiguousarray(rows, np.int64), np.empty(0, np.int64))
        lengths, players = self._lengths.data, list(enumerate(self.players))
        # Our bots are timed by the processor's clock, except move by move, when reading that
        # would take as long as the move.
        clock = time.perf_counter if len(rows) <= 2 and not self._turns else time.thread_time
        self._stream.restart(*key)
        is_one_turn = not self._turns and any(each.takes_turns for each in self.players)
        with self._stream if is_one_turn else nullcontext():
            while any(waiting := lengths.tolist()):
                if stop.is_set():
                    raise MatchStopped
                for number, player in players:
                    if waiting[number]:
                        rows, views = player.queue(lengths[number])
                        lengths[number] = 0
                        if self._turns:
                            with self._turn_of(player):
                                actions = self._ask(player, rows, views, clock)
                        else:  # as an idle `with` would add a tenth to a Python bot's move
                            actions = self._ask(player, rows, views, clock)
                        if self._advance(rows, actions) and len(self._finished):
                            self._end_hands()

    @contextmanager
    def _turn_of(self, player: _Player) -> Iterator[None]:
        """Wait until no other thread is in a user's bot, or using the generators that all share."""
        if self._turns and player.takes_turns:
            with self._turns, self._stream:
                yield
        else:
            yield

    def _ask(self, player: _Player, rows: Ints, views: Tables, clock: Callable[[], float]) -> Ints:
        if player.is_users:  # it may wait for a child or a GPU, which only the wall clock shows
            clock = time.perf_counter
        elif self._bot_seeds is not None:
            views["seed"] = self._bot_seeds[rows]
        began = clock()
        try:
            if player.bot.remembers:
                actions = player.games.act_batch(views, self._numbers[rows].tolist())
            else:
                actions = player.bot.act_unchecked(views)
        except MoveError as error:
            raise error.of(player.name, int(rows[error.index])) from error.__cause__
        player.seconds += clock() - began
        player.moves += len(rows)
        if self._on_moves:
            self._on_moves(player.bot, rows, views, actions)
        return np.ascontiguousarray(actions, np.int64)

    def _end_hands(self) -> None:
        # Every hand has a choice in it, so no game ends two hands in one step.
        phases = self._finished["phase"]
        for row in (phases >= HAND_OVER).nonzero()[0].tolist():
            hand = FinishedHand(copied(self._finished[row : row + 1]))
            phases[row] = ROUND_1
            if row < len(self.records):
                self.records[row].append(hand)
            for seat, number in enumerate(self._player_at[row & 1]):
                if (player := self.players[number]).bot.remembers:
                    try:
                        with self._turn_of(player):
                            player.games.hand_over(hand.view(seat), int(self._numbers[row]))
                    except MoveError as error:
                        raise error.of(player.name, row) from error.__cause__


@kernel
def _advance(
    tables: Tables,
    lengths: Ints,
    queued_rows: Ints,
    views: Tables,
    player_at: Ints,
    asked_always: NDArray[np.bool_],
    endings: NDArray[np.int32],
    finished: Tables,
    rows: Ints,
    actions: Ints,
) -> int:
    """Make each row's legal move, if `actions` has any, and queue the game for its next mover.

    Each player has a queue: its length, its rows and its stretch of `views`. `rows` may be an
    emptied queue's own array, which is never written ahead of where it is read. Forced moves
    are made here, unless the player is `asked_always`. Hands that end are copied to the rows that
    `finished` has, and counted in `endings`, whose first side is team 0 in even rows and team 1 in
    odd ones. Returns the number of hands that ended.
    """
    ended = 0
    for index in range(len(rows)):
        row = rows[index]
        table = tables[row]
        action = NONE
        if len(actions):
            action = actions[index]
            assert 0 <= action < NUM_ACTIONS and legal_actions(table) >> action & 1
        while True:
            if action != NONE:
                apply_action(table, action)
            if table.phase >= HAND_OVER:
                ended += 1
                tricks = 0 if table.maker == NONE else table.tricks[table.maker & 1]
                dealers = (table.dealer ^ row) & 1
                endings[row // 2, dealers, table.passes, int(is_alone(table)), tricks] += 1
                if row < len(finished):
                    finished[row] = table
                if table.phase == GAME_OVER:
                    break
                next_hand(table)
            player, legal = player_at[row & 1, table.to_act], legal_actions(table)
            if legal & (legal - 1) or asked_always[player]:
                place = lengths[player]
                lengths[player] = place + 1
                queued_rows[player, place] = row
                write_view(table, table.to_act, views, player * len(tables) + place)
                break
            action = first(legal)
    return ended
