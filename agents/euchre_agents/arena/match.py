"""Playing matches on duplicate deals: in chunks, so that memory stays flat, and on threads."""

import heapq
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from numbers import Integral
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from euchre_agents.arena.chunk import Chunk, new_pairs
from euchre_agents.arena.results import MatchResult
from euchre_agents.arena.tally import Tally
from euchre_agents.arena.teams import Team, TeamLike, as_team
from euchre_agents.bots.base import Bot
from euchre_agents.bots.user import UserBot
from euchre_env.deals import checked_seed
from euchre_env.engine.batch import mover_views
from euchre_env.errors import EuchreError
from euchre_env.rules import Rules, RulesLike

Played: TypeAlias = tuple[int, Chunk]  # the number of a match, and a finished chunk of it

MAX_GAMES = 1_000_000_000
MAX_THREADS = 1024
MAX_BATCH = 65_536

_FAST, _MIDDLING, _PYTHON, _SLOW = 512, 16, 4, 1  # pairs a chunk, by the slowest bot in it


def play_match(
    a: TeamLike,
    b: TeamLike,
    games: int = 2000,
    rules: RulesLike = None,
    seed: int | None = 0,
    threads: int | None = None,
    batch_size: int | None = None,
) -> MatchResult:
    """Play `games` games, as duplicate pairs, between two bots or pairs of partners.

    `threads` defaults to every core, and 1 plays in the caller's thread. `batch_size` is the
    number of games in play at once on a thread. Neither changes the result.
    """
    teams, rules, total = (as_team(a), as_team(b)), Rules.of(rules), Tally()
    chunks = play_chunks([teams], games, rules, checked_seed(seed), threads, batch_size)
    with closing(chunks):
        for _, chunk in chunks:
            total += chunk.tally
    return MatchResult.of(teams, total, rules)


def play_chunks(
    pairings: Sequence[tuple[Team, Team]],
    games: int,
    rules: Rules,
    seed: int,
    threads: int | None = None,
    batch_size: int | None = None,
    recorded: int = 0,
) -> Generator[Played, None, None]:
    """The finished chunks of several matches, which advance side by side, each in order."""
    check_sizes(games, threads, batch_size)
    bots = {id(bot): bot for teams in pairings for team in teams for bot in team.bots}
    sizes = {key: _pairs_a_chunk(bot, rules) for key, bot in bots.items()}
    users = {key for key, bot in bots.items() if isinstance(bot, UserBot)}
    if users and all(sizes[key] == _FAST for key in bots.keys() - users):
        threads = 1  # only one thread could call the user's bot, and a fixed order is repeatable

    def jobs(number: int) -> Iterator[tuple[int, int, range]]:
        size = min(sizes[id(bot)] for team in pairings[number] for bot in team.bots)
        size = (batch_size + 1) // 2 if batch_size else size
        for start in range(0, games // 2, size):
            yield start, number, range(start, min(start + size, games // 2))

    stop = threading.Event()

    def play(number: int, pairs: range) -> Played:
        chunk = Chunk(pairings[number], rules, seed, pairs, recorded - 2 * pairs.start)
        chunk.play(stop)
        return number, chunk

    order = (job[1:] for job in heapq.merge(*map(jobs, range(len(pairings)))))
    threads = threads or _cores()
    if threads == 1:
        yield from (play(*job) for job in order)
    else:
        yield from _on_threads(play, order, threads, stop)


def check_sizes(games: int, threads: int | None = None, batch_size: int | None = None) -> None:
    limits = [("games", games, 2, MAX_GAMES)]
    limits += [("threads", threads, 1, MAX_THREADS)] if threads is not None else []
    limits += [("batch_size", batch_size, 1, MAX_BATCH)] if batch_size is not None else []
    for name, value, least, most in limits:
        if isinstance(value, bool) or not isinstance(value, Integral) or not least <= value <= most:
            raise EuchreError(
                f"{name} must be a whole number from {least} to {most:,}, not {value!r}."
            )
    if games % 2:
        raise EuchreError(
            f"games must be even, as they are played in duplicate pairs. "
            f"Ask for {games + 1}, not {games}."
        )


def _on_threads(
    play: Callable[[int, range], Played],
    jobs: Iterable[tuple[int, range]],
    threads: int,
    stop: threading.Event,
) -> Iterator[Played]:
    pending: deque[Future[Played]] = deque()

    def oldest() -> Played:
        while not wait([pending[0]], timeout=0.2).done:
            pass  # on Windows, Ctrl-C cannot break a wait that has no timeout
        return pending.popleft().result()

    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads, "arena") as pool:
        try:
            for job in jobs:
                pending.append(pool.submit(play, *job))
                if len(pending) >= 8 * threads:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _pairs_a_chunk(bot: Bot, rules: Rules) -> int:
    """Large chunks for speed, but small ones for a slow bot, so that all cores and progress move.

    The trial also loads the bot's kernels, which would otherwise count in its time a move.
    """
    if isinstance(bot, UserBot):
        # Untried: it may draw lots of its own, which a trial of uncertain length would disturb.
        return _MIDDLING if bot.in_batches else _PYTHON
    views = mover_views(new_pairs(rules, 0, range(256)), np.arange(0, 512, 2, dtype=np.int64))
    # A bot that fails here fails in the match too, where the position can be named.
    with suppress(Exception, SystemExit):
        bot.act_batch(views[:1])
        for count, seconds, pairs in ((1, 0.01, _SLOW), (16, 0.016, _SLOW), (256, 0.05, _MIDDLING)):
            clock, processor = time.perf_counter(), time.thread_time()
            bot.act_batch(views[:count])
            # The first clock runs on while others have the core; the second is coarse on Windows.
            if min(time.perf_counter() - clock, time.thread_time() - processor) > seconds:
                return pairs
    return _FAST


def _cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(usable) or os.cpu_count() or 1
