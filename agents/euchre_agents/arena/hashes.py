"""Hashes that say exactly which weights and which code played."""

import hashlib
import inspect
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import BotName
from euchre_agents.bots.trained_rules import policy_of
from euchre_agents.bots.user import UserBot
from euchre_agents.support.user_code import Code

# A command's other files may be logs, which change from one run to the next.
_SCRIPT = re.compile(r".*\.(py|[mc]?js|ts|jar|kts|dll|wasm|rb|lua|sh)", re.IGNORECASE)


def hashes_of(bot: Bot, name: BotName | None = None) -> dict[str, str]:
    """The SHA-256 of the bot's "weights" or of its "code", where it has such."""
    if not isinstance(bot, UserBot):
        return {"weights": policy.sha256} if (policy := policy_of(bot)) else {}
    with suppress(OSError, TypeError):  # a class that was typed at a prompt has no file
        if digests := [hashlib.sha256(content).digest() for content in _code(bot, name)]:
            return {"code": hashlib.sha256(b"".join(digests)).hexdigest()}
    return {}


def _code(bot: UserBot, name: BotName | None) -> Iterable[bytes]:
    if bot.program:
        words = bot.program.words
        scripts = [word for word in words if _SCRIPT.fullmatch(word) and os.path.isfile(word)]
        return [Path(file).read_bytes() for file in scripts or [shutil.which(words[0]) or words[0]]]
    if not name:
        return []
    files = Code.read(name.target).files
    return files.values() or [Path(inspect.getfile(type(bot.player))).read_bytes()]
