"""What a command does when its kernels are not in the cache: say so, and put a second core to work.

numba compiles on one core, and in the order in which kernels are called. So a second process starts
on the largest, which most commands come to later and then find in the cache.
"""

import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from euchre_agents.cores import usable_cores
from euchre_agents.outputs import say

COMPILING = "Compiling for this machine, which takes up to a minute. Later runs skip this."


@contextmanager
def watching_compilation(with_helper: bool) -> Iterator[None]:
    log, watcher = logging.getLogger("euchre_env.engine.jit"), _Watcher(with_helper)
    level, propagate = log.level, log.propagate
    log.addHandler(watcher)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(watcher)
        log.setLevel(level)
        log.propagate = propagate
        if watcher.helper:
            watcher.helper.kill()
            watcher.helper.wait()


class _Watcher(logging.Handler):
    def __init__(self, with_helper: bool) -> None:
        super().__init__()
        self._with_helper = with_helper
        self.helper: subprocess.Popen[bytes] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.setLevel(logging.CRITICAL)  # once is enough
        say(COMPILING)
        if self._with_helper and usable_cores() > 1:
            # -P keeps the files of the current folder from passing for modules.
            command, silent = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            with suppress(OSError):
                self.helper = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent)


def compile_bots() -> None:
    import numpy as np

    from euchre_agents.bots.club import ClubBot
    from euchre_agents.bots.policy import PolicyBot
    from euchre_env.engine.table import TABLE

    for bot in (PolicyBot(), ClubBot()):
        bot.act_unchecked(np.zeros(0, TABLE))


if __name__ == "__main__":
    compile_bots()
