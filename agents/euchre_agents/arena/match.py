"""One match on duplicate deals."""

import threading
from contextlib import closing

from euchre_agents.arena.entrants import Entrant, Field
from euchre_agents.arena.pairs import Tally
from euchre_agents.arena.playing import MatchStopped as MatchStopped
from euchre_agents.arena.referee import Referee, play_matches
from euchre_agents.arena.results import MatchResult as MatchResult
from euchre_agents.bots.trained_rules import named_rules
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count, checked_seed
from euchre_env.rules import RulesLike

_LIMITS = {"games": (2, 10**9), "threads": (1, 1024), "workers": (0, 256), "batch_size": (1, 2**16)}


def play_match(
    a: Entrant,
    b: Entrant,
    games: int = 2000,
    rules: RulesLike = None,
    seed: int | None = 0,
    threads: int | None = None,
    batch_size: int | None = None,
    stop: threading.Event | None = None,
) -> MatchResult:
    """Play `games` games, as duplicate pairs, between two bots or pairs of partners.

    `rules` default to those that the policies learned. `threads` defaults to every core, and 1
    plays in the caller's thread. `batch_size` is the number of games in play at once on a thread.
    Neither changes the result. Setting `stop` raises `MatchStopped`.
    """
    check_sizes(games, threads=threads, batch_size=batch_size)
    with closing(Field(checked_seed(seed), named_rules(rules))) as entered:
        entered.enter([a, b])
        entered.load()
        referee, total = Referee(entered, threads), Tally()
        referee.needs_caller |= referee.threads == 1 and stop is None
        if batch_size:
            referee.sizes = [(batch_size + 1) // 2]
        with closing(play_matches(referee, [0], games // 2, stop=stop)) as playing:
            for played in playing:
                total.add(played)
    return MatchResult.of(entered.teams[0].name, entered.teams[1].name, total, entered.rules)


def check_sizes(games: int, **optional: int | None) -> None:
    """Refuse a size outside its `_LIMITS`."""
    given = {name: value for name, value in optional.items() if value is not None}
    for name, value in {"games": games, **given}.items():
        least, most = _LIMITS[name]
        checked_count(name, value, most, least)
    if games % 2:
        raise EuchreError(
            f"games must be even, as they are played in duplicate pairs. "
            f"Ask for {games + 1}, not {games}."
        )
