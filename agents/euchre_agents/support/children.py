"""Child processes that cannot hang us or outlive us."""

import codecs
import locale
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, cast

from euchre_agents.support.outputs import printable

_TICK = 0.05  # seconds between looks at a child
_GRACE = 1.0  # seconds for a child to exit by itself
_KEPT_CHARACTERS, _KEPT_LINES = 4000, 12  # of its standard error
# The guard kills the child's process group when its input closes, as it does however we die.
_GUARD = ("/bin/sh", "-c", "read line; kill -s KILL 0")


class Child:
    """A process that we talk to through `stdin` and `stdout`, with plain blocking calls.

    `waiting()` gives the calls now in progress, each with the seconds that it may take. One
    that overruns is put in `overdue` and the child is killed, which ends any read or write.
    What the child writes to standard error is passed on, and the last of it kept.
    """

    def __init__(
        self,
        command: Sequence[str],
        waiting: Callable[[], Mapping[Hashable, float]],
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.overdue: Hashable | None = None
        self._owner, self._errors = os.getpid(), ""
        self._guard: subprocess.Popen[bytes] | None = None
        self._ending = threading.Lock()
        # In a process group of its own, it misses the terminal's Ctrl-C and dies with its children.
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        if sys.platform == "win32":
            group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:
            quiet = {**pipes, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            self._guard = subprocess.Popen(_GUARD, process_group=0, **quiet)
            group = {"process_group": self._guard.pid}
        try:
            # Windows would look beside the base interpreter first, and so miss a virtual one.
            words = [shutil.which(command[0]) or command[0], *command[1:]]
            self._process = subprocess.Popen(words, env=environment, **pipes, **group)  # type: ignore[call-overload]
        except BaseException:
            self._kill_group()
            raise
        self.stdin = cast(IO[bytes], self._process.stdin)
        self.stdout = cast(IO[bytes], self._process.stdout)
        self._passing_on = threading.Thread(target=self._pass_on_errors, daemon=True)
        self._passing_on.start()
        threading.Thread(target=self._watch, args=[waiting], daemon=True).start()

    @property
    def is_ours(self) -> bool:
        """False in a fork, whose parent is still talking to this child."""
        return self._owner == os.getpid()

    @property
    def status(self) -> int | None:
        status: int | None = self._process.returncode
        return status

    def ask_to_exit(self) -> None:
        """Close its input."""
        with suppress(OSError):
            self.stdin.close()

    def wait(self, seconds: float) -> None:
        """Wait for it to exit. Unlike `Popen.wait`, this lets Ctrl-C through on Windows."""
        deadline = time.monotonic() + seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            time.sleep(_TICK / 10)

    def close(self) -> None:
        """Ask it to exit, and soon after kill what is left."""
        if self.is_ours:
            try:
                self.ask_to_exit()
                self.wait(_GRACE)
            finally:
                self.kill()

    def kill(self) -> None:
        if not self.is_ours:
            return
        with self._ending:
            self._kill_group()
            self._process.kill()
            self._process.wait()
        if threading.current_thread() is not self._passing_on:
            self._passing_on.join(_GRACE)

    def fate(self) -> str:
        """How it ended, in words that follow its name. Ask once its output has closed."""
        self.wait(_GRACE)
        status = self.status
        self.kill()
        if status is None:
            return "closed its standard output"
        if status < 0:
            return f"was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

    def last_errors(self) -> str:
        """The end of its standard error, on indented lines that each start with a line break."""
        lines = self._errors.splitlines()[-_KEPT_LINES:]
        shown = "".join(f"\n    {printable(line.expandtabs(4))}" for line in lines)
        return shown and f"\n  Its standard error ended:{shown}"

    def _kill_group(self) -> None:
        guard, self._guard = self._guard, None
        if guard:
            with suppress(OSError):
                os.killpg(guard.pid, signal.SIGKILL)
            guard.communicate()

    def _pass_on_errors(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self._process.stderr as errors:
            while data := os.read(errors.fileno(), 65536):
                try:
                    text = decoder.decode(data)
                except UnicodeDecodeError:  # on Windows, many programs write in its code page
                    text = data.decode(locale.getencoding(), "replace")
                    decoder.reset()
                self._errors = (self._errors + text)[-_KEPT_CHARACTERS:]
                with suppress(OSError, ValueError, AttributeError):
                    sys.stderr.write(text)
                    sys.stderr.flush()

    def _watch(self, waiting: Callable[[], Mapping[Hashable, float]]) -> None:
        waited: dict[Hashable, float] = {}
        # Counting ticks, not reading the clock, leaves out time spent suspended or asleep.
        while self._process.poll() is None and self.overdue is None:
            time.sleep(_TICK)
            limits = waiting()
            waited = {call: waited.get(call, -_TICK) + _TICK for call in limits}
            self.overdue = next((call for call in limits if waited[call] >= limits[call]), None)
        self.kill()  # also after a crash, as a grandchild may be holding the pipes open
