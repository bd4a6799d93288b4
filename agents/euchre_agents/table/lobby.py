"""The games that a server keeps, under names that cannot be guessed."""

import logging
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from euchre_agents.table.seating import SOUTH, Bench, Setup
from euchre_agents.table.session import Session
from euchre_agents.table.store import MAX_GAMES, GameStore, StoredGame, StoredGameError
from euchre_env.errors import EuchreError, RulesError
from euchre_env.game import Game
from euchre_env.notation import ACTION_NAMES
from euchre_env.rules import Rules


class UnknownGameError(EuchreError):
    """A game that cannot go on here. `setup` is the nearest to its own, where that is known."""

    def __init__(self, reason: str, setup: Setup | None = None) -> None:
        super().__init__(f"This game cannot go on: {reason}.")
        self.setup = setup


class Lobby:
    """At most `MAX_GAMES` games in memory, and with a `store` a copy of each on disk."""

    def __init__(
        self, bench: Bench, default: Setup, seed: int | None = None, store: GameStore | None = None
    ) -> None:
        self.bench = bench
        self.default = default
        self.store = store
        self.save_failure: str | None = None  # why the latest save failed, if it did
        self._next_seed = seed
        self._games: OrderedDict[str, Session] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def is_seeded(self) -> bool:
        return self._next_seed is not None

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
            self._hold(name, session)
        self._save(name, session)
        return name

    @contextmanager
    def visit(self, name: str) -> Iterator[Session]:
        """The game called `name`, to be looked at. This never waits for a bot."""
        session = self._find(name)
        with session.still:
            yield session

    @contextmanager
    def change(self, name: str, step: int) -> Iterator[Session]:
        """The game called `name`, to be moved on from `step`, and then saved."""
        session = self._find(name)
        with session.turn(step):
            try:
                yield session
            finally:
                if session.step != step:
                    self._save(name, session)

    def _find(self, name: str) -> Session:
        with self._lock:
            session = self._games.get(name)
            try:
                stored = self.store.load(name) if self.store else None
            except StoredGameError as error:
                if session is None:
                    raise UnknownGameError(str(error)) from None
                stored = None
            # The file is ahead of the memory if a second server has played on in it.
            if stored and (session is None or stored.step > session.step):
                session = self._restore(stored)
            if session is None:
                raise UnknownGameError(f"it is not among the last {MAX_GAMES} that were kept here")
            self._hold(name, session)
            return session

    def _hold(self, name: str, session: Session) -> None:
        self._games[name] = session
        self._games.move_to_end(name)
        if len(self._games) > MAX_GAMES:
            self._games.popitem(last=False)

    def _save(self, name: str, session: Session) -> None:
        """A game that cannot be saved goes on in memory."""
        if self.store is None:
            return
        setup = session.setup
        stored = StoredGame(
            rules=asdict(setup.rules),
            bots=list(setup.bots),
            coach=setup.coach,
            watching=setup.watching,
            seed=session.seed,
            moves=[ACTION_NAMES[move] for move in session.moves],
            step=session.step,
        )
        try:
            self.store.save(name, stored)
            self.save_failure = None
        except OSError as error:
            if self.save_failure is None:
                logging.getLogger(__name__).warning(
                    "Cannot save games: %s. Choose another folder with --games-dir.", error
                )
            self.save_failure = error.strerror

    def _restore(self, stored: StoredGame) -> Session:
        def offered(name: str, otherwise: str) -> str:
            return name if name in self.bench.names else otherwise

        try:
            rules = Rules.of(stored.rules)
        except RulesError:
            raise UnknownGameError("its file is damaged") from None
        bots = tuple(map(offered, stored.bots, self.default.bots))
        setup = Setup(rules, bots, offered(stored.coach, self.default.coach), stored.watching)
        for seat, name in enumerate(stored.bots):
            if name != bots[seat] and (seat != SOUTH or stored.watching):
                raise UnknownGameError(
                    f"it was played with {name}, which is not on offer now. "
                    "It will go on if you name that bot when you run euchre play",
                    setup,
                )
        try:
            session = Session(setup, self.bench, Game(rules, stored.seed))
            session.replay(stored.moves, stored.step)
        except EuchreError:
            raise UnknownGameError("its file is damaged", setup) from None
        return session
