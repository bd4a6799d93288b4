"""The seats, and the bots that may fill them."""

from collections.abc import Iterable
from dataclasses import dataclass

from euchre_agents.bot_names import BUILT_IN
from euchre_agents.bots.base import Bot, BotError
from euchre_agents.loading import load_bot, split_team, tidy_name
from euchre_env.rules import Rules

SEAT_NAMES = ("North", "East", "South", "West")  # as game records name seats 0 to 3
SOUTH = 2  # the person's seat, on team 0


@dataclass(frozen=True)
class Setup:
    """What a game is played with. Bots are given by their names on a `Bench`."""

    rules: Rules
    bots: tuple[str, ...]  # by seat; South's plays only when the person watches
    coach: str
    watching: bool = False


def one_bot(name: str) -> str:
    if len(split_team(name)) > 1:
        raise BotError(f"{name!r} is a team of two, which only --opponents takes. Name one bot.")
    return tidy_name(name)


def seat_bots(partner: str, opponents: str) -> tuple[str, ...]:
    """Bots' names by seat. `opponents` is one bot, or West's and East's."""
    ours, theirs = one_bot(partner), [one_bot(name) for name in split_team(opponents)]
    return ours, theirs[-1], ours, theirs[0]


class Bench:
    """The bots on offer, fixed when the program starts. Nothing else is ever loaded."""

    def __init__(self, named: Iterable[str] = ()) -> None:
        """Load the `named` bots now, so that a wrong name is reported at once."""
        self._loaded = {name: load_bot(name) for name in dict.fromkeys(named)}
        self.names = tuple(dict.fromkeys([*self._loaded, *reversed(BUILT_IN)]))

    def __getitem__(self, name: str) -> Bot:
        if name not in self.names:
            raise KeyError(name)
        if name not in self._loaded:
            self._loaded[name] = load_bot(name)
        return self._loaded[name]
