"""Playing a few hundred duplicate pairs at once."""

import threading
import time
from concurrent.futures import CancelledError

import numpy as np

from euchre_agents.arena.failures import MatchError, match_error
from euchre_agents.arena.kernels import advance, start_pairs
from euchre_agents.arena.tally import Tally
from euchre_agents.arena.teams import Team
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.user import is_built_in
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import HAND_OVER, ROUND_1, TABLE, Ints, Tables
from euchre_env.game import FinishedHand
from euchre_env.rules import Rules


class Chunk:
    """The pairs numbered `pairs` of one match. The hands of its first `recorded` games are kept."""

    def __init__(
        self, teams: tuple[Team, Team], rules: Rules, seed: int, pairs: range, recorded: int = 0
    ) -> None:
        self.teams, self.seed, self.pairs = teams, seed, pairs
        self.tally = Tally()
        self.tables = new_pairs(rules, seed, pairs)
        size = len(self.tables)
        self.finished = np.zeros(min(max(recorded, 0), size), TABLE)
        self.records: list[list[FinishedHand]] = [[] for _ in self.finished]
        self.players = [
            (side, index) for side in range(2) for index in range(len(teams[side].bots))
        ]
        self.player_at = np.array(
            [
                [self.players.index(seated(teams, game, seat)) for seat in range(4)]
                for game in (0, 1)
            ]
        ).astype(np.int64)
        # A user's bot is asked even for forced moves, or its revokes would go unnoticed.
        asked = [not is_built_in(teams[side].bots[index]) for side, index in self.players]
        self.asked_always = np.array(asked, np.int64)
        self.lengths = np.zeros(len(self.players), np.int64)
        self.rows = np.zeros((len(self.players), size), np.int64)
        self.views = np.zeros(len(self.players) * size, TABLE)

    def play(self, stop: threading.Event) -> None:
        """Play every game to its end, and fill `tally` and `records`."""
        self._advance(np.arange(len(self.tables), dtype=np.int64), np.empty(0, np.int64))
        while waiting := [player for player, n in enumerate(self.lengths.tolist()) if n]:
            for player in waiting:
                if stop.is_set():
                    raise CancelledError
                self._take_turn(player)
        self.tally.count_games(self.tables, self.pairs.start)

    def _take_turn(self, player: int) -> None:
        side, index = self.players[player]
        length, start = int(self.lengths[player]), player * len(self.tables)
        rows, views = self.rows[player, :length], self.views[start : start + length]
        bot = self.teams[side].bots[index]
        began = time.thread_time()
        try:
            actions = bot.act_batch(views)
        except MoveError as error:
            raise self._failure(player, rows[error.index], error.fault) from error.__cause__
        self.tally.seconds[side, index] += time.thread_time() - began
        self.tally.moves[side, index] += length
        self.lengths[player] = 0
        illegal = self._advance(rows, np.ascontiguousarray(actions, np.int64))
        assert illegal == NONE, "our bots play legally, and as_bot checks all others"

    def _advance(self, rows: Ints, actions: Ints) -> int:
        illegal = advance(
            self.tables,
            rows,
            actions,
            self.lengths,
            self.rows,
            self.views,
            self.player_at,
            self.asked_always,
            self.tally.endings,
            self.finished,
        )
        if self.records:
            # Every hand has a choice in it, so no game ends two hands in one step.
            for row in np.flatnonzero(self.finished["phase"] >= HAND_OVER):
                self.records[row].append(FinishedHand(self.finished[row : row + 1].copy()))
            self.finished["phase"] = ROUND_1
        return illegal

    def _failure(self, player: int, row: int, fault: str) -> MatchError:
        side, index = self.players[player]
        table, game = self.tables[row : row + 1], 2 * self.pairs.start + int(row)
        bot = self.teams[side].bot_names[index]
        return match_error(bot, fault, table, self.seed, game, 2 * self.pairs.stop)


def new_pairs(rules: Rules, seed: int, pairs: range) -> Tables:
    """Two freshly dealt tables for each of the match's pairs numbered `pairs`."""
    tables = np.zeros(2 * len(pairs), TABLE)
    tables["rules"] = rules.packed()
    start_pairs(tables, seed, pairs.start)
    return tables


def seated(teams: tuple[Team, Team], game: int, seat: int) -> tuple[int, int]:
    """Who sits at `seat` in game number `game`: the side, and the index of its bot."""
    side = (seat ^ game) & 1
    return side, seat // 2 % len(teams[side].bots)
