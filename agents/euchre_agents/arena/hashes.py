"""Hashes that say exactly which weights and which code played."""

import hashlib
import inspect
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import BotName
from euchre_agents.bots.user import UserBot
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.support.user_code import own_files

# A command's other files may be logs, which change from one run to the next.
_SCRIPTS = (
    ".py",
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".jar",
    ".kts",
    ".dll",
    ".wasm",
    ".rb",
    ".lua",
    ".sh",
)


def hashes_of(bot: Bot, name: BotName | None = None) -> dict[str, str]:
    """The SHA-256 of the bot's "weights" or of its "code", where it has such."""
    if isinstance(bot, UserBot):
        files = _program_files(bot.program.words) if bot.program else _python_files(bot, name)
        with suppress(OSError, TypeError):  # a class that was typed at a prompt has no file
            if contents := [hashlib.sha256(Path(file).read_bytes()).digest() for file in files]:
                return {"code": hashlib.sha256(b"".join(contents)).hexdigest()}
        return {}
    return {"weights": policy.sha256} if (policy := policy_of(bot)) else {}


def policy_of(bot: Bot) -> AnyPolicy | None:
    """The trained policy that `bot` plays, with or without search."""
    inner: object = bot.player if isinstance(bot, UserBot) else bot
    while isinstance(inner, Bot):  # a searcher's `policy` is a bot, which has one too
        inner = getattr(inner, "policy", None)
    return inner if isinstance(inner, AnyPolicy) else None


def _program_files(words: list[str]) -> list[str]:
    scripts = [word for word in words if word.lower().endswith(_SCRIPTS) and os.path.isfile(word)]
    return scripts or [shutil.which(words[0]) or words[0]]


def _python_files(bot: UserBot, name: BotName | None) -> Iterable[str | Path]:
    if name:
        yield from own_files(name.target).values() or [inspect.getfile(type(bot.player))]
