"""The one way to call a bot that is not ours: its moves are checked, and its faults named."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Protocol, SupportsIndex

import numpy as np

from euchre_agents.bots.base import Bot, BotError, CheckingBot, new_game_number
from euchre_agents.bots.faults import Fault, MoveError
from euchre_agents.bots.observing import ObservationBot
from euchre_agents.bots.program import Program
from euchre_agents.support.user_code import describe_exception
from euchre_agents.support.user_code.isolation import take_back_names
from euchre_env.engine.batch import copied, legal_at
from euchre_env.engine.stepping import are_legal
from euchre_env.engine.table import TABLE, Ints, Tables
from euchre_env.notation import ACTION_NAMES, parse_action
from euchre_env.refusals import illegal_action
from euchre_env.view import View

_SIZE = TABLE.itemsize
_ACTION_IDS = {name: action for action, name in enumerate(ACTION_NAMES)}  # quicker than parsing


class Player(Protocol):
    """All that a user's bot needs. It may also have `for_game` and `hand_over`, as a `Bot` has."""

    def act(self, view: View, /) -> SupportsIndex | str: ...


def as_bot(player: Player, name: str | None = None, one_thread: bool = False) -> Bot:
    """A bot whose every answer is a legal move or a `MoveError` that names it.

    Our own bots, and those wrapped already, are returned as they are. A `Bot` that plays in
    batches has promised to be safe on any thread, and is believed unless `one_thread`.
    """
    if isinstance(player, Bot) and (is_built_in(player) or isinstance(player, UserBot)):
        return player
    if not is_player(player):
        raise BotError(
            f"A bot is an object with a method act(view), and {player!r:.80} is not. "
            "To get a bot from its name, use load_bot."
        )
    in_batches = isinstance(player, Bot) and prefers_batches(player)
    return UserBot(player, name, in_batches, not (one_thread or isinstance(player, ObservationBot)))


def is_player(thing: object) -> bool:
    return _can_act(thing) or (_has(thing, "for_game") and not isinstance(thing, type))


def is_built_in(bot: Bot) -> bool:
    """Whether `bot` chooses its moves by our code, and so is safe on any thread."""
    ours = type(bot).__module__.startswith("euchre_agents.") and "act" not in vars(bot)
    return ours and not isinstance(bot, UserBot | ObservationBot)


def prefers_batches(player: object) -> bool:
    """Whether `player` has `act_batch`, and no subclass has an `act` that a batch would bypass."""
    for owner in (player, *type(player).__mro__):
        if names := {"act", "act_batch"} & getattr(owner, "__dict__", {}).keys():
            return "act_batch" in names
    return False


