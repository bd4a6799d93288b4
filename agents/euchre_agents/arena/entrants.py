"""From what a user names to the teams that will play."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np

from euchre_agents.arena.hashes import hashes_of
from euchre_agents.arena.teams import Team, class_name, unlike
from euchre_agents.arena.trained_rules import choose_rules
from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.names import BotName, read_name, split_team, tidy_name
from euchre_agents.bots.user import Player, UserBot, as_bot
from euchre_agents.loading import load_bot
from euchre_agents.support.random_streams import RandomStream
from euchre_agents.support.weights_files import saved_policies
from euchre_env.rules import Rules

MAX_ENTRANTS = 50
MAX_CROSSPLAY = 12  # whose pairs make 78 teams

Member: TypeAlias = str | os.PathLike[str] | Player
Entrant: TypeAlias = Member | tuple[Member, Member]


@dataclass
class Field:
    """The teams of an evaluation, and who plays whom.

    Teams have no bots until `load`, which may be left to a worker process. A bot that is named
    twice is loaded once.
    """

    seed: int
    trust_code: bool = False
    move_timeout: float | None = None
    named_rules: Rules | None = None
    rules: Rules = field(default_factory=Rules)  # to play, once loaded
    notes: list[str] = field(default_factory=list)  # to show beside the result
    teams: list[Team] = field(default_factory=list)
    pairings: list[tuple[int, int]] = field(default_factory=list)
    latest: list[int] = field(default_factory=list)  # the last of each run's saved policies
    against: str | None = None  # the last team, if all others play only that one
    crossplay: list[str] = field(default_factory=list)  # the bots whose pairs are the teams
    members: dict[str | int, tuple[str, Member]] = field(default_factory=dict)  # with their names
    hashes: dict[str, dict[str, str]] = field(default_factory=dict)  # by kind and name, once loaded
    _lineups: list[tuple[str | int, ...]] = field(default_factory=list)  # each team's members
    _started: list[Bot] = field(default_factory=list)

    def enter(
        self,
        entrants: Iterable[Entrant] | Mapping[str, Entrant],
        saved: int | None = None,
        against: Entrant | None = None,
        crossplay: bool = False,
    ) -> None:
        """With `saved`, each run folder enters that many of its policies instead of one."""
        if saved is not None and not (isinstance(saved, int) and 2 <= saved <= MAX_ENTRANTS):
            raise BotError(f"saved must be a whole number from 2 to {MAX_ENTRANTS}, not {saved!r}.")
        named = entrants.items() if isinstance(entrants, Mapping) else ((None, e) for e in entrants)
        for name, entrant in named:
            if saved and (run := _run_folder(entrant)):
                self._enter_run(run, saved)
            else:
                self._add(entrant, name)
            if len(self.teams) > MAX_ENTRANTS:
                raise BotError(f"A round robin takes at most {MAX_ENTRANTS} entrants. Name fewer.")
        if saved and not self.latest:
            raise BotError("--saved enters a run's saved policies. Name a run folder as a bot.")
        if crossplay:
            self._pair_up()
        self.pairings = list(combinations(range(len(self.teams)), 2))
        if against is not None or crossplay:
            self.pairings = [(index, len(self.teams)) for index in range(len(self.teams))]
            self._add("rules" if against is None else against, None)
            self.against = self.teams[-1].name
        if not self.pairings:
            raise BotError("A match needs two bots. Name another, as in 'club rules'.")

    def load(self) -> list[Bot]:
        """Choose the rules, and give the teams their bots. Returns those, by `members`."""
        bots = {}
        for key, (name, member) in self.members.items():
            if isinstance(member, str | os.PathLike):
                with RandomStream(self.seed):  # a factory may draw a bot's weights, or its seed
                    bots[key] = load_bot(member, self.seed, self.trust_code, self.move_timeout)
                self._started.append(bots[key])
            else:
                bots[key] = as_bot(member)
            for kind, digest in hashes_of(bots[key], _read(member)).items():
                self.hashes.setdefault(kind, {})[name] = digest
        self.teams = [
            replace(team, bots=tuple(bots[key] for key in lineup))
            for team, lineup in zip(self.teams, self._lineups, strict=True)
        ]
        named = {self.members[key][0]: bot for key, bot in bots.items()}
        self.rules, self.notes = choose_rules(named, self.named_rules)
        return list(bots.values())

    def close(self) -> None:
        for bot in self._started:
            bot.close()

    @property
    def matches(self) -> list[tuple[Team, Team]]:
        return [(self.teams[a], self.teams[b]) for a, b in self.pairings]

    @property
    def kinds(self) -> set[str]:
        """The kinds of `BotName` among the members. A user's object counts as "python"."""
        return {_kind(member) for _, member in self.members.values()}

    def sources(self, team: int) -> list[str]:
        """What the team's members were given as, whatever names they are shown under."""
        members = (self.members[key][1] for key in self._lineups[team])
        return [_name(member) for member in members]

    def runs(self, team: int) -> set[str]:
        """The run folders and weights files that the team's members come from."""
        names = (_read(self.members[key][1]) for key in self._lineups[team])
        return {os.path.realpath(name.target) for name in names if name and name.kind == "saved"}

    def _enter_run(self, run: str, count: int) -> None:
        names = [f"{run}@{step}" for step in saved_policies(run)]
        if names and not self._same_weights(names[-1], run):
            names.append(run)
        if len(names) < 2:
            raise BotError(
                f"{run} has no earlier policies to compare. Train for longer, or leave out --saved."
            )
        for index in np.linspace(0, len(names) - 1, min(count, len(names))).round():
            self._add(names[int(index)], None)
        self.latest.append(len(self.teams) - 1)

    def _same_weights(self, *names: str) -> bool:
        one, other = (hashes_of(load_bot(name, trust_code=self.trust_code)) for name in names)
        return one == other

    def _add(self, entrant: Entrant, name: str | None) -> None:
        members: list[Any] = list(entrant) if isinstance(entrant, list | tuple) else [entrant]
        if isinstance(entrant, str):
            members = split_team(entrant)
        if len(members) not in (1, 2):
            raise BotError(f"A team is one bot or a pair of bots, not {len(members)}.")
        names = tuple(map(_name, members))
        keys = tuple(
            text if isinstance(member, str | os.PathLike) else id(member)
            for text, member in zip(names, members, strict=True)
        )
        if name is not None and len(members) == 1:
            names = (str(name),)
        for key, text, member in zip(keys, names, members, strict=True):
            if key not in self.members:
                self.members[key] = unlike(text, [n for n, _ in self.members.values()]), member
        if name is None:  # two objects of one class must not share a name
            names = tuple(k if isinstance(k, str) else self.members[k][0] for k in keys)
        self.teams.append(Team(",".join(names) if name is None else str(name), (), names))
        self._lineups.append(keys)

    def _pair_up(self) -> None:
        """Make the teams every pair of the entrants, each with itself included."""
        if not 2 <= len(self.teams) <= MAX_CROSSPLAY or max(map(len, self._lineups)) > 1:
            raise BotError(
                f"--crossplay makes the teams itself. Name from 2 to {MAX_CROSSPLAY} single bots."
            )
        self.crossplay = [team.name for team in self.teams]
        singles = [
            (name, keys[0]) for name, keys in zip(self.crossplay, self._lineups, strict=True)
        ]
        self.teams, self._lineups, self.latest = [], [], []
        for (one, one_key), (other, other_key) in combinations_with_replacement(singles, 2):
            self.teams.append(Team(f"{one},{other}", (), (one, other)))
            self._lineups.append((one_key, other_key))


def _name(member: Member) -> str:
    if isinstance(member, str):
        return tidy_name(member)
    return os.fspath(member) if isinstance(member, os.PathLike) else class_name(member)


def _read(member: Member) -> BotName | None:
    if isinstance(member, os.PathLike):
        return BotName("saved", os.fspath(member))
    return read_name(member) if isinstance(member, str) else None


def _kind(member: Any) -> str:
    if name := _read(member):
        return name.kind
    bot = as_bot(member)
    return "built-in" if not isinstance(bot, UserBot) else "program" if bot.program else "python"


def _run_folder(entrant: Entrant) -> str | None:
    name = _read(entrant) if isinstance(entrant, str | os.PathLike) else None
    if not name or name != BotName("saved", name.target):
        return None
    folder = name.target.rstrip("/" + os.sep)
    if read_name(folder) != BotName("saved", folder):  # such as a folder called `rules`
        folder = os.path.join(os.curdir, folder)
    return folder if os.path.isdir(os.path.expanduser(folder)) else None
