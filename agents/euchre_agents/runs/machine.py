"""What a run takes of the machine: threads, memory, and the generators that all code shares."""

import os
import random
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise

import numpy as np
import torch

from euchre_agents.settings.config import Config
from euchre_agents.support.cores import control_groups, usable_cores
from euchre_agents.support.threads import Workers, thread_count
from euchre_env.errors import EuchreError

_LARGE_BLOCK = 31 * 2**20  # bytes
_LESS_MEMORY = "Lower ppo.tables, ppo.minibatch_hands or the network's widths."
_turn = threading.RLock()


@contextmanager
def using_machine(config: Config, device: torch.device, has_module: bool) -> Iterator[Workers]:
    """Runs on several threads take turns, since these settings are the whole process's."""
    count = thread_count(config.threads)

    def prepare(torch_threads: int = 1) -> None:
        torch.set_num_threads(torch_threads)
        torch.set_flush_denormal(True)  # Adam's moments for rare inputs decay into slow denormals

    with _turn, _within_memory(config), ExitStack() as undo:
        undo.enter_context(torch.random.fork_rng([device] if device.type == "cuda" else []))
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        undo.callback(torch.set_flush_denormal, False)
        if device.type == "cuda" and not torch.are_deterministic_algorithms_enabled():
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)  # for exact resuming
            undo.callback(torch.use_deterministic_algorithms, False)
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it
        # hands each minibatch's buffers back to the system, and faults them in again for the next.
        torch.empty(_LARGE_BLOCK, dtype=torch.uint8)
        np.finfo(np.float32), np.finfo(np.float64)  # numpy warns if it first looks after `prepare`
        executor = None
        if count > 1:
            executor = ThreadPoolExecutor(count - 1, "trainer", prepare)
            undo.callback(executor.shutdown, cancel_futures=True)
        # The built-in network shares its own work among the threads. A module leaves that to torch.
        prepare(min(count, usable_cores()) if has_module else 1)
        seed_shared_generators(config.seed, device)
        yield Workers(executor, count)


def device_of(config: Config) -> str:
    """The built-in network with replays spends nearly all its time in kernels on the CPU."""
    has_replays = config.algorithm.name == "ppo" and config.advantages == "replays"
    if config.device == "auto" and has_replays and not config.network.module:
        return "cpu"
    return config.device


def seed_shared_generators(seed: int, device: torch.device) -> None:
    """Those that a user's code draws from, for dropout, say, or a bot's random moves."""
    # Seeding every kind of device, even where there is none, takes a hundredth of an update.
    (torch.default_generator if device.type == "cpu" else torch).manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed % 2**32)


@contextmanager
def _within_memory(config: Config) -> Iterator[None]:
    """Linux promises memory that it does not have, and kills the process later, without a word."""
    if (needed := _least_bytes(config)) > (limit := min(_limits(), default=sys.maxsize)):
        raise EuchreError(
            f"This config needs over {needed / 1e9:.1f} GB of memory, and {limit / 1e9:.1f} GB "
            f"is all that this process may use. {_LESS_MEMORY}"
        )
    try:
        yield
    except (MemoryError, RuntimeError) as error:  # torch has no one class for it
        if isinstance(error, RuntimeError) and " memory" not in str(error):
            raise
        raise EuchreError(f"This config does not fit in memory. {_LESS_MEMORY}") from None


def _least_bytes(config: Config) -> int:
    """The built-in networks' weights, gradients and moments, and a minibatch's activations."""
    networks = config.network.actor or (), config.network.critic
    weights = sum(before * after for sizes in networks for before, after in pairwise(sizes))
    rows = config.ppo.minibatch_hands * (1 if config.advantages == "replays" else 10)
    return 4 * (3 * weights + 2 * rows * max(map(sum, networks)))


def _limits() -> Iterator[int]:
    if sys.platform != "win32":
        yield os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for group in control_groups("memory"):
        for name in ("memory.max", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((group / name).read_text())
