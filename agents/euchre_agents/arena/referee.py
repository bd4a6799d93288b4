"""Playing matches in chunks, so that memory stays flat, and on threads."""

import heapq
import threading
import time
from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.pacing import FAST, common_size, pairs_a_chunk
from euchre_agents.arena.pairs import PAIR, Played
from euchre_agents.arena.playing import GamesInPlay, MatchStopped, new_games, pair_seed
from euchre_agents.bots.faults import MoveError
from euchre_agents.bots.user import UserBot
from euchre_agents.support.cores import usable_cores

_SECONDS_A_JOB, _MOST_IN_A_JOB = 0.03, 32  # how far a job of small chunks may grow, in pairs
_JOBS_AHEAD = 8  # for each thread, so that one long game does not leave the others idle
_POLL, _PATIENCE = 0.1, 0.5  # seconds between looks at `stop`, and for threads to wind up


class Job(NamedTuple):
    """Some pairs of one match. They are played a chunk at a time."""

    match: int
    pairs: range


class Referee:
    """Plays jobs in this process. The hands of each match's first `recorded` games are kept."""

    sizes: list[int]  # by match, the pairs in a chunk
    threads: int  # jobs to have in play at once
    needs_caller = False  # whether jobs must be played in the caller's thread

    def __init__(self, entered: Field, threads: int | None = None, recorded: int = 0) -> None:
        self.entered, self.recorded = entered, recorded
        self.bots = [member.bot for member in entered.members.values()]
        size = {each: pairs_a_chunk(each.bot, entered.rules) for each in entered.members.values()}
        by_match = (entered.seating(match) for match in range(len(entered.pairings)))
        self.sizes = [common_size([(each.bot, size[each]) for each in seats]) for seats in by_match]
        serial = [m for m in size if isinstance(m.bot, UserBot) and not m.bot.any_thread]
        self.threads = threads or usable_cores()
        if serial and all(size[member] == FAST for member in size.keys() - serial):
            self.threads = 1  # more could only wait their turn
        # Python code may be tied to its thread, as signals and many libraries are.
        has_python = any(isinstance(bot, UserBot) and not bot.program for bot in self.bots)
        self.needs_caller = self.threads == 1 and has_python
        self._turns = threading.Lock() if self.threads > 1 else None

    def play(self, job: Job, stop: threading.Event) -> Played:
        entered, size, first = self.entered, self.sizes[job.match], 2 * job.pairs.start
        seeds = np.repeat([pair_seed(entered.seed, pair) for pair in job.pairs], 2)
        tables = new_games(entered.rules, seeds)
        rows, seating = np.arange(len(tables)), entered.seating(job.match)
        numbers = (first + rows) * len(self.sizes) + job.match  # none is used twice
        games = GamesInPlay(tables, seating, numbers, True, self.recorded - first, self._turns)
        for start in job.pairs[::size]:
            chunk = rows[2 * start - first :][: 2 * size]
            try:
                games.play(chunk, stop, entered.seed, start)
            except MoveError as error:
                game = first + error.index, int(seeds[error.index])
                error.in_match(entered.seed, 2 * start + len(chunk), game)
                raise
        pairs, scores = np.zeros(len(job.pairs), PAIR), tables["score"]
        pairs["number"], pairs["endings"] = job.pairs, games.endings
        pairs["points"] = np.stack([scores[0::2], scores[1::2, ::-1]], axis=1)
        pairs["hands"] = tables["hands_played"].reshape(-1, 2)
        pairs["truncated"] = tables["truncated"].reshape(-1, 2)
        timing = [(each.name, each.moves, each.seconds) for each in games.players]
        return Played(job.match, pairs, timing, games.records)

    def abandon(self) -> None:
        """End the processes that a job in play may be waiting for."""
        for bot in self.bots:
            bot.close()


def play_matches(
    referee: Referee,
    starts: Sequence[int],
    pairs: int,
    ended: Collection[int] = (),
    stop: threading.Event | None = None,
) -> Generator[Played, None, None]:
    """Each match's pairs from its start, in order and side by side, until it is put in `ended`.

    Closing this, or setting `stop`, abandons those in play.
    """
    lengths, stop = list(referee.sizes), stop or threading.Event()

    def of_match(match: int) -> Iterator[Job]:
        end = starts[match]
        while end < pairs and match not in ended:
            start, end = end, min(end + lengths[match], pairs)
            yield Job(match, range(start, end))

    jobs = heapq.merge(*map(of_match, range(len(lengths))), key=lambda job: job.pairs.start)
    in_turn = (referee.play(job, stop) for job in jobs)
    with closing(in_turn if referee.needs_caller else _on_threads(referee, jobs, stop)) as playing:
        for played in playing:
            # Handing out and saving a job costs as much as a quick bot's pair, so a job may have
            # several. Among several matches that would vary the order in which a bot meets them.
            if len(lengths) == 1:
                a_pair = sum(seconds for *_, seconds in played.timing) / len(played.pairs)
                fitting = int(min(_SECONDS_A_JOB / max(a_pair, 1e-9), _MOST_IN_A_JOB))
                lengths[0] = max(fitting - fitting % referee.sizes[0], referee.sizes[0])
            yield played


def _on_threads(
    referee: Referee, jobs: Iterable[Job], stop: threading.Event
) -> Generator[Played, None, None]:
    waiting: SimpleQueue[tuple[Job, Future[Played]] | None] = SimpleQueue()
    pending: deque[Future[Played]] = deque()
    abandoned = threading.Event()

    def serve() -> None:
        while (task := waiting.get()) and not abandoned.is_set():
            try:
                task[1].set_result(referee.play(task[0], abandoned))
            except BaseException as error:
                task[1].set_exception(error)

    def oldest() -> Played:
        while not stop.is_set():  # on Windows, Ctrl-C too needs a wait that has a timeout
            if wait([pending[0]], _POLL).done:
                return pending.popleft().result()
        raise MatchStopped

    # Unlike an executor's, these can be left behind if a bot never returns.
    threads = [
        threading.Thread(target=serve, name=f"arena-{number}", daemon=True)
        for number in range(referee.threads)
    ]
    with threadpool_limits(1, "blas"):
        for thread in threads:
            thread.start()
        try:
            for job in jobs:
                pending.append(Future())
                waiting.put((job, pending[-1]))
                if len(pending) >= _JOBS_AHEAD * len(threads):
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            abandoned.set()
            for _ in threads:
                waiting.put(None)
            if pending:
                referee.abandon()
            deadline = time.monotonic() + _PATIENCE
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))
