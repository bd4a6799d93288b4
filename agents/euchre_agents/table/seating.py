"""The seats, and the bots that may fill them."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any

from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.names import BUILT_IN, runs_program, split_team, tidy_name
from euchre_agents.bots.program import MOVE_TIMEOUT
from euchre_agents.bots.trained_rules import choose_rules
from euchre_agents.bots.user import is_built_in
from euchre_agents.loading import load_bot
from euchre_agents.support.outputs import printable
from euchre_agents.support.threads import Result, in_background
from euchre_env.records.writing import SEAT_NAMES as SEAT_NAMES
from euchre_env.rules import Rules
from euchre_env.view import View

SOUTH = 2  # the person's seat, on team 0


@dataclass(frozen=True)
class Setup:
    """What a game is played with. Bots are given by their names on a `Bench`."""

    rules: Rules
    bots: tuple[str, ...]  # by seat; South's plays only when the person watches
    coach: str
    watching: bool = False

    def __post_init__(self) -> None:
        self.rules.require_full_game("The table", "Game and the environments play small games.")

    @property
    def players(self) -> dict[int, str]:
        """The bots that play, by seat."""
        return {seat: bot for seat, bot in enumerate(self.bots) if self.watching or seat != SOUTH}

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"rules": self.rules.to_dict()}


def one_bot(name: str) -> str:
    if len(split_team(name)) > 1:
        raise BotError(f"{name!r} is a team of two, which only --opponents takes. Name one bot.")
    return tidy_name(name)


def seat_bots(partner: str, opponents: str) -> tuple[str, ...]:
    """Bots' names by seat. `opponents` is one bot, or West's and East's."""
    ours, theirs = one_bot(partner), [one_bot(name) for name in split_team(opponents)]
    return ours, theirs[-1], ours, theirs[0]


class Bench:
    """The bots on offer, fixed when the program starts. Nothing else is ever loaded.

    Each is looked up by the `printable` form of its name, which is the one that pages show.
    """

    def __init__(
        self, named: Iterable[str] = (), trust_code: bool = False, move_timeout: float | None = None
    ) -> None:
        """Load the `named` bots now, so that a wrong name is reported at once."""
        named = list(named)
        self._typed = {printable(name): name for name in [*named, *reversed(BUILT_IN)]}
        self.names = tuple(self._typed)
        self._trust_code = trust_code
        self._move_timeout = MOVE_TIMEOUT if move_timeout is None else move_timeout
        self._loaded: dict[str, Bot] = {}
        for name in named:
            self[printable(name)]

    def __getitem__(self, name: str) -> Bot:
        if (bot := self._loaded.get(name)) is None:
            bot = load_bot(self._typed[name], 0, self._trust_code, self._move_timeout)
            bot = self._loaded.setdefault(name, bot)  # another game may have been quicker
        return bot

    def choose_rules(self, names: Iterable[str], named: Rules | None) -> tuple[Rules, list[str]]:
        """The rules for the bots `names`, and a note on each that never trained under them."""
        # A bot that is not loaded yet is a built-in one, and those know every rule.
        loaded = {name: bot for name in names if (bot := self._loaded.get(name))}
        return choose_rules(loaded, named, "standard")

    def call(self, name: str, method: Callable[[View], Result], view: View) -> Result:
        """Call a method of the bot called `name`, and wait no longer than a move may take.

        Python cannot stop a hung call. So its thread is left behind with the bot's object, and
        the bot is loaded afresh when it is next needed.
        """
        bot = self[name]
        if is_built_in(bot) or runs_program(self._typed[name]):  # a program is timed by its pipe
            return method(view)
        answer, start = in_background(lambda: method(view)), time.monotonic()
        while time.monotonic() - start < self._move_timeout:
            if wait([answer], 0.1).done:  # on Windows, Ctrl-C cannot break a long wait
                return answer.result()
        if self._loaded.get(name) is bot:
            self._loaded.pop(name, None)
        fault = f"gave no answer in {self._move_timeout:g} s. --move-timeout allows more."
        raise MoveError(name, fault, view)
