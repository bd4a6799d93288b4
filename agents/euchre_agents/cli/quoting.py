"""Commands printed for the user to run again."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence

from euchre_agents.bots.names import RESERVED
from euchre_agents.support.outputs import printable


def quoted(*words: object) -> str:
    """`words` as one line to paste into a shell. Pass files and folders as `Path`s."""
    texts = [path_word(word) if isinstance(word, os.PathLike) else str(word) for word in words]
    if os.name == "nt":
        return printable(subprocess.list2cmdline(texts))
    return " ".join(map(_shell_word, texts))


def euchre_command(name: str, arguments: Sequence[object], options: Mapping[str, object]) -> str:
    """The line for `euchre NAME`. `options` are by their names in Python, and None is left out."""
    words = []
    for option, value in options.items():
        if value is not None and value is not False:
            words += [f"--{option.replace('_', '-')}", *[value] * (value is not True)]
    if any(isinstance(each, str) and each.startswith("-") for each in arguments):
        return quoted("euchre", name, *words, "--", *arguments)
    return quoted("euchre", name, *arguments, *words)


def path_word(path: os.PathLike[str]) -> str:
    """`path`, spelt so that no command takes it for a flag, a built-in bot or a program."""
    text = os.fspath(path)
    is_plain = re.fullmatch(r"[\w.][\w.-]*([/\\].*)?", text, re.DOTALL)
    if not is_plain or text.lower() in RESERVED:
        text = os.path.join(os.curdir, text)  # which leaves an absolute path as it is
    # Stray spaces round a bot's name are dropped, and these are not stray.
    return text + os.sep if text[-1].isspace() and os.path.isdir(text) else text


def _shell_word(text: str) -> str:
    if printable(text) == text:
        return shlex.quote(text)
    # Shells read $'\xe9' as that byte, so the line itself stays printable.
    spelt = re.sub(rb"[^\w./=-]", lambda byte: b"\\x%02x" % ord(byte[0]), os.fsencode(text))
    return f"$'{spelt.decode()}'"
