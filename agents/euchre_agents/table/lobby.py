"""The games that a server keeps, each under a random name."""

import logging
import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, repeat

from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.session import OutOfTurnError, Session
from euchre_agents.table.store import GameStore, StoredGame, UnknownGameError
from euchre_env.errors import EuchreError
from euchre_env.game import Game
from euchre_env.notation import ACTION_NAMES
from euchre_env.rules import Rules

MAX_GAMES = 64  # in memory; the others are read from their files again
_TURN_WAIT = 1.0  # seconds that a second request for one step waits for the first


class Lobby:
    """The latest games in memory, and with a `store` every game on disk."""

    def __init__(
        self, bench: Bench, default: Setup, seed: int | None = None, store: GameStore | None = None
    ) -> None:
        self.bench = bench
        self.default = default
        self.store = store
        self.save_failure: str | None = None  # why the latest save failed, if it did
        self.is_seeded = seed is not None
        # No two games share a seed: one's open hands would show the other's cards.
        self._seeds = repeat(None) if seed is None else count(seed)
        self._games: OrderedDict[str, Session] = OrderedDict()
        self._lock = threading.Lock()

    def deal(self, setup: Setup) -> Session:
        return Session(setup, self.bench, Game(setup.rules, next(self._seeds)))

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
        with session.lock:
            yield session

    @contextmanager
    def change(self, name: str, step: int) -> Iterator[Session]:
        """The game called `name`, to be moved on from `step`, and then saved."""
        session = self._find(name)
        if not session.turn.acquire(timeout=_TURN_WAIT):
            raise OutOfTurnError("A bot is still thinking.")
        before = session.step
        try:
            session.check_step(step)
            yield session
        finally:
            if session.step != before:
                self._save(name, session)
            session.turn.release()

    def unfinished(self) -> list[tuple[str, Session, float]]:
        """Each saved game that is under way, with its name and the time of its last move."""
        games = []
        for name, stored, saved in self.store.under_way() if self.store else ():
            with suppress(EuchreError):  # a damaged file
                if (session := self._replay(stored)).under_way:
                    games.append((name, session, saved))
        return sorted(games, key=lambda game: -game[2])

    def delete(self, name: str) -> None:
        with self._lock:
            if self.store:
                self.store.delete(name)
            self._games.pop(name, None)

    def _find(self, name: str) -> Session:
        with self._lock:
            session = self._games.get(name)
            try:
                stored = self.store.load(name) if self.store else None
            except UnknownGameError:
                if session is None:
                    raise
                stored = None
            # The file is ahead of the memory if a second server has played on in it.
            if stored and (session is None or stored.step > session.step):
                session = self._restore(stored)
            if session is None:
                raise UnknownGameError("it is not among the games saved here")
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
        stored = StoredGame(
            **session.setup.to_dict(),
            seed=session.seed,
            moves=[ACTION_NAMES[move] for move in session.moves],
            step=session.step,
            under_way=session.under_way,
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

    def _replay(self, stored: StoredGame) -> Session:
        setup = Setup(Rules.of(stored.rules), stored.bots, stored.coach, stored.watching)
        session = Session(setup, self.bench, Game(setup.rules, stored.seed))
        session.replay(stored.moves, stored.step)
        return session

    def _restore(self, stored: StoredGame) -> Session:
        """The game, ready to play on. The default stands in for a missing bot that has no seat."""

        def offered(name: str, otherwise: str) -> str:
            return name if name in self.bench.names else otherwise

        bots = tuple(map(offered, stored.bots, self.default.bots))
        changes = {"bots": bots, "coach": offered(stored.coach, self.default.coach)}
        try:
            session = self._replay(stored.model_copy(update=changes))
        except EuchreError:
            raise UnknownGameError("its file is damaged") from None
        for seat in session.setup.players:
            if (name := stored.bots[seat]) != bots[seat]:
                raise UnknownGameError(
                    f"it was played with {name}, which is not on offer now. "
                    "It will go on if you name that bot when you run euchre play",
                    session.setup,
                )
        return session
