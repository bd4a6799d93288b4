"""Playing matches in chunks, so that memory stays flat, and on threads."""

import heapq
import threading
import time
from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, nullcontext
from queue import SimpleQueue
from typing import Protocol

from threadpoolctl import threadpool_limits

from euchre_agents.arena.chunk import Chunk, Job, MatchStopped, Played
from euchre_agents.arena.pacing import FAST, common_size, pairs_a_chunk
from euchre_agents.arena.teams import Team, check_no_partners
from euchre_agents.bots.user import UserBot, may_draw
from euchre_agents.support.cores import usable_cores
from euchre_agents.support.random_streams import RandomStream, seed_generators
from euchre_env.rules import Rules

_SECONDS_A_JOB, _MOST_IN_A_JOB = 0.03, 32  # how far a job of small chunks may grow, in pairs
_JOBS_AHEAD = 8  # for each thread, so that one long game does not leave the others idle
_POLL, _PATIENCE = 0.1, 0.5  # seconds between looks at `stop`, and for threads to wind up


class Plays(Protocol):
    """A `Referee`, or worker processes that each have one."""

    sizes: list[int]  # by match, the pairs in a chunk
    threads: int  # jobs to have in play at once
    needs_caller: bool  # whether jobs must be played in the caller's thread

    def play(self, job: Job, stop: threading.Event) -> Played: ...

    def abandon(self) -> None:
        """End the processes that a job in play may be waiting for."""


class Referee:
    """Plays jobs in this process. The hands of each match's first `recorded` games are kept."""

    def __init__(
        self,
        matches: Sequence[Sequence[Team]],
        rules: Rules,
        seed: int,
        threads: int | None = None,
        recorded: int = 0,
    ) -> None:
        self.matches, self.rules, self.seed, self.recorded = matches, rules, seed, recorded
        by_match = [[bot for team in teams for bot in team.bots] for teams in matches]
        self.bots = list({id(bot): bot for bots in by_match for bot in bots}.values())
        if rules.players == 2:
            check_no_partners(len(team.bots) for teams in matches for team in teams)
        for bot in self.bots:
            bot.check_rules(rules)
        sizes = {id(bot): pairs_a_chunk(bot, rules) for bot in self.bots}
        self.sizes = [common_size(bots, [sizes[id(bot)] for bot in bots]) for bots in by_match]
        users = [bot for bot in self.bots if isinstance(bot, UserBot)]
        serial = {id(bot) for bot in users if bot.may_draw or not bot.any_thread}
        self.threads = threads or usable_cores()
        if serial and all(sizes[key] == FAST for key in sizes.keys() - serial):
            self.threads = 1  # more could only wait their turn, and a fixed order is repeatable
        # Python code may be tied to its thread, as signals and many libraries are.
        self.needs_caller = self.threads == 1 and not all(bot.program for bot in users)
        self._turns = threading.Lock() if self.threads > 1 and users else None
        self._seeds_each_chunk = self.threads == 1 and any(map(may_draw, users))

    def play(self, job: Job, stop: threading.Event) -> Played:
        teams, size, parts = self.matches[job.match], self.sizes[job.match], []
        with RandomStream() if self._seeds_each_chunk else nullcontext():
            for start in job.pairs[::size]:
                if self._seeds_each_chunk:
                    seed_generators(self.seed, start)
                part = job._replace(pairs=range(start, min(start + size, job.pairs.stop)))
                chunk = Chunk(teams, self.rules, self.seed, part, self.recorded, self._turns)
                parts.append(chunk.play(stop))
        return Played.joined(parts)

    def abandon(self) -> None:
        for bot in self.bots:
            bot.close()


def play_matches(
    referee: Plays,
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
            yield Job(range(start, end), match, len(lengths))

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
    referee: Plays, jobs: Iterable[Job], stop: threading.Event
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
