"""Playing matches on duplicate deals: in chunks, so that memory stays flat, and on threads."""

import heapq
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from numbers import Integral
from typing import TypeAlias

from threadpoolctl import threadpool_limits

from euchre_agents.arena.chunk import Chunk
from euchre_agents.arena.pacing import FAST, pairs_a_chunk
from euchre_agents.arena.results import MatchResult
from euchre_agents.arena.tally import Tally
from euchre_agents.arena.teams import Team, TeamLike, as_team
from euchre_agents.bots.user import UserBot
from euchre_agents.cores import usable_cores
from euchre_env.deals import checked_seed
from euchre_env.errors import EuchreError
from euchre_env.rules import Rules, RulesLike

Played: TypeAlias = tuple[int, Chunk]  # the number of a match, and a finished chunk of it

MAX_GAMES = 1_000_000_000
MAX_THREADS = 1024
MAX_BATCH = 65_536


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
    sizes = {key: pairs_a_chunk(bot, rules) for key, bot in bots.items()}
    users = {key for key, bot in bots.items() if isinstance(bot, UserBot) and not bot.any_thread}
    if users and all(sizes[key] == FAST for key in bots.keys() - users):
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
    threads = threads or usable_cores()
    if threads == 1:
        return (play(*job) for job in order)
    return _on_threads(play, order, threads, stop)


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
) -> Generator[Played, None, None]:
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
