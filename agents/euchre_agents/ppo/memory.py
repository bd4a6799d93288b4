"""Refusing a run that cannot fit in memory, in words and before the system kills it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise

from euchre_agents.network.inputs import PLAIN
from euchre_agents.ppo.config import Config
from euchre_agents.support.cores import control_groups
from euchre_env.errors import EuchreError

_REMEDY = "Lower ppo.tables, ppo.minibatch_hands or the network's widths."
_DECISIONS_A_HAND = 10  # a low guess, so that no run that fits is refused
_DECISION_BYTES = 500


@contextmanager
def within_memory(config: Config) -> Iterator[None]:
    needed, limit = _least_bytes(config), min(_limits(), default=sys.maxsize)
    if needed > limit:
        raise EuchreError(
            f"This config needs over {needed / 1e9:.1f} GB of memory, and {limit / 1e9:.1f} GB "
            f"is all that this process may use. {_REMEDY}"
        )
    try:
        yield
    except (MemoryError, RuntimeError) as error:  # torch has no one class for it
        words = ("allocate memory", "out of memory", "not enough memory")
        if isinstance(error, RuntimeError) and not any(each in str(error) for each in words):
            raise
        raise EuchreError(f"This config does not fit in memory. {_REMEDY}") from None


def _least_bytes(config: Config) -> int:
    ppo, network = config.ppo, config.network
    ours = [] if network.module or config.start_from else [network.actor]
    ours += [] if config.method == "replays" else [network.critic]
    weights = sum(a * b for sizes in ours for a, b in pairwise((PLAIN.num_inputs, *sizes)))
    # Replays learn from a sample of the decisions.
    rows = ppo.tables // ppo.minibatches * (1 if config.method == "replays" else _DECISIONS_A_HAND)
    units = rows * max(map(sum, ours), default=0)
    floats = 3 * weights + 2 * units  # with a gradient and a moment for each, and a slope for each
    return 4 * floats + ppo.tables * _DECISIONS_A_HAND * _DECISION_BYTES


def _limits() -> Iterator[int]:
    if sys.platform == "win32":
        return
    import resource

    yield os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        yield address_space
    for group in control_groups("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((group / name).read_text())
