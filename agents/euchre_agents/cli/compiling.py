"""What a command does when its kernels are not in the cache: say so, and put a second core to work.

numba compiles on one core, and in the order in which kernels are called. So a second process starts
on the largest, which the command comes to later and then finds in the cache.
"""

import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from euchre_agents.support.cores import usable_cores
from euchre_agents.support.outputs import say

COMPILING = "Compiling the parts that are not yet cached, which takes up to a minute."


@contextmanager
def watching_compilation(with_helper: bool, command: str = "") -> Iterator[None]:
    log = logging.getLogger("euchre_env.engine.jit")

    def at_first_kernel(record: logging.LogRecord) -> bool:
        log.setLevel(logging.WARNING)  # once is enough
        say(COMPILING)
        if with_helper and usable_cores() > 1:
            # -P keeps the files of the current folder from passing for modules.
            words, silent = [sys.executable, "-P", "-m", __name__, command], subprocess.DEVNULL
            with suppress(OSError):
                helper = subprocess.Popen(words, stdin=silent, stdout=silent, stderr=silent)
                undo.enter_context(helper)
                undo.callback(helper.kill)
        return False  # so that no handler shows the record

    with ExitStack() as undo:
        undo.callback(log.setLevel, log.level)
        undo.callback(log.removeFilter, at_first_kernel)
        log.addFilter(at_first_kernel)
        log.setLevel(logging.INFO)
        yield


def compile_ahead(command: str) -> None:
    """Call kernels with no work to do, in the order that spares `command` the most waiting."""
    import numpy as np

    from euchre_agents.analysis.playout import Shortcuts, play_on
    from euchre_agents.analysis.win_chance import typical_chances
    from euchre_agents.bots.club import ClubBot
    from euchre_agents.bots.policy import CHAMPION, CHAMPION_1, PolicyBot
    from euchre_agents.network.code import CODE
    from euchre_env.engine.table import TABLE

    nobody = np.zeros(0, TABLE)
    # The first champion has the same kind of inputs as the quick configs.
    bot = PolicyBot(CHAMPION_1 if command == "train" else CHAMPION)
    if command == "train":  # which is at work on the encoder by now
        bot.policy.probabilities(np.zeros(0, CODE))
    else:
        bot.act_unchecked(nobody)
    if command not in ("advise", "review"):
        ClubBot().act_unchecked(nobody)
    play_on(nobody, lambda rows, views: rows, Shortcuts.NONE)
    typical_chances()
    if command == "train":
        from euchre_agents.network.inputs import PLAIN
        from euchre_agents.network.trainable.built_in import SparseMLP
        from euchre_agents.network.trainable.inputs import Context

        SparseMLP([1], PLAIN).by_choice(np.zeros(0, CODE), Context()).sum().backward()


if __name__ == "__main__":
    compile_ahead(sys.argv[1])
