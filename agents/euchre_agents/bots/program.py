"""A bot in any language: a program that reads and writes one JSON object a line."""

import json
import os
import reprlib
import shlex
import weakref
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from euchre_agents.bots.base import BotError
from euchre_agents.bots.faults import Fault
from euchre_agents.support.children import Child
from euchre_env.view import View
from euchre_env.view_dict import view_json

PROTOCOL = 1
MOVE_TIMEOUT = 60.0  # seconds
MAX_LINE = 1 << 20  # bytes

_LEAST_TO_START = 10.0  # seconds, as a virtual machine may take longer to start than to move


class Program:
    """The player behind `exec:COMMAND`. After a fault or `close`, the next move starts it again."""

    def __init__(self, command: str, move_timeout: float | None = None) -> None:
        self.command, self.words = command, command_words(command)
        self.move_timeout = move_timeout or MOVE_TIMEOUT
        self._child: Child | None = None
        self._waiting: dict[Hashable, float] = {}

    def start(self) -> Child:
        if self._child and self._child.is_ours:
            return self._child
        self._waiting = {}
        try:
            child = self._child = Child(self.words, self._waiting.copy)
        except (OSError, ValueError) as error:
            raise Fault(
                f"cannot be started: {self.words[0]}: {getattr(error, 'strerror', error)}. "
                "Name a program on the PATH, or give its path, as in exec:./my_bot."
            ) from None
        weakref.finalize(self, child.close)
        self._tell(
            "hello", f'"protocol":{PROTOCOL}', "name", max(self.move_timeout, _LEAST_TO_START)
        )
        return child

    def for_game(self, game: int, seat: int) -> "_Game":
        return _Game(self, game)

    def tell(self, kind: str, game: int, view: View, wanted: str | None = None) -> Any:
        """Send a message, and return what the answer holds under `wanted`, if one is due."""
        return self._tell(
            kind, f'"game":{game},"view":{view_json(view)}', wanted, self.move_timeout
        )

    def close(self) -> None:
        """Safe on any thread, even while another waits for a move."""
        child, self._child = self._child, None
        if child and self._waiting:
            child.kill()
        elif child:
            child.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self.command, self.move_timeout)  # a copy starts a child of its own

    def _tell(self, kind: str, contents: str, wanted: str | None, seconds: float) -> Any:
        child, call, line = self.start(), object(), b""
        self._waiting[call] = seconds
        try:
            with suppress(OSError, ValueError):  # it has gone, and the lack of a line will show it
                child.stdin.write(f'{{"type":"{kind}",{contents}}}\n'.encode())
                child.stdin.flush()
                if wanted is None:
                    return None
                while not line or line.isspace():
                    if not (line := child.stdout.readline(MAX_LINE)):
                        break
            if child.overdue:
                raise Fault(
                    f"was silent for {seconds:g} s after {kind!r}. It must end each "
                    "answer with a newline and flush its output. --move-timeout allows longer."
                )
            if not line or wanted is None:
                raise Fault(f"{child.fate()} at {kind!r}.")
        except BaseException as error:  # Ctrl-C too, or a late answer would pass for the next
            self._child = None
            child.kill()
            if isinstance(error, Fault):
                raise Fault(f"{error}{child.last_errors()}") from None
            raise
        finally:
            self._waiting.pop(call, None)
        return _read(line, wanted)

    def explain(self, fault: str) -> str:
        """End the program, and return `fault` with the last lines of its standard error."""
        child = self._child
        self.close()
        if child is None:
            return fault
        # If the answer that was due is still to be read, what we took for it was another line.
        if "not JSON" not in fault and b'"action"' in child.stdout.read(MAX_LINE):
            fault = (
                "wrote an extra line, which was taken for its answer here. It must write one line "
                "for 'hello' and for each 'act', and none for anything else."
            )
        return fault + child.last_errors()


class _Game:
    def __init__(self, program: Program, number: int) -> None:
        self.program, self.number = program, number

    def act(self, view: View) -> Any:
        return self.program.tell("act", self.number, view, "action")

    def hand_over(self, view: View) -> None:
        self.program.tell("hand_over", self.number, view)


def command_words(command: str) -> list[str]:
    """`command` split as a shell would split it. Only quotes and a leading ~ are special."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise BotError(f"Cannot read the command in exec:{command}. {error}.") from None
    if not words:
        raise BotError("Give exec: a command, as in 'exec:node my_bot.js'.")
    return [os.path.expanduser(word) for word in words]


def _read(line: bytes, wanted: str) -> Any:
    if len(line) == MAX_LINE and not line.endswith(b"\n"):
        raise Fault(f"wrote a line of over {MAX_LINE:,} bytes. An answer is one short line.")
    text = line.decode("utf-8-sig", "replace").strip()
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        raise Fault(
            f"wrote a line that is not JSON: {text[:200]!r}. Logs belong on standard error."
        ) from None
    if not isinstance(answer, dict) or wanted not in answer:
        raise Fault(f'answered {reprlib.repr(answer)}, but {{"{wanted}": ...}} was due.')
    return answer[wanted]
