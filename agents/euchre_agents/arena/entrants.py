"""From what a user names to the teams that will play."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement
from typing import Any, TypeAlias, cast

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


class _Member:
    """One bot as it was given: a name, a path or an object. `label` is the name to show."""

    def __init__(self, given: Member) -> None:
        self.given, self.name = given, None
        if isinstance(given, str):
            self.source, self.name = tidy_name(given), read_name(given)
        elif isinstance(given, os.PathLike):
            self.source, self.name = os.fspath(given), BotName("saved", os.fspath(given))
        else:
            self.source = class_name(given)
        self.label = self.source

    @property
    def kind(self) -> str:
        """As a `BotName` has. A user's object counts as "python"."""
        if self.name:
            return self.name.kind
        if not isinstance(bot := as_bot(cast(Player, self.given)), UserBot):
            return "built-in"
        return "program" if bot.program else "python"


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
    members: dict[object, _Member] = field(default_factory=dict)
    hashes: dict[str, dict[str, str]] = field(default_factory=dict)  # by kind and name, once loaded
    lineups: list[list[_Member]] = field(default_factory=list)  # each team's members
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
        for member in self.members.values():
            if isinstance(given := member.given, str | os.PathLike):
                with RandomStream(self.seed):  # a factory may draw a bot's weights, or its seed
                    bots[member] = load_bot(given, self.seed, self.trust_code, self.move_timeout)
                self._started.append(bots[member])
            else:
                bots[member] = as_bot(given)
            for kind, digest in hashes_of(bots[member], member.name).items():
                self.hashes.setdefault(kind, {})[member.label] = digest
        for team, lineup in zip(self.teams, self.lineups, strict=True):
            team.bots = tuple(bots[member] for member in lineup)
        named = {member.label: bot for member, bot in bots.items()}
        self.rules, self.notes = choose_rules(named, self.named_rules)
        return list(bots.values())

    def close(self) -> None:
        for bot in self._started:
            bot.close()

    @property
    def matches(self) -> list[tuple[Team, Team]]:
        return [(self.teams[a], self.teams[b]) for a, b in self.pairings]

    def runs(self, team: int) -> set[str]:
        """The run folders and weights files that the team's members come from."""
        names = (member.name for member in self.lineups[team])
        return {os.path.realpath(name.target) for name in names if name and name.kind == "saved"}

    def _enter_run(self, run: str, count: int) -> None:
        names = [f"{run}@{step}" for step in saved_policies(run)]
        last_two = (load_bot(name, trust_code=self.trust_code) for name in [*names[-1:], run])
        if len({hashes_of(bot)["weights"] for bot in last_two}) > 1:
            names.append(run)
        if len(names) < 2:
            raise BotError(
                f"{run} has no earlier policies to compare. Train for longer, or leave out --saved."
            )
        for index in np.linspace(0, len(names) - 1, min(count, len(names))).round():
            self._add(names[int(index)], None)
        self.latest.append(len(self.teams) - 1)

    def _add(self, entrant: Entrant, name: object) -> None:
        given: list[Any] = list(entrant) if isinstance(entrant, list | tuple) else [entrant]
        given = split_team(entrant) if isinstance(entrant, str) else given
        if len(given) not in (1, 2):
            raise BotError(f"A team is one bot or a pair of bots, not {len(given)}.")
        lineup = []
        for member in map(_Member, given):
            label = str(name) if name is not None and len(given) == 1 else member.source
            member.label = unlike(label, [other.label for other in self.members.values()])
            key = member.source if member.name else id(member.given), label
            lineup.append(self.members.setdefault(key, member))
        self._add_team(lineup, name)

    def _add_team(self, lineup: list[_Member], name: object = None) -> None:
        labels = tuple(member.label for member in lineup)
        self.teams.append(Team(",".join(labels) if name is None else str(name), (), labels))
        self.lineups.append(lineup)

    def _pair_up(self) -> None:
        """Make the teams every pair of the entrants, each with itself included."""
        if not 2 <= len(self.teams) <= MAX_CROSSPLAY or max(map(len, self.lineups)) > 1:
            raise BotError(
                f"--crossplay makes the teams itself. Name from 2 to {MAX_CROSSPLAY} single bots."
            )
        self.crossplay = [team.name for team in self.teams]
        singles = list(zip(self.crossplay, self.lineups, strict=True))
        self.teams, self.lineups, self.latest = [], [], []
        for (one, first), (other, second) in combinations_with_replacement(singles, 2):
            self._add_team(first + second, f"{one},{other}")


def _run_folder(entrant: Entrant) -> str | None:
    name = _Member(entrant).name if isinstance(entrant, str | os.PathLike) else None
    if not name or name != BotName("saved", name.target):
        return None
    folder = name.target.rstrip("/" + os.sep)
    if read_name(folder) != BotName("saved", folder):  # such as a folder called `rules`
        folder = os.path.join(os.curdir, folder)
    return folder if os.path.isdir(os.path.expanduser(folder)) else None
