"""Playing a few hundred duplicate pairs at once."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from euchre_agents.arena.kernels import ENDINGS_SHAPE, advance, start_pairs
from euchre_agents.arena.pairs import Pairs
from euchre_agents.arena.teams import Team
from euchre_agents.bots.base import Bot
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.games import Games
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.user import UserBot, may_draw
from euchre_agents.support.random_streams import RandomStream
from euchre_env.engine.stepping import bot_seeds
from euchre_env.engine.table import HAND_OVER, ROUND_1, TABLE, Ints, Tables
from euchre_env.game import FinishedHand
from euchre_env.position import copied
from euchre_env.rules import Rules


class MatchStopped(CancelledError):
    """The match was abandoned because its `stop` event was set."""


class Job(NamedTuple):
    """Some pairs of the match numbered `match`, out of `matches`."""

    pairs: range
    match: int = 0
    matches: int = 1


@dataclass
class Played:
    """A finished job. `timing` has the moves and the seconds of each bot, by its name."""

    match: int
    pairs: Pairs
    timing: list[tuple[str, int, float]] = field(default_factory=list)
    records: list[list[FinishedHand]] = field(default_factory=list)  # of its first games

    @classmethod
    def joined(cls, parts: list["Played"]) -> "Played":
        timing = [each for part in parts for each in part.timing]
        records = [each for part in parts for each in part.records]
        return cls(parts[0].match, Pairs.joined([part.pairs for part in parts]), timing, records)

    def head(self, pairs: int) -> "Played":
        if pairs >= len(self.pairs):
            return self
        return replace(self, pairs=self.pairs.head(pairs), records=self.records[: 2 * pairs])


class _Player:
    """A bot on one side, and its queue: the rows of the games that wait for it, and its views."""

    def __init__(self, team: Team, index: int, rows: Ints, views: Tables) -> None:
        self.bot, self.name = team.bots[index], team.bot_names[index]
        self.memory = Games(self.bot) if self.bot.remembers else None
        self.queue = cache(lambda length: (rows[:length], views[:length]))  # slicing is slow
        self.is_users = isinstance(self.bot, UserBot)
        self.moves, self.seconds = 0, 0.0


class Chunk:
    """The tables of some pairs. The hands of the match's first `recorded` games are kept.

    Chunks on several threads share the lock `turns`, and each has a stream of random numbers.
    """

    def __init__(
        self,
        teams: Sequence[Team],
        rules: Rules,
        seed: int,
        job: Job,
        recorded: int = 0,
        turns: AbstractContextManager[Any] | None = None,
    ) -> None:
        self.seed, self.job, self.tables = seed, job, new_pairs(rules, seed, job.pairs)
        self._turns, self._stream = turns, RandomStream(seed, job.pairs.start)
        self._bot_seeds = bot_seeds(self.tables, False) if rules.is_small else None
        size, first = len(self.tables), 2 * job.pairs.start
        self.records: list[list[FinishedHand]] = [[] for _ in range(min(recorded - first, size))]
        self.numbers = (first + np.arange(size)) * job.matches + job.match  # none used twice
        places = [(side, index) for side in (0, 1) for index in range(len(teams[side].bots))]
        self.player_at = [
            [places.index(seated(teams, game, seat)) for seat in range(rules.players)]
            for game in (0, 1)
        ]
        self.lengths = np.zeros(len(places), np.int64)
        rows, views = np.zeros((len(places), size), np.int64), np.zeros(len(places) * size, TABLE)
        self.players = [
            _Player(teams[side], index, rows[number], views[number * size :])
            for number, (side, index) in enumerate(places)
        ]
        # A user's bot is asked even for forced moves, or its revokes would go unnoticed.
        asked_always = [
            isinstance(each.bot, UserBot) and not isinstance(each.bot.player, ObservationBot)
            for each in self.players
        ]
        # A user's bot may be waiting for a child or a GPU, which only the wall clock shows. Ours
        # are timed by the processor's, except move by move: it takes as long to read as a move.
        move_by_move = size == 2 and any(asked_always) and not turns
        self._our_clock = time.perf_counter if move_by_move else time.thread_time
        self.endings = np.zeros((len(job.pairs), *ENDINGS_SHAPE), np.int32)
        has_memory = any(each.memory for each in self.players)
        self.finished = np.zeros(size if has_memory else len(self.records), TABLE)
        queues = self.lengths, rows, views
        seating = np.array(self.player_at, np.int64), np.array(asked_always, np.int64)
        self._advance = partial(
            advance, self.tables, *queues, *seating, self.endings, self.finished
        )

    def play(self, stop: threading.Event) -> Played:
        """Play every game to its end."""
        self._advance(np.arange(len(self.tables), dtype=np.int64), np.empty(0, np.int64))
        lengths, players = self.lengths.data, list(enumerate(self.players))
        while any(waiting := lengths.tolist()):
            if stop.is_set():
                raise MatchStopped
            for number, player in players:
                if waiting[number]:
                    rows, views = player.queue(lengths[number])
                    lengths[number] = 0
                    if self._turns:
                        with self._turn_of(player.bot):
                            actions = self._ask(player, rows, views)
                    else:
                        actions = self._ask(player, rows, views)
                    if self._advance(rows, actions) and len(self.finished):
                        self._end_hands()
        timing = [(each.name, each.moves, each.seconds) for each in self.players]
        pairs = Pairs.of(self.tables, self.endings, self.job.pairs.start)
        return Played(self.job.match, pairs, timing, self.records)

    @contextmanager
    def _turn_of(self, bot: Bot) -> Iterator[None]:
        """Wait until no other thread is using `bot`, or the generators that it may draw from."""
        if self._turns and may_draw(bot):
            with self._turns, self._stream:
                yield
        else:
            with bot.turn if isinstance(bot, UserBot) else nullcontext():
                yield

    def _ask(self, player: _Player, rows: Ints, views: Tables) -> Ints:
        clock = time.perf_counter if player.is_users else self._our_clock
        if self._bot_seeds is not None and not player.is_users:
            views["seed"] = self._bot_seeds[rows]
        began = clock()
        try:
            if player.memory:
                actions = player.memory.act_batch(views, self.numbers[rows].tolist())
            else:
                actions = player.bot.act_unchecked(views)
        except MoveError as error:
            raise self._failure(player, rows[error.index], error) from error.__cause__
        player.seconds += clock() - began
        player.moves += len(rows)
        return actions

    def _end_hands(self) -> None:
        # Every hand has a choice in it, so no game ends two hands in one step.
        phases = self.finished["phase"]
        for row in (phases >= HAND_OVER).nonzero()[0].tolist():
            hand = FinishedHand(copied(self.finished[row : row + 1]))
            phases[row] = ROUND_1
            if row < len(self.records):
                self.records[row].append(hand)
            for seat, number in enumerate(self.player_at[row & 1]):
                if memory := (player := self.players[number]).memory:
                    try:
                        with self._turn_of(player.bot):
                            memory.hand_over(hand.view(seat), int(self.numbers[row]))
                    except MoveError as error:
                        raise self._failure(player, row, error) from error.__cause__

    def _failure(self, player: _Player, row: int, error: MoveError) -> MoveError:
        game = 2 * self.job.pairs.start + int(row), int(self.tables["seed"][row])
        named = MoveError(player.name, error.fault, error.view)
        return named.in_match(self.seed, 2 * self.job.pairs.stop, game)


def new_pairs(rules: Rules, seed: int, pairs: range) -> Tables:
    """Two freshly dealt tables for each of the match's pairs numbered `pairs`."""
    tables = np.zeros(2 * len(pairs), TABLE)
    tables["rules"] = rules.packed()
    start_pairs(tables, seed, pairs.start)
    return tables


def seated(teams: Sequence[Team], game: int, seat: int) -> tuple[int, int]:
    """Who sits at `seat` in game number `game`: the side, and the index of its bot."""
    side = (seat ^ game) & 1
    return side, seat // 2 % len(teams[side].bot_names)
