"""Bots by name. Each bot's module is imported only when that bot is asked for."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from euchre_agents.bot_names import BUILT_IN
from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.user import load_user_bot
from euchre_agents.typed_values import read_switch, read_whole
from euchre_env.deals import checked_seed
from euchre_env.errors import EuchreError, nearest_hint

_MAX_NAME = 4096
_MAX_COUNT = 1_000_000
_WITH_SEARCH = re.compile(r"(.+)\+\s*search\s*(?::(.*))?", re.IGNORECASE)
_FACTORY = re.compile(r"(.+\.py|[^\W\d][\w.]*)\s*:\s*([^\W\d][\w.]*)", re.IGNORECASE)
_OPTION = re.compile(r"\s*\w+\s*=")


def load_bot(name: str | os.PathLike[str], seed: int | None = 0) -> Bot:
    """The bot called `name`. `seed` fixes whatever lots it draws.

    A name is `random`, `rules`, `club` or `search`; a policy (`champion`, a run folder,
    `RUN@STEP`, `RUN@best` or a weights file), perhaps followed by `+search`; or a user's
    `file.py:factory` or `module:factory`. Options follow a colon: `search:worlds=50,plain=true`.
    """
    seed = checked_seed(seed)
    if isinstance(name, os.PathLike):
        return _policy(os.fspath(name))
    text, *partners = split_team(name)
    if partners:
        raise BotError(f"{name!r} is a team of two. Name one bot here.")
    word, _, options = text.partition(":")
    word = word.strip().lower()
    if word in BUILT_IN[:-1]:
        return _built_in(word, options, seed)
    if path := _policy_path(text):
        return _policy(path)
    if match := _WITH_SEARCH.fullmatch(text):
        return _with_search(match[1].strip(), match[2] or "", seed)
    if match := _FACTORY.fullmatch(text):
        return load_user_bot(match[1], match[2])
    raise _unknown(text)


def split_team(name: str) -> list[str]:
    """The one or two bots in `name`. A comma between options, or in a path, parts no team."""
    if not isinstance(name, str) or len(name) > _MAX_NAME:
        raise BotError(f"A bot's name is a short text such as 'rules', not {name!r:.80}.")
    if _exists(name.strip()) or ("," in name and _exists(name.rpartition(":")[0].strip())):
        return [name.strip()]
    members: list[str] = []
    for piece in name.split(","):
        if members and ":" in members[-1] and _OPTION.match(piece) and not _exists(piece.strip()):
            members[-1] += f",{piece.strip()}"
        else:
            members.append(piece.strip())
    if not all(members) or len(members) > 2:
        raise BotError(
            f"Cannot read {name!r} as a bot or a team. Name one bot, such as 'rules', "
            "or two partners, such as 'champion,club'."
        )
    return members


def tidy_name(name: str) -> str:
    """`name` as results show it: built-in names in lower case, without stray spaces."""
    members = []
    for member in split_team(name):
        squeezed = "".join(member.lower().split())
        members.append(squeezed if squeezed.partition(":")[0] in BUILT_IN else member)
    return ",".join(members)


def _built_in(word: str, options: str, seed: int) -> Bot:
    if word == "search":
        chosen = _read_options(word, options, {"worlds": _read_count, "plain": read_switch})
        from euchre_agents.search.pimc import SearchBot

        return SearchBot(seed=seed, **chosen)
    _read_options(word, options, {})
    if word == "random":
        from euchre_agents.bots.random_bot import RandomBot

        return RandomBot(seed)
    if word == "rules":
        from euchre_agents.bots.rules_bot import RulesBot

        return RulesBot()
    if word == "club":
        from euchre_agents.bots.club import ClubBot

        return ClubBot()
    from euchre_agents.bots.policy import CHAMPION, PolicyBot

    return PolicyBot(CHAMPION)


def saved_policies(run: str) -> dict[int, Path]:
    """The policies that a run folder saved along the way, by step, earliest first."""
    files = Path(os.path.expanduser(run), "policies").glob("step-*.safetensors")
    steps = ((re.fullmatch(r"step-(\d+)", file.stem), file) for file in files)
    return dict(sorted((int(step[1]), file) for step, file in steps if step))


def _policy_path(name: str) -> str | None:
    """The file or folder that `name` stands for, `RUN@STEP` and `RUN@best` included."""
    if _exists(name):
        return name
    run, _, which = (part.strip() for part in name.rpartition("@"))
    if not (run and _exists(run) and re.fullmatch(r"\w{1,30}", which)):
        return None
    choices = {str(step): str(file) for step, file in saved_policies(run).items()}
    if _exists(best := os.path.join(run, "best.safetensors")):
        choices["best"] = best
    if (key := which.lower().replace("_", "").lstrip("0") or "0") not in choices:
        hint = nearest_hint(key, choices) if choices else "Name a run folder that has some."
        raise BotError(f"{run} has no saved policy {which!r}. {hint}")
    return choices[key]


def _policy(path: str) -> Bot:
    if path.lower().endswith(".py"):
        raise BotError(f"Name the function that makes the bot too, as in {path}:make.")
    from euchre_agents.bots.policy import PolicyBot

    return PolicyBot(Path(os.path.expanduser(path)))


def _with_search(policy: str, options: str, seed: int) -> Bot:
    chosen = _read_options(f"{policy}+search", options, {"budget": _read_count})
    if policy.lower() == "champion":
        network = _built_in("champion", "", seed)
    elif policy.lower() in BUILT_IN:
        raise BotError(
            f"{policy} is not a network. '+search' follows 'champion', a run folder or a "
            "weights file."
        )
    elif path := _policy_path(policy):
        network = _policy(path)
    else:
        raise _unknown(policy)
    from euchre_agents.search.lookahead import LookaheadBot

    return LookaheadBot(network, seed=seed, **chosen)


def _read_options(
    bot: str, text: str, readers: Mapping[str, Callable[[str], Any]]
) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    for option in text.split(",") if text.strip() else ():
        key, equals, value = (part.strip().lower() for part in option.partition("="))
        if not readers:
            raise BotError(f"{bot} takes no options. Leave out ':{text}'.")
        if key not in readers:
            raise BotError(f"{bot} has no option {key!r}. {nearest_hint(key, readers)}")
        if not equals or key in chosen:
            raise BotError(f"Give {key} one value, as in {bot}:{key}=VALUE.")
        try:
            chosen[key] = readers[key](value)
        except EuchreError as error:
            raise BotError(f"In {bot}:{text}, {key} {error}") from None
    return chosen


def _read_count(text: str) -> int:
    count = read_whole(text)
    if not 1 <= count <= _MAX_COUNT:
        raise EuchreError(f"must be from 1 to {_MAX_COUNT}, not {count}.")
    return count


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))


def _unknown(name: str) -> BotError:
    if re.search(r"[/\\]|\.(safetensors|py)$", name, re.IGNORECASE):
        return BotError(
            f"There is no run folder or weights file at {name}. Check the path. "
            "A bot of your own is named as file.py:factory."
        )
    return BotError(
        f"Unknown bot {name!r}. {nearest_hint(name.partition(':')[0], BUILT_IN)} "
        "A run folder, a weights file or file.py:factory also names a bot."
    )
