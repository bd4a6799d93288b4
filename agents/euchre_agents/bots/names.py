"""Reading bots' names. Apart from `loading`, so that it runs no code and needs no numba."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from euchre_agents.support.user_code import split_options
from euchre_env.errors import EuchreError

# Those that play the full game.
BUILT_IN = ("random", "rules", "club", "search", "champion", "champion+search")
PACKAGED_POLICIES = ("champion", "champion-lite", "champion-1", "champion-2")  # the newest is last
# A folder of such a name is written ./NAME.
RESERVED = (*BUILT_IN[:-2], "optimal", *PACKAGED_POLICIES)

_MAX_NAME = 4096
_COMMAND = re.compile(r"exec\s*:(.*)", re.IGNORECASE | re.DOTALL)
_WITH_SEARCH = re.compile(r"(.+)\+\s*search\s*", re.IGNORECASE | re.DOTALL)
_OPTION = re.compile(r"\s*\w+\s*=")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


class BotError(EuchreError):
    """A bot that cannot be named or loaded, that was asked to move out of turn, or that failed."""


@dataclass(frozen=True)
class BotName:
    """One bot's name, taken apart."""

    kind: Literal["built-in", "saved", "python", "program", "data", "unknown"]
    target: str  # a reserved word, a path, `file.py:factory` or a command
    options: str = ""
    which: str = ""  # the STEP or `best` of RUN@STEP
    search: bool = False  # followed by +search

    @property
    def files(self) -> list[str]:
        """Paths that the bot may read, which a command must not overwrite."""
        if self.kind == "program":
            return [word.strip("'\"") for word in self.target.split()]
        if self.kind == "python":
            return [self.target.rpartition(":")[0]]
        return [self.target] if self.kind == "saved" else []


def read_name(name: str) -> BotName:
    """What `name`, which is not a team's, stands for."""
    text = name.strip()
    if match := _COMMAND.fullmatch(text):
        return BotName("program", match[1].strip())
    word, _, options = text.partition(":")
    if word.strip().lower() in RESERVED:
        return BotName("built-in", word.strip().lower(), options)
    # A path may hold any character, so the longest reading that names one wins.
    for body, _, options in ((name, "", ""), name.rpartition(":")):
        if (not options or _OPTION.match(options)) and (saved := _saved(body)):
            return BotName("saved", saved[0], options, saved[1])
        if match := _WITH_SEARCH.fullmatch(body):
            if (word := match[1].strip().lower()) in RESERVED:
                return BotName("built-in", word, options, search=True)
            if saved := _saved(match[1]):
                return BotName("saved", saved[0], options, saved[1], search=True)
    if code := split_options(text):
        return BotName("python", *code)
    return BotName("unknown", text)


def split_team(name: str) -> list[str]:
    """The one or two bots in `name`. A comma in options, a path or a command parts no team."""
    if not isinstance(name, str) or len(name) > _MAX_NAME:
        raise BotError(f"A bot's name is a short text such as 'rules', not {name!r:.80}.")
    whole = read_name(name)
    if whole.kind == "saved" and not whole.options:
        return [_trimmed(name)]
    unquoted = _QUOTED.sub(lambda m: "_" * len(m[0]), name) if whole.kind == "program" else name
    for comma in re.finditer(",", unquoted):
        halves = [name[: comma.start()], name[comma.end() :]]
        if all(map(_is_one_bot, halves)):
            return [_trimmed(half) for half in halves]
    if whole.kind == "program" or _is_one_bot(name):
        return [_trimmed(name)]
    members: list[str] = []  # something is mistyped: part it so that loading can say what
    for piece in map(str.strip, name.split(",")):
        if members and ":" in members[-1] and _OPTION.match(piece):
            members[-1] += f",{piece}"
        else:
            members.append(piece)
    if not all(members) or len(members) > 2:
        raise BotError(
            f"Cannot read {name!r} as a bot or a team. Name one bot, such as 'rules', "
            "or two partners, such as 'champion,club'."
        )
    return members


def tidy_name(name: str) -> str:
    """`name` as results show it: built-in names in lower case, without stray spaces."""
    return ",".join(
        "".join(member.lower().split()) if read_name(member).kind == "built-in" else member
        for member in split_team(name)
    )


def runs_program(name: str) -> bool:
    """Whether loading the bot or team `name` would run an `exec:` command."""
    return any(read_name(member).kind == "program" for member in split_team(name))


def _saved(text: str) -> tuple[str, str] | None:
    """The path in `text`, and which of its saved policies is meant, if the path exists."""
    run, _, which = text.rpartition("@")
    readings = [(text, ""), (text.strip(), "")]
    if re.fullmatch(r"\w{1,30}", which := which.strip()):
        readings += [(run, which), (run.strip(), which)]
    return next((each for each in readings if os.path.exists(os.path.expanduser(each[0]))), None)


def _is_one_bot(text: str) -> bool:
    bot = read_name(text)
    if not all(map(_OPTION.match, bot.options.split(",") if bot.options.strip() else ())):
        return False
    if bot.kind == "python" and (source := bot.target.rpartition(":")[0]).lower().endswith(".py"):
        return os.path.isfile(os.path.expanduser(source))
    return bot.kind != "unknown" and not (bot.kind == "saved" and bot.target.endswith(".py"))


def _trimmed(name: str) -> str:
    """`name` without the spaces around it, unless they belong to a folder's name."""
    return name.strip() if read_name(name.strip()) == read_name(name) else name
