"""Telling a bot's author what it did, where, and how to see it again."""

from typing import Any

from euchre_agents.bots.base import BotError
from euchre_agents.bots.faults import position_lines
from euchre_env.view import View


class MatchError(BotError):
    """A bot failed in a match. `bot.act(error.view)` shows it again."""

    evaluation: Any = None  # from `evaluate`, that of the games finished by then

    def __init__(self, message: str, view: View | None = None) -> None:
        super().__init__(message)
        self.view = view


def match_error(
    bot: str, fault: str, view: View, seed: int, pairs: range, game: tuple[int, int] | None = None
) -> MatchError:
    """The error for a fault in one of `pairs`. `game` is its number and its deals' seed."""
    position = position_lines(view)
    if game:
        deals = f"those of Game(rules, seed={game[1]})"
        position = position_lines(view, f"game {game[0] + 1}, ", Deals=deals)
    return MatchError(
        f"The bot {bot} {fault}{position}\n"
        f"To reproduce it, play the same match with --seed {seed} --games {2 * pairs.stop}.",
        view,
    )
