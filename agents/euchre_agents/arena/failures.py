"""Telling a bot's author what it did, where, and how to see it again."""

from collections.abc import Iterable

from euchre_agents.bots.base import BotError
from euchre_env.engine.table import Tables
from euchre_env.game import OpenPosition
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Move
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
    trump = "none yet"
    if view.trump is not None:
        trump = f"{SUIT_NAMES[view.trump]}, made by seat {view.maker}{' alone' * view.alone}"
    facts = {
        "Position": f"game {game + 1}, hand {view.hands_played + 1}, {view.phase}, "
        f"seat {view.seat} to act, dealer {view.dealer}, score {view.score[0]}-{view.score[1]}",
        "Hand": _words(view.hand),
        "Upcard": ACTION_NAMES[view.upcard],
        "Bids": _moves(view.bids),
        "Trump": trump,
        "Cards played": _moves(view.plays),
        "Legal actions": _words(view.legal_actions()),
        "Rules": view.rules.name,
        "Deals": f"those of Game(rules, seed={table['seed'][0]})",
    }
    lines = "".join(f"\n  {label + ':':<15}{fact}" for label, fact in facts.items())
    return MatchError(
        f"The bot {bot} {fault}{lines}\n"
        f"To reproduce it, play the same match with --seed {seed} --games {games}.",
        view,
    )


def _words(actions: Iterable[int]) -> str:
    return ", ".join(ACTION_NAMES[action] for action in actions)


def _moves(moves: Iterable[Move]) -> str:
    return ", ".join(f"{ACTION_NAMES[action]} (seat {seat})" for seat, action in moves) or "none"
