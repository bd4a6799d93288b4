"""The two partners on one side of a match."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.user import Player, UserBot, as_bot


@dataclass(frozen=True, eq=False)
class Team:
    """One bot that plays both seats, or two that play one each."""

    name: str
    bots: tuple[Bot, ...]
    bot_names: tuple[str, ...]


TeamLike: TypeAlias = Team | Player | Sequence[Player]


def as_team(team: TeamLike) -> Team:
    """A team from a bot or a pair of bots, named after their classes."""
    if isinstance(team, Team):
        return team
    players: list[Any] = list(team) if isinstance(team, list | tuple) else [team]
    if len(players) == 2 and players[0] is players[1]:
        players.pop()
    if len(players) not in (1, 2):
        raise BotError(f"A team is one bot or a pair of bots, not {len(players)}.")
    bots = tuple(map(as_bot, players))
    names = tuple(class_name(bot) for bot in bots)
    return Team(",".join(names), bots, names)


def class_name(player: Player) -> str:
    return type(player.player if isinstance(player, UserBot) else player).__name__
