"""`euchre evaluate` as a function: it enters the bots, plays their matches and saves them."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial

import numpy as np
from numpy.lib.recfunctions import drop_fields

from euchre_agents.arena.entrants import Entrant, Field
from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.intervals import is_settled
from euchre_agents.arena.journal import Journal
from euchre_agents.arena.match import check_sizes
from euchre_agents.arena.pairs import PAIR_SCORES, Pairs, Played, Tally, pair_scores
from euchre_agents.arena.recording import Recorder
from euchre_agents.arena.referee import Referee, play_matches
from euchre_agents.arena.tables import short_report
from euchre_agents.bots.trained_rules import named_rules
from euchre_agents.loading import check_timeout
from euchre_agents.support.outputs import OutputError, say
from euchre_agents.support.signals import uninterrupted
from euchre_env.errors import EuchreError
from euchre_env.options import checked_seed
from euchre_env.rules import RulesLike


def evaluate(
    *bots: Entrant | Mapping[str, Entrant],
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
    Whatever ends the matches early, Ctrl-C too, has the games finished as its `evaluation`.
    """
    check_sizes(games, threads=threads, workers=workers)
    check_timeout(move_timeout)
    if record_games is not None and (record is None or record_games < 1):
        raise EuchreError("--record-games takes a number, 1 or more, and needs --record FOLDER.")
    entered = Field(checked_seed(seed), named_rules(rules), trust_code, move_timeout)
    together = len(bots) == 1 and isinstance(bots[0], list | Mapping)
    entered.enter(bots[0] if together else bots, saved, against, crossplay)  # type: ignore[arg-type]
    recorded = 0 if record is None else min(record_games or games, games)
    new_scorer = partial(Scorer, entered, int(games), until_settled, keep_games)
    scorer, failures, progress = new_scorer(), list[str](), progress or (lambda played, total: None)
    try:
        with ExitStack() as stack:
            referee = _referee(entered, threads, workers, recorded, stack)
            recorder = None if record is None else Recorder(record, entered, recorded)
            writers: list[Recorder | Journal] = [recorder] if recorder else []
            earlier = new_scorer()  # of the journal's pairs, which count once they are checked
            if journal is not None:
                # After the records, as a pair in the journal is never played again.
                writers.append(opened := stack.enter_context(closing(Journal(journal, entered))))
                for played in opened.read():
                    earlier.add(played)
                    if recorder:
                        recorder.recognise(played)
                entered.notes += opened.replay(referee)
            if recorder:
                recorder.begin()
            scorer, starts = earlier, [tally.pairs for tally in earlier.tallies]
            playing = play_matches(referee, starts, games // 2, scorer.ended)
            progress(*scorer.progress())
            for played in stack.enter_context(closing(playing)):
                with uninterrupted():  # so that what is reported is what was saved
                    failures += _save(scorer.add(played), writers)
                progress(*scorer.progress())
                if len(scorer.ended) == len(scorer.tallies):
                    break
        if failures:
            raise OutputError("\n".join(failures))
        return scorer.evaluation()
    except (KeyboardInterrupt, EuchreError) as error:
        vars(error)["evaluation"] = scorer.evaluation()
        raise


class Scorer:
    """A match ends after `games` games or, with `until_settled`, at the pair that settles it."""

    def __init__(self, entered: Field, games: int, until_settled: bool, keep_games: bool) -> None:
        self.entered, self.pairs, self.until_settled = entered, games // 2, until_settled
        self.tallies = [Tally() for _ in entered.pairings]
        self.kept: list[list[Pairs]] | None = [[] for _ in self.tallies] if keep_games else None
        self.ended: set[int] = set()

    def add(self, played: Played) -> Played:
        """Count as much of `played` as comes before its match's end, and return that part."""
        match, tally = played.match, self.tallies[played.match]
        pairs = played.pairs[: 0 if match in self.ended else self.pairs - tally.pairs]
        if self.until_settled:
            scores = np.eye(PAIR_SCORES, dtype=np.int64)[pair_scores(pairs)]
            if (settled := is_settled(tally.pair_scores + scores.cumsum(axis=0))).any():
                pairs = pairs[: settled.argmax() + 1]
                self.ended.add(match)
        tally.add(played := Played(match, pairs, played.timing, played.records[: 2 * len(pairs)]))
        if tally.pairs == self.pairs:
            self.ended.add(match)
        if self.kept and len(pairs):
            self.kept[match].append(drop_fields(pairs, "endings"))  # most of their size
        return played

    def progress(self) -> tuple[int, int]:
        """The games played, and the most that there can be in all."""
        played = [tally.pairs for tally in self.tallies]
        most = (count if match in self.ended else self.pairs for match, count in enumerate(played))
        return 2 * sum(played), 2 * sum(most)

    def evaluation(self) -> Evaluation:
        """Of the pairs so far."""
        kept = [np.concatenate(each) for each in self.kept if each] if self.kept else None
        interrupted = len(self.ended) < len(self.tallies)
        result = Evaluation(
            self.entered, self.tallies, 2 * self.pairs, self.until_settled, interrupted, kept
        )
        result.report = short_report(result)
        return result


def _save(played: Played, writers: list[Recorder | Journal]) -> Iterator[str]:
    """Write `played`, and yield the errors. A writer that fails is dropped; the match goes on."""
    for writer in list(writers):
        try:
            writer.add(played)
        except EuchreError as error:
            writers.remove(writer)
            say(f"warning: {error} The match goes on without it.")
            yield str(error)


def _referee(
    entered: Field, threads: int | None, workers: int | None, recorded: int, stack: ExitStack
) -> Referee:
    kinds = {member.kind for member in entered.members.values()}
    if entered.move_timeout and "python" in kinds:  # only a process can be stopped
        if workers == 0:
            raise EuchreError("--move-timeout needs a worker process. Leave out --workers 0.")
        workers = workers or 1
    if workers and kinds & {"python", "program"}:
        from euchre_agents.arena.workers import Workers

        return stack.enter_context(closing(Workers(workers, entered, threads, recorded)))
    stack.enter_context(closing(entered)).load()
    return Referee(entered, threads, recorded)