class UserBot(CheckingBot):
    """A `Player` as a `Bot`. Unless `any_thread`, one thread at a time calls it."""

    def __init__(
        self,
        player: Any,
        name: str | None = None,
        in_batches: bool = False,
        any_thread: bool = False,
    ) -> None:
        self.player = player
        self.name = name or type(player).__name__
        self.remembers = _has(player, "for_game") or _has(player, "hand_over")
        self.in_batches = in_batches and not self.remembers
        self.any_thread = any_thread and self.in_batches
        self.needs_batches = getattr(player, "needs_batches", False)
        self.program = player if isinstance(player, Program) else None
        # Whether it may draw from `random`, numpy or torch. Policies and thread-safe bots seldom
        # do, so the arena tests them instead of assuming it.
        self.may_draw = not (self.any_thread or isinstance(player, ObservationBot))
        # Told the views of each call as it starts, and None once the bot is at rest.
        self.on_call: Callable[[Tables | None], None] | None = None
        self._needs_seat = _has(player, "for_game")
        self._lock = threading.RLock()

    def act_unchecked(self, views: Tables) -> Ints:
        with nullcontext() if self.any_thread else self._lock:
            try:
                return self._batch(views) if self.in_batches and len(views) else self._moves(views)
            finally:
                self._rest()

    def for_game(self, game: int, seat: int) -> Bot:
        if not self._needs_seat:
            return self
        seated = object.__new__(UserBot)  # with the same name, lock and program
        vars(seated).update(vars(self), player=_Seated(self.player, game, seat), _needs_seat=False)
        return seated

    def hand_over(self, view: View) -> None:
        if _has(self.player, "hand_over") and not self._needs_seat:
            with self._lock:
                try:
                    self._call(self.player.hand_over, view)
                finally:
                    self._rest()

    def close(self) -> None:
        if self.program:
            self.program.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_lock": None}  # a lock cannot be copied

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def _moves(self, views: Tables) -> Ints:
        actions, player, records = np.empty(len(views), np.int64), self.player, views.tobytes()
        for index in range(len(views)):
            view = object.__new__(View)  # without its checks, which cost as much as all the rest
            own = records[index * _SIZE : (index + 1) * _SIZE]
            view.__dict__["record"] = np.frombuffer(own, TABLE)
            if self._needs_seat:  # a position outside any game counts as a game of its own
                player = _Seated(self.player, new_game_number(), view.seat)
            actions[index] = self._legal(self._call(player.act, view, index), view, index)
        return actions

    def _batch(self, views: Tables) -> Ints:
        if self.on_call:
            self.on_call(views)
        try:
            actions = np.asarray(self.player.act_batch(copied(views)))
        except (Exception, SystemExit) as error:
            for index, one in enumerate(map(View, views[:, None])):  # to find the view at fault
                self._call(lambda view: self.player.act_batch(copied(view.record)), one, index)
            fault = f"raised, on a batch that began with this position, {describe_exception(error)}"
            raise self._error(fault, View(views[:1])) from error
        if actions.shape != (len(views),) or actions.dtype.kind not in "iu":
            raise self._error(
                f"answered {len(views)} views with an array of {actions.dtype}, shape "
                f"{actions.shape}. act_batch must return one whole number a view.",
                View(views[:1]),
            )
        actions = actions.astype(np.int64)
        for index in np.flatnonzero(~are_legal(views, actions)).tolist():
            self._legal(int(actions[index]), View(views[index : index + 1]), index)
        return actions

    def _call(self, method: Callable[[View], Any], view: View, index: int = 0) -> Any:
        if self.on_call:
            self.on_call(view.record)
        try:
            return method(view)
        except Fault as fault:
            raise self._error(str(fault), view, index) from None
        except (Exception, SystemExit) as error:
            raise self._error(f"raised {describe_exception(error)}", view, index) from error

    def _legal(self, answer: Any, view: View, index: int) -> int:
        """The id of `answer`, which must be a legal move."""
        try:
            move = parse_action(_ACTION_IDS.get(answer, answer) if type(answer) is str else answer)
        except ValueError as error:
            fault = f"chose {answer!r:.80}, which is not a move. {error}"
            raise self._error(fault, view, index) from None
        if not legal_at(view.record, 0) >> move & 1:
            raise self._error(f"played illegally. {illegal_action(view.record, move)}", view, index)
        return move

    def _rest(self) -> None:
        if self.on_call:
            self.on_call(None)
        take_back_names()

    def _error(self, fault: str, view: View, index: int = 0) -> MoveError:
        fault = self.program.explain(fault) if self.program else fault
        return MoveError(self.name, fault, view, index)


class _Seated:
    """A player's object for one seat and game. Made on first use, when a fault has a position."""

    def __init__(self, maker: Any, game: int, seat: int) -> None:
        self.maker, self.game, self.seat = maker, game, seat
        self.made: Any = None

    def act(self, view: View) -> Any:
        return self._player().act(view)

    def hand_over(self, view: View) -> None:
        if _has(player := self._player(), "hand_over"):
            player.hand_over(view)

    def _player(self) -> Any:
        if self.made is None:
            if not _can_act(made := self.maker.for_game(self.game, self.seat)):
                raise Fault(f"returned {made!r:.80} from for_game, not an object with act(view).")
            self.made = made
        return self.made


def _can_act(thing: object) -> bool:
    return callable(getattr(thing, "act", None)) and not isinstance(thing, type)


def _has(player: object, method: str) -> bool:
    """Whether `player` has `method`, other than as the placeholder that every `Bot` inherits."""
    # Not through __getattr__: a wrapper that passed on `for_game` would be left out of the game.
    own = getattr(player, "__dict__", {}).get(method) or getattr(type(player), method, None)
    return callable(own) and own is not getattr(Bot, method)
