"""Users' own bots: importing them, and calling them with care."""

import importlib
import importlib.machinery
import importlib.util
import operator
import os
import sys
import threading
import traceback
import zlib
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, SupportsIndex

import numpy as np

from euchre_agents.bots.base import Bot, BotError
from euchre_env.engine.table import Ints, Tables
from euchre_env.errors import nearest_hint
from euchre_env.notation import parse_action
from euchre_env.view import View


class Player(Protocol):
    """All that a user's bot needs."""

    def act(self, view: View, /) -> SupportsIndex | str: ...


class MoveError(BotError):
    """A user's bot gave no move for the view at `index` of a batch."""

    def __init__(self, message: str, index: int = 0) -> None:
        super().__init__(message)
        self.index = index


class UserBot(Bot):
    """A `Player` as a `Bot`. It is never called from two threads at once."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.in_batches = _plays_in_batches(player)
        self._lock = threading.Lock()

    def act_batch(self, views: Tables) -> Ints:
        with self._lock:
            if self.in_batches and isinstance(self.player, Bot):
                return self.player.act_batch(views)
            return np.array([self._move(views, index) for index in range(len(views))], np.int64)

    def _move(self, views: Tables, index: int) -> int:
        try:
            answer = self.player.act(View(views[index : index + 1]))
        except (Exception, SystemExit) as error:
            raise MoveError(f"raised {describe_exception(error)}", index) from error
        try:
            return parse_action(answer)
        except ValueError as error:
            raise MoveError(f"gave an answer that is not a move. {error}", index) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return UserBot, (self.player,)  # a lock cannot be copied


def as_bot(player: Player) -> Bot:
    """`player` itself if it is a `Bot`, or else wrapped as one."""
    if isinstance(player, Bot) and _plays_in_batches(player):
        return player
    if isinstance(player, type) or not callable(getattr(player, "act", None)):
        raise BotError(
            f"A bot is an object with a method act(view), and {player!r:.80} is not. "
            "To get a bot from its name, use load_bot."
        )
    return UserBot(player)


def is_built_in(bot: Bot) -> bool:
    """Whether `bot` is one of ours, and so safe on any thread."""
    return type(bot).__module__.startswith("euchre_agents.") and not isinstance(bot, UserBot)


def load_user_bot(source: str, factory: str) -> Bot:
    """Call `factory` from `source`, a module's name or a .py file."""
    name = f"{source}:{factory}"
    module = _import(source)
    try:
        make = operator.attrgetter(factory)(module)
    except AttributeError:
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        hint = nearest_hint(factory, own) if own else "Define a function that returns your bot."
        raise BotError(f"{source} has no {factory!r}. {hint}") from None
    try:
        player = make()
    except (Exception, SystemExit) as error:
        raise BotError(
            f"Calling {name} raised {describe_exception(error)}\n"
            "A factory takes no arguments and returns an object with act(view)."
        ) from error
    if isinstance(player, type) or not callable(getattr(player, "act", None)):
        raise BotError(
            f"{name} returned {player!r:.80}. It must return an object with a method act(view)."
        )
    return player if isinstance(player, Bot) and is_built_in(player) else UserBot(player)


def describe_exception(error: BaseException) -> str:
    """The error, and the innermost lines of the user's code that led to it."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)[1:]
        if frame.filename not in (__file__, importlib.__file__)
        and not frame.filename.startswith("<frozen")
    ]
    places = [f"\n  {frame.filename}, line {frame.lineno}: {frame.line}" for frame in frames[-4:]]
    return f"{type(error).__name__}: {error}{''.join(places)}"


def _plays_in_batches(player: Player) -> bool:
    """False too for a subclass of a bot that overrides only `act`, which a batch would bypass."""
    owners = (kind for kind in type(player).__mro__ if {"act", "act_batch"} & vars(kind).keys())
    return isinstance(player, Bot) and "act_batch" in vars(next(owners))


def _import(source: str) -> ModuleType:
    is_file = source.lower().endswith(".py")
    path = Path(os.path.expanduser(source))
    if is_file and not os.path.isfile(path):
        raise BotError(f"There is no file {source}. Check the path before the colon.")
    # As under `python file.py` or `python -m`, the bot may import the modules beside it.
    folder = str(path.resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        return _import_file(path.resolve()) if is_file else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise BotError(
                f"There is no built-in bot or Python module called {source!r}. "
                "Install the module, or name its file, as in my_bot.py:make."
            ) from None
        raise BotError(f"Importing {source} raised {describe_exception(error)}") from error


def _import_file(path: Path) -> ModuleType:
    # Two entrants' files may share a name, with each other or with an installed module.
    name = f"euchre_bot_{zlib.crc32(os.fsencode(path)):08x}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
