"""From what a user names to the teams that will play."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, combinations, combinations_with_replacement, count
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from euchre_agents.arena.hashes import hashes_of
from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.names import BotName, read_name, split_team, tidy_name
from euchre_agents.bots.trained_rules import choose_rules
from euchre_agents.bots.user import Player, UserBot, as_bot
from euchre_agents.loading import load_bot
from euchre_agents.support.random_streams import RandomStream
from euchre_agents.support.weights_files import saved_policies
from euchre_env.options import checked_count
from euchre_env.rules import Rules

MAX_ENTRANTS = 50
MAX_CROSSPLAY = 12  # whose pairs make 78 teams

Single: TypeAlias = str | os.PathLike[str] | Player
Entrant: TypeAlias = Single | tuple[Single, Single] | list[Any]


class Member:
    """One bot as it was given: a name, a path or an object. `label` is the name to show."""

    bot: Bot  # once its field is loaded

    def __init__(self, given: Any) -> None:
        self.given, self.name = given, None
        if isinstance(given, str):
            self.source, self.name = tidy_name(given), read_name(given)
        elif isinstance(given, os.PathLike):
            self.source, self.name = os.fspath(given), BotName("saved", os.fspath(given))
        else:
            self.source = type(given.player if isinstance(given, UserBot) else given).__name__
        self.label = self.source

    @property
    def kind(self) -> str:
        """As a `BotName` has. A user's object counts as "python"."""
        if self.name:
            return self.name.kind
        if not isinstance(bot := as_bot(self.given), UserBot):
            return "built-in"
        return "program" if bot.program else "python"


class Team(NamedTuple):
    name: str
    members: list[Member]  # one that plays both seats, or two that play one each


@dataclass
class Field:
    """The teams of an evaluation, and who plays whom.

    Members have no bots until `load`, which may be left to a worker process. A bot that is named
    twice is loaded once.
    """

    seed: int
    named_rules: Rules | None = None
    trust_code: bool = False
    move_timeout: float | None = None
    teams: list[Team] = field(default_factory=list)
    members: dict[object, Member] = field(default_factory=dict)
    pairings: list[tuple[int, int]] = field(default_factory=list)  # by match, its two teams
    latest: list[int] = field(default_factory=list)  # the last of each run's saved policies
    against: str | None = None  # the last team, if all others play only that one
    crossplay: list[str] = field(default_factory=list)  # the bots whose pairs are the teams
    # Known once loaded: the rules to play, notes for the result, and hashes by kind and label.
    rules: Rules = field(default_factory=Rules)
    notes: list[str] = field(default_factory=list)
    hashes: dict[str, dict[str, str]] = field(default_factory=dict)

    def enter(
        self,
        entrants: Iterable[Entrant] | Mapping[str, Entrant],
        saved: int | None = None,
        against: Entrant | None = None,
        crossplay: bool = False,
    ) -> None:
        """With `saved`, each run folder enters that many of its policies instead of one."""
        if saved is not None:
            checked_count("saved", saved, MAX_ENTRANTS, least=2)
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
            self._add("rules" if against is None else against)
            self.against = self.teams[-1].name
        if not self.pairings:
            raise BotError("A match needs two bots. Name another, as in 'club rules'.")

    def load(self) -> None:
        """Give the members their bots, and choose rules that all of them can play."""
        for member in self.members.values():
            if member.name:
                with RandomStream(self.seed):  # a factory may draw a bot's weights, or its seed
                    member.bot = load_bot(
                        member.given, self.seed, self.trust_code, self.move_timeout
                    )
            else:
                member.bot = as_bot(member.given)
            for kind, digest in hashes_of(member.bot, member.name).items():
                self.hashes.setdefault(kind, {})[member.label] = digest
        bots = {member.label: member.bot for member in self.members.values()}
        self.rules, self.notes = choose_rules(bots, self.named_rules)
        if self.rules.players == 2 and any(len(set(team.members)) > 1 for team in self.teams):
            raise BotError("A two-handed game has no partners, so no teams and no cross-play.")
        for bot in bots.values():
            bot.check_rules(self.rules)

    def close(self) -> None:
        """End the programs that `load` started."""
        for member in self.members.values():
            if member.name and hasattr(member, "bot"):
                member.bot.close()

    def seating(self, match: int, game: int = 0) -> list[Member]:
        """The member at each seat. The match's first team has seat 0 in even-numbered games."""
        a, b = (self.teams[team].members for team in self.pairings[match])
        a, b = (b, a) if game % 2 else (a, b)
        return [a[0], b[0], a[-1], b[-1]][: self.rules.players]

    def runs(self, team: int) -> set[str]:
        """The run folders and weights files that the team's members come from."""
        names = (member.name for member in self.teams[team].members)
        return {os.path.realpath(name.target) for name in names if name and name.kind == "saved"}

    def _enter_run(self, run: str, wanted: int) -> None:
        names = [f"{run}@{step}" for step in saved_policies(run)]
        last_two = (load_bot(name, trust_code=self.trust_code) for name in [*names[-1:], run])
        if len({hashes_of(bot)["weights"] for bot in last_two}) > 1:
            names.append(run)
        if len(names) < 2:
            raise BotError(
                f"{run} has no earlier policies to compare. Train for longer, or leave out --saved."
            )
        for index in np.linspace(0, len(names) - 1, min(wanted, len(names))).round():
            self._add(names[int(index)])
        self.latest.append(len(self.teams) - 1)

    def _add(self, entrant: Entrant, name: object = None) -> None:
        given: list[Any] = list(entrant) if isinstance(entrant, list | tuple) else [entrant]
        given = split_team(entrant) if isinstance(entrant, str) else given
        if len(given) not in (1, 2):
            raise BotError(f"A team is one bot or a pair of bots, not {len(given)}.")
        members = []
        for member in map(Member, given):
            label = str(name) if name is not None and len(given) == 1 else member.source
            taken = [other.label for other in self.members.values()]
            labels = chain([label], (f"{label} #{number}" for number in count(2)))
            member.label = next(each for each in labels if each not in taken)
            key = member.source if member.name else id(member.given), label
            members.append(self.members.setdefault(key, member))
        own_name = ",".join(member.label for member in members)
        self.teams.append(Team(own_name if name is None else str(name), members))

    def _pair_up(self) -> None:
        """Make the teams every pair of the entrants, each with itself included."""
        if not 2 <= len(self.teams) <= MAX_CROSSPLAY or any(t.members[1:] for t in self.teams):
            raise BotError(
                f"--crossplay makes the teams itself. Name from 2 to {MAX_CROSSPLAY} single bots."
            )
        self.crossplay, self.latest = [team.name for team in self.teams], []
        self.teams = [
            Team(f"{one.name},{other.name}", one.members + other.members)
            for one, other in combinations_with_replacement(self.teams, 2)
        ]


def _run_folder(entrant: Entrant) -> str | None:
    name = Member(entrant).name
    if not name or name != BotName("saved", name.target):
        return None
    folder = name.target.rstrip("/" + os.sep)
    if read_name(folder) != BotName("saved", folder):  # such as a folder called `rules`
        folder = os.path.join(os.curdir, folder)
    return folder if os.path.isdir(os.path.expanduser(folder)) else None
