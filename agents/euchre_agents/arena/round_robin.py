"""The job of `evaluate.py`, as a function."""

import os
from collections.abc import Callable, Mapping
from contextlib import closing
from itertools import combinations

from euchre_agents.arena.entrants import Entrant, Field
from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.arena.match import check_sizes, play_chunks
from euchre_agents.arena.tally import Tally
from euchre_env.deals import checked_seed
from euchre_env.errors import EuchreError
from euchre_env.rules import PRESETS, Rules, RulesLike


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `evaluation` covers each match's first pairs, as far as they were finished."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__()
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
    trust_code: bool = False,
) -> Evaluation:
    """Play a duplicate match of `games` games between every two of `bots`, on the same deals.

    A bot is a name that `load_bot` knows or an object with `act(view)`. `"A,B"` or a tuple of
    two is a team. The bots may come as one list, or as one mapping from the names to show.
    `rules` may be a YAML file. `saved` enters that many policies of each run folder. `record` is
    a folder for the first `record_games` games of each match, or all, as EGN. `progress` is
    called with the games played and the games in all.
    """
    check_sizes(games, threads)
    if record_games is not None and (record is None or record_games < 1):
        raise EuchreError("--record-games takes a number, 1 or more, and needs --record FOLDER.")
    rules, entered, games = _rules(rules), Field(checked_seed(seed), trust_code), int(games)
    together = len(bots) == 1 and isinstance(bots[0], list | Mapping)
    entered.enter(bots[0] if together else bots, saved)  # type: ignore[arg-type]
    pairings = list(combinations(range(len(entered.teams)), 2))
    matches = [(entered.teams[a], entered.teams[b]) for a, b in pairings]
    tallies = {pairing: Tally() for pairing in pairings}
    recorder, recorded, played = None, 0, 0
    if record is not None:
        from euchre_agents.arena.recording import Recorder

        recorded = min(record_games or games, games)
        recorder = Recorder(record, len(matches), recorded)
    progress = progress or (lambda played, total: None)
    try:
        chunks = play_chunks(matches, games, rules, entered.seed, threads, recorded=recorded)
        with closing(chunks):
            progress(0, games * len(matches))
            for number, chunk in chunks:
                if recorder:
                    recorder.write(number, chunk)
                tallies[pairings[number]] += chunk.tally
                played += 2 * len(chunk.pairs)
                progress(played, games * len(matches))
    except KeyboardInterrupt:
        raise Interrupted(Evaluation.of(entered, tallies, rules, games)) from None
    return Evaluation.of(entered, tallies, rules, games)


def _rules(rules: RulesLike | os.PathLike[str]) -> Rules:
    if isinstance(rules, os.PathLike) or (isinstance(rules, str) and rules not in PRESETS):
        from euchre_agents.rules_file import load_rules  # a preset need not wait for pydantic

        return load_rules(rules)
    return Rules.of(rules)
