"""The games that a server keeps, under names that cannot be guessed."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.session import Session
from euchre_env.errors import EuchreError
from euchre_env.game import Game

MAX_GAMES = 64


class UnknownGameError(EuchreError):
    """A game that was never started here, or that has made room for newer ones."""


class Lobby:
    """At most `MAX_GAMES` games. A new one pushes out the one left alone for longest."""

    def __init__(self, bench: Bench, default: Setup, seed: int | None = None) -> None:
        self.bench = bench
        self.default = default
        self._next_seed = seed
        self._games: OrderedDict[str, tuple[Session, threading.Lock]] = OrderedDict()
        self._lock = threading.Lock()

    def deal(self, setup: Setup) -> Session:
        with self._lock:
            seed = self._next_seed
            # No two games share a seed: one's open hands would show the other's cards.
            self._next_seed = None if seed is None else seed + 1
        return Session(setup, self.bench, Game(setup.rules, seed))

    def add(self, session: Session) -> str:
        """Keep a game, and return its name."""
        name = secrets.token_hex(12)
        with self._lock:
            self._games[name] = session, threading.Lock()
            if len(self._games) > MAX_GAMES:
                self._games.popitem(last=False)
        return name

    @contextmanager
    def visit(self, name: str) -> Iterator[Session]:
        """The game called `name`, for one request at a time."""
        with self._lock:
            if name not in self._games:
                raise UnknownGameError("This game is no longer on the server. Start a new one.")
            self._games.move_to_end(name)
            session, lock = self._games[name]
        with lock:
            yield session
