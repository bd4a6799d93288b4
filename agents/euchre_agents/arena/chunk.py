"""Playing a few hundred duplicate pairs at once."""

import threading
import time
from concurrent.futures import CancelledError
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from euchre_agents.arena.failures import MatchError, match_error
from euchre_agents.arena.kernels import ENDINGS_SHAPE, advance, start_pairs
from euchre_agents.arena.pairs import Pairs
from euchre_agents.arena.tally import Tally
from euchre_agents.arena.teams import Team
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.games import Games
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.user import UserBot
from euchre_env.engine.table import HAND_OVER, NUM_SEATS, ROUND_1, TABLE, Ints, Tables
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
    """A finished job. `timing` has only the moves and the seconds."""

    match: int
    pairs: Pairs
    timing: Tally = field(default_factory=Tally)
    records: list[list[FinishedHand]] = field(default_factory=list)  # of its first games

    def head(self, pairs: int) -> "Played":
        return replace(self, pairs=self.pairs.head(pairs), records=self.records[: 2 * pairs])


class Chunk:
    """The tables of one job. The hands of the match's first `recorded` games are kept."""

    def __init__(
        self, teams: tuple[Team, Team], rules: Rules, seed: int, job: Job, recorded: int = 0
    ) -> None:
        self.teams, self.seed, self.job = teams, seed, job
        self.tables = new_pairs(rules, seed, job.pairs)
        size, first = len(self.tables), 2 * job.pairs.start
        self.endings = np.zeros((len(job.pairs), *ENDINGS_SHAPE), np.int32)
        self.timing = Tally()
        self.records: list[list[FinishedHand]] = [[] for _ in range(min(recorded - first, size))]
        self.players = [(side, index) for side in (0, 1) for index in range(len(teams[side].bots))]
        self.player_at = np.array(
            [
                [self.players.index(seated(teams, game, seat)) for seat in range(NUM_SEATS)]
                for game in (0, 1)
            ],
            np.int64,
        )
        self.bots = [teams[side].bots[index] for side, index in self.players]
        # A user's bot is asked even for forced moves, or its revokes would go unnoticed.
        self.asked_always = np.array(
            [
                isinstance(b, UserBot) and not isinstance(b.player, ObservationBot)
                for b in self.bots
            ],
            np.int64,
        )
        self.memories = {n: Games(bot) for n, bot in enumerate(self.bots) if bot.remembers}
        self.numbers = (first + np.arange(size)) * job.matches + job.match  # none used twice
        self.finished = np.zeros(size if self.memories else len(self.records), TABLE)
        self.lengths = np.zeros(len(self.players), np.int64)
        self.rows = np.zeros((len(self.players), size), np.int64)
        self.views = np.zeros(len(self.players) * size, TABLE)

    def play(self, stop: threading.Event) -> Played:
        """Play every game to its end."""
        self._advance(np.arange(len(self.tables), dtype=np.int64), np.empty(0, np.int64))
        while waiting := [player for player, n in enumerate(self.lengths.tolist()) if n]:
            for player in waiting:
                if stop.is_set():
                    raise MatchStopped
                self._take_turn(player)
        pairs = Pairs.of(self.tables, self.endings, self.job.pairs.start)
        return Played(self.job.match, pairs, self.timing, self.records)

    def _take_turn(self, player: int) -> None:
        bot, length = self.bots[player], int(self.lengths[player])
        start = player * len(self.tables)
        rows, views = self.rows[player, :length], self.views[start : start + length]
        # A user's bot may be waiting for a child or a GPU, which only the wall clock shows.
        clock = time.perf_counter if isinstance(bot, UserBot) else time.thread_time
        try:
            with bot.turn if isinstance(bot, UserBot) else nullcontext():
                began = clock()
                if bot.remembers:
                    actions = self.memories[player].act_batch(views, self.numbers[rows].tolist())
                else:
                    actions = bot.act_unchecked(views)
                self.timing.seconds[self.players[player]] += clock() - began
        except MoveError as error:
            raise self._failure(player, rows[error.index], error) from error.__cause__
        self.timing.moves[self.players[player]] += length
        self.lengths[player] = 0
        self._advance(rows, actions)

    def _advance(self, rows: Ints, actions: Ints) -> None:
        ended = advance(
            self.tables,
            rows,
            actions,
            self.lengths,
            self.rows,
            self.views,
            self.player_at,
            self.asked_always,
            self.endings,
            self.finished,
        )
        if ended and len(self.finished):
            # Every hand has a choice in it, so no game ends two hands in one step.
            phases = self.finished["phase"]
            for row in (phases >= HAND_OVER).nonzero()[0].tolist():
                self._hand_over(row, FinishedHand(copied(self.finished[row : row + 1])))
                phases[row] = ROUND_1

    def _hand_over(self, row: int, hand: FinishedHand) -> None:
        if row < len(self.records):
            self.records[row].append(hand)
        for seat, player in enumerate(self.player_at[row & 1].tolist()):
            if player in self.memories:
                try:
                    self.memories[player].hand_over(hand.view(seat), int(self.numbers[row]))
                except MoveError as error:
                    raise self._failure(player, row, error) from error.__cause__

    def _failure(self, player: int, row: int, error: MoveError) -> MatchError:
        side, index = self.players[player]
        return match_error(
            self.teams[side].bot_names[index],
            error.fault,
            error.view,
            self.seed,
            self.job.pairs,
            game=(2 * self.job.pairs.start + int(row), int(self.tables["seed"][row])),
        )


def new_pairs(rules: Rules, seed: int, pairs: range) -> Tables:
    """Two freshly dealt tables for each of the match's pairs numbered `pairs`."""
    tables = np.zeros(2 * len(pairs), TABLE)
    tables["rules"] = rules.packed()
    start_pairs(tables, seed, pairs.start)
    return tables


def seated(teams: tuple[Team, Team], game: int, seat: int) -> tuple[int, int]:
    """Who sits at `seat` in game number `game`: the side, and the index of its bot."""
    side = (seat ^ game) & 1
    return side, seat // 2 % len(teams[side].bot_names)
