"""Telling a bot's author what it did, where, and how to see it again."""

from euchre_agents.bots.base import BotError
from euchre_agents.bots.faults import position_lines
from euchre_env.engine.table import Tables
from euchre_env.game import OpenPosition
from euchre_env.view import View


class MatchError(BotError):
    """A bot raised or played illegally. `bot.act(error.view)` shows it again."""

    def __init__(self, message: str, view: View | None = None) -> None:
        super().__init__(message)
        self.view = view


def match_error(
    bot: str, fault: str, table: Tables, seed: int, game: int, games: int
) -> MatchError:
    """The error for a fault at `table`, in game number `game` (from 0) of the first `games`."""
    position = OpenPosition(table.copy())
    assert position.to_act is not None
    view = position.view(position.to_act)
    deals = f"those of Game(rules, seed={table['seed'][0]})"
    return MatchError(
        f"The bot {bot} {fault}{position_lines(view, f'game {game + 1}, ', Deals=deals)}\n"
        f"To reproduce it, play the same match with --seed {seed} --games {games}.",
        view,
    )
