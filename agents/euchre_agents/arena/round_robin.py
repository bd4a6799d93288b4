"""The job of `evaluate.py`, as a function."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from euchre_agents.arena.chunk import Played
from euchre_agents.arena.entrants import Entrant, Field
from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.failures import MatchError
from euchre_agents.arena.journal import Journal
from euchre_agents.arena.match import check_sizes
from euchre_agents.arena.recording import Recorder
from euchre_agents.arena.referee import Plays, Referee, play_matches
from euchre_agents.arena.scorer import Scorer
from euchre_agents.arena.tables import short_report
from euchre_agents.arena.tally import Tally
from euchre_agents.arena.trained_rules import named_rules
from euchre_agents.loading import check_timeout
from euchre_agents.support.outputs import OutputError, say
from euchre_agents.support.signals import uninterrupted
from euchre_env.deals import checked_seed
from euchre_env.errors import EuchreError
from euchre_env.rules import RulesLike


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `evaluation` covers each match's first pairs, as far as they were finished."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
        self.evaluation = evaluation

    def __reduce__(self) -> tuple[Any, ...]:
        return Interrupted, (self.evaluation,)


class Unsaved(OutputError):
    """The records or the journal could not all be written. `evaluation` is whole even so."""

    def __init__(self, message: str, evaluation: Evaluation) -> None:
        super().__init__(message)
        self.evaluation = evaluation


def evaluate(
    *bots: Entrant | list[Entrant] | Mapping[str, Entrant],
    games: int = 2000,
    rules: RulesLike | os.PathLike[str] = None,
    seed: int | None = 0,
    saved: int | None = None,
    threads: int | None = None,
    record: str | os.PathLike[str] | None = None,
    record_games: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    against: Entrant | None = None,
    crossplay: bool = False,
    until_settled: bool = False,
    workers: int | None = None,
    move_timeout: float | None = None,
    journal: str | os.PathLike[str] | None = None,
    keep_games: bool = False,
    trust_code: bool = False,
) -> Evaluation:
    """Play a duplicate match of `games` games between every two of `bots`, on the same deals.

    A bot is a name that `load_bot` knows or an object with `act(view)`. `"A,B"` or a tuple of
    two is a team. The bots may come as one list, or as one mapping from the names to show.
    `progress` is called with the games played and the games in all. `keep_games` makes
    `Evaluation.game_rows` available. The other arguments are the options of `euchre evaluate`.
    Users' bots play in this process unless `workers` is given, or a Python bot's `move_timeout`.
    """
    check_sizes(games, threads, workers=workers)
    check_timeout(move_timeout)
    if record_games is not None and (record is None or record_games < 1):
        raise EuchreError("--record-games takes a number, 1 or more, and needs --record FOLDER.")
    games = int(games)
    entered = Field(checked_seed(seed), trust_code, move_timeout, named_rules(rules))
    together = len(bots) == 1 and isinstance(bots[0], list | Mapping)
    entered.enter(bots[0] if together else bots, saved, against, crossplay)  # type: ignore[arg-type]
    recorded = 0 if record is None else min(record_games or games, games)
    scorer = Scorer(len(entered.pairings), games // 2, until_settled, keep_games)
    progress, failures = progress or (lambda played, total: None), list[str]()

    def evaluation() -> Evaluation:
        tallies = dict(zip(entered.pairings, scorer.tallies, strict=True))
        kept = scorer.kept if keep_games else None
        result = Evaluation.of(entered, tallies, games, until_settled, kept)
        return replace(result, report=short_report(result))

    try:
        with ExitStack() as stack:
            referee = _referee(entered, threads, workers, recorded, stack)
            recorder = None if record is None else Recorder(record, entered.matches, recorded)
            writers: list[Recorder | Journal] = [recorder] if recorder else []
            if journal is not None:
                # After the records, as a pair in the journal is never played again.
                writers.append(opened := stack.enter_context(closing(Journal(journal, entered))))
                entered.notes += _resume(opened, referee, scorer, recorder)
            if recorder:
                recorder.begin()
            starts = [tally.pairs for tally in scorer.tallies]
            playing = play_matches(referee, starts, games // 2, scorer.ended)
            progress(*scorer.progress())
            for played in map(scorer.counting, stack.enter_context(closing(playing))):
                with uninterrupted():  # so that what is reported is what was saved
                    failures += _save(played, writers)
                    scorer.add(played)
                progress(*scorer.progress())
                if len(scorer.ended) == len(scorer.tallies):
                    break
        result = evaluation()
    except KeyboardInterrupt:
        raise Interrupted(evaluation()) from None
    except MatchError as error:
        error.evaluation = evaluation()
        raise
    if failures:
        raise Unsaved("\n".join(failures), result)
    return result


def _resume(
    journal: Journal, referee: Plays, scorer: Scorer, recorder: Recorder | None
) -> list[str]:
    """Count the journal's pairs, and return any notes on them."""
    try:
        for played in journal.read():
            scorer.add(scorer.counting(played))
            if recorder:
                recorder.recognise(played)
        return journal.replay(referee)
    except BaseException:
        scorer.tallies[:] = (Tally() for _ in scorer.tallies)  # unchecked, they are no result
        raise


def _save(played: Played, writers: list[Recorder | Journal]) -> Iterator[str]:
    """Yields the failures. One ends that output, but not the match."""
    for writer in list(writers):
        try:
            writer.add(played)
        except EuchreError as error:
            writers.remove(writer)
            say(f"warning: {error} The match goes on without it.")
            yield str(error)


def _referee(
    entered: Field,
    threads: int | None,
    workers: int | None,
    recorded: int,
    stack: ExitStack,
) -> Plays:
    if entered.move_timeout and "python" in entered.kinds:  # only a process can be stopped
        if workers == 0:
            raise EuchreError("--move-timeout needs a worker process. Leave out --workers 0.")
        workers = workers or 1
    if workers and entered.kinds & {"python", "program"}:
        from euchre_agents.arena.workers import Workers

        return stack.enter_context(closing(Workers(workers, entered, threads, recorded)))
    stack.enter_context(closing(entered)).load()
    return Referee(entered.matches, entered.rules, entered.seed, threads, recorded)
