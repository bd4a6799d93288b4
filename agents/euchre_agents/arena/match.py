"""One match on duplicate deals."""

import threading
from contextlib import closing
from numbers import Integral

from euchre_agents.arena.chunk import MatchStopped as MatchStopped
from euchre_agents.arena.referee import Referee, play_matches
from euchre_agents.arena.results import MatchResult as MatchResult
from euchre_agents.arena.tally import Tally
from euchre_agents.arena.teams import TeamLike, as_teams
from euchre_env.deals import checked_seed
from euchre_env.errors import EuchreError
from euchre_env.rules import Rules, RulesLike

MAX_GAMES = 1_000_000_000
MAX_THREADS = 1024
MAX_WORKERS = 256
MAX_BATCH = 65_536


def play_match(
    a: TeamLike,
    b: TeamLike,
    games: int = 2000,
    rules: RulesLike = None,
    seed: int | None = 0,
    threads: int | None = None,
    batch_size: int | None = None,
    stop: threading.Event | None = None,
) -> MatchResult:
    """Play `games` games, as duplicate pairs, between two bots or pairs of partners.

    `threads` defaults to every core, and 1 plays in the caller's thread. `batch_size` is the
    number of games in play at once on a thread. Neither changes the result. Setting `stop`
    raises `MatchStopped`.
    """
    check_sizes(games, threads, batch_size)
    teams, rules, total = as_teams(a, b), Rules.of(rules), Tally()
    referee = Referee([teams], rules, checked_seed(seed), threads)
    referee.needs_caller |= referee.threads == 1 and stop is None
    if batch_size:
        referee.sizes = [(batch_size + 1) // 2]
    with closing(play_matches(referee, [0], games // 2, stop=stop)) as playing:
        for played in playing:
            total.add(played.pairs, played.timing)
    return MatchResult.of(teams, total, rules)


def check_sizes(
    games: int,
    threads: int | None = None,
    batch_size: int | None = None,
    workers: int | None = None,
) -> None:
    limits = [("games", games, 2, MAX_GAMES)]
    limits += [("threads", threads, 1, MAX_THREADS)] if threads is not None else []
    limits += [("batch_size", batch_size, 1, MAX_BATCH)] if batch_size is not None else []
    limits += [("workers", workers, 0, MAX_WORKERS)] if workers is not None else []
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
