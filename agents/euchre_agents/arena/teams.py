"""The two partners on one side of a match."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, TypeAlias

from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.user import Player, UserBot, as_bot


@dataclass(eq=False)
class Team:
    """One bot that plays both seats, or two that play one each."""

    name: str
    bots: tuple[Bot, ...]
    bot_names: tuple[str, ...]


TeamLike: TypeAlias = Team | Player | Sequence[Player]


def as_teams(*teams: TeamLike) -> tuple[Team, ...]:
    """A team from each bot or pair of bots, named after their classes."""
    names: dict[int, str] = {}  # by the id of each player

    def as_team(team: Player | Sequence[Player]) -> Team:
        players: list[Any] = list(team) if isinstance(team, list | tuple) else [team]
        if len(players) not in (1, 2):
            raise BotError(f"A team is one bot or a pair of bots, not {len(players)}.")
        bots = {id(player): as_bot(player) for player in players}
        for key, bot in bots.items():
            names.setdefault(key, unlike(class_name(bot), list(names.values())))
        own = tuple(names[key] for key in bots)
        return Team(",".join(own), tuple(bots.values()), own)

    return tuple(team if isinstance(team, Team) else as_team(team) for team in teams)


def check_no_partners(team_sizes: Iterable[int]) -> None:
    """For a two-handed game, in which a team's second bot would never play."""
    if max(team_sizes) > 1:
        raise BotError("A two-handed game has no partners, so no teams and no cross-play.")


def class_name(player: Player) -> str:
    return type(player.player if isinstance(player, UserBot) else player).__name__


def unlike(name: str, taken: Sequence[str]) -> str:
    """`name`, with a number after it if another bot has it already."""
    numbered = (f"{name} #{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
