"""Telling a bot's author what it did, and in which position."""

from collections.abc import Iterable
from typing import Self

from euchre_agents.bots.base import BotError
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Move
from euchre_env.view import View


class Fault(Exception):
    """What a bot did wrong, worded to follow its name. `UserBot` adds the name and position."""


class MoveError(BotError):
    """A user's bot failed at `view`, which is at `index` of its batch. The message shows its cards.

    `bot.act(error.view)` shows the fault again.
    """

    def __init__(self, bot: str, fault: str, view: View, index: int = 0) -> None:
        super().__init__(f"The bot {bot} {fault}{_position_lines(view)}")
        self.bot, self.fault, self.view, self.index = bot, fault, view, index

    def of(self, bot: str, index: int) -> "MoveError":
        """The same fault, under the name that the results give the bot."""
        return MoveError(bot, self.fault, self.view, index)

    def in_match(self, seed: int, games: int, game: tuple[int, int] | None = None) -> Self:
        """Add how to see it again. `game` is its number in the match, and the seed of its deals."""
        again = f"To reproduce it, play the same match with --seed {seed} --games {games}."
        self.args = (f"The bot {self.bot} {self.fault}{_position_lines(self.view, game)}\n{again}",)
        return self


def _position_lines(view: View, game: tuple[int, int] | None = None) -> str:
    """`view` on indented lines, each of which starts with a line break."""
    trump = "none yet"
    if view.trump is not None:
        trump = f"{SUIT_NAMES[view.trump]}, made by seat {view.maker}{' alone' * view.alone}"
    moving, number = view.to_act is not None, f"game {game[0] + 1}, " if game else ""
    facts = {
        "Position": f"{number}hand {view.hands_played + moving}, {view.phase}, "
        f"seat {view.seat}{' to act' * moving}, dealer {view.dealer}, "
        f"score {view.score[0]}-{view.score[1]}",
        "Hand": _words(view.hand),
        "Upcard": ACTION_NAMES[view.upcard],
        "Bids": _moves(view.bids),
        "Trump": trump,
        "Cards played": _moves(view.plays),
        "Legal actions": _words(view.legal_actions()),
        "Rules": view.rules.name,
        "Deals": game and f"those of Game(rules, seed={game[1]})",
    }
    return "".join(f"\n  {label + ':':<15}{fact}" for label, fact in facts.items() if fact)


def _words(actions: Iterable[int]) -> str:
    return ", ".join(ACTION_NAMES[action] for action in actions) or "none"


def _moves(moves: Iterable[Move]) -> str:
    return ", ".join(f"{ACTION_NAMES[action]} (seat {seat})" for seat, action in moves) or "none"
