"""From what a user names to the teams that will play."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from euchre_agents.arena.teams import Team, class_name
from euchre_agents.bot_names import BUILT_IN
from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.user import Player, as_bot
from euchre_agents.loading import load_bot, saved_policies, split_team, tidy_name

MAX_ENTRANTS = 50

Member: TypeAlias = str | os.PathLike[str] | Player
Entrant: TypeAlias = Member | tuple[Member, Member]


@dataclass
class Field:
    """The teams of an evaluation. A bot that is named twice is loaded once."""

    seed: int
    trust_code: bool = False
    teams: list[Team] = field(default_factory=list)
    latest: list[int] = field(default_factory=list)  # the last of each run's saved policies
    _loaded: dict[str | int, Bot] = field(default_factory=dict)

    def enter(self, entrants: Iterable[Entrant] | Mapping[str, Entrant], saved: int | None) -> None:
        """With `saved`, each run folder enters that many of its policies instead of one."""
        if saved is not None and not (isinstance(saved, int) and 2 <= saved <= MAX_ENTRANTS):
            raise BotError(f"saved must be a whole number from 2 to {MAX_ENTRANTS}, not {saved!r}.")
        named = entrants.items() if isinstance(entrants, Mapping) else ((None, e) for e in entrants)
        for name, entrant in named:
            if saved and (run := _run_folder(entrant)):
                self._enter_run(run, saved)
            else:
                self._add(entrant, name)
        if saved and not self.latest:
            raise BotError("--saved enters a run's saved policies. Name a run folder as a bot.")
        if len(self.teams) < 2:
            raise BotError("A match needs two bots. Name another, as in 'club rules'.")

    def _enter_run(self, run: str, count: int) -> None:
        names = [f"{run}@{step}" for step in saved_policies(run)]
        if names and not _same_weights(self._member(names[-1])[1], self._member(run)[1]):
            names.append(run)
        if len(names) < 2:
            raise BotError(
                f"{run} has no earlier policies to compare. Train for longer, or leave out --saved."
            )
        for index in np.linspace(0, len(names) - 1, min(count, len(names))).round():
            self._add(names[int(index)], None)
        self.latest.append(len(self.teams) - 1)

    def _add(self, entrant: Entrant, name: str | None) -> None:
        if len(self.teams) == MAX_ENTRANTS:
            raise BotError(f"A round robin takes at most {MAX_ENTRANTS} entrants. Name fewer.")
        members: list[Any] = list(entrant) if isinstance(entrant, list | tuple) else [entrant]
        if isinstance(entrant, str):
            members = split_team(entrant)
        if len(members) not in (1, 2):
            raise BotError(f"A team is one bot or a pair of bots, not {len(members)}.")
        names, bots = zip(*map(self._member, members), strict=True)
        if name is not None and len(bots) == 1:
            names = (str(name),)
        self.teams.append(Team(",".join(names) if name is None else str(name), bots, names))

    def _member(self, member: Member) -> tuple[str, Bot]:
        if not isinstance(member, str | os.PathLike):
            return class_name(member), self._loaded.setdefault(id(member), as_bot(member))
        name = tidy_name(member) if isinstance(member, str) else os.fspath(member)
        if name not in self._loaded:
            self._loaded[name] = load_bot(member, self.seed, self.trust_code)
        return name, self._loaded[name]


def _run_folder(entrant: Entrant) -> str | None:
    name = os.fspath(entrant).strip() if isinstance(entrant, str | os.PathLike) else ""
    is_run = name.lower() not in BUILT_IN and os.path.isdir(os.path.expanduser(name))
    return name.rstrip("/\\") if is_run else None


def _same_weights(one: Any, other: Any) -> bool:
    ours, theirs = one.policy.weights, other.policy.weights
    return all(np.array_equal(array, theirs.get(name)) for name, array in ours.items())
