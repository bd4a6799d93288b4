"""Bots' games as arrays, for behaviour cloning and offline RL."""

import math
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from euchre_agents.arena.dataset_file import (
    DECISION,
    Decisions,
    convert_suits,
    deal_games,
    write_dataset,
)
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.evaluation import versions
from euchre_agents.arena.pacing import common_size, pairs_a_chunk
from euchre_agents.arena.playing import GamesInPlay
from euchre_agents.bots.base import Bot
from euchre_agents.bots.sampling import SamplingBot
from euchre_agents.bots.trained_rules import named_rules
from euchre_agents.bots.user import Player
from euchre_agents.rules_file import written_rules
from euchre_agents.support.outputs import Name, Outputs, say, writing
from euchre_agents.support.signals import uninterrupted
from euchre_env.engine.suits import SUIT_CHOICES
from euchre_env.engine.table import Ints, Tables
from euchre_env.errors import EuchreError
from euchre_env.options import checked_choice, checked_count, checked_seed
from euchre_env.rules import RulesLike

MAX_DECISIONS = 10_000_000  # which take 13 GB once loaded

_DECISIONS_A_HAND, _HANDS_A_POINT = 23, 1.25  # of the target score; as the built-in bots play
_DECISIONS_AT_ONCE, _ROWS_AT_ONCE = 200_000, 8192  # to play, and to write


@dataclass(frozen=True)
class Dataset:
    """What a file holds. It has fewer games than were asked for after Ctrl-C or at the limit."""

    path: Path
    games: int
    decisions: int


def dataset(
    *bots: Name | Player,
    games: int,
    out: Name,
    rules: RulesLike | os.PathLike[str] = None,
    seed: int = 0,
    suits: str = "absolute",
    trust_code: bool = False,
    progress: Callable[[int, int], None] = lambda played, total: None,
    states: bool = False,
) -> Dataset:
    """Write a row for each decision of `games` games to `out`, a file for `numpy.load`.

    The first bot takes seats 0 and 2. The second, or else the same one, takes seats 1 and 3.
    `suits` is as in the environments. With `states`, the rows also have the hidden cards.
    Whatever ends the games early, Ctrl-C too, has those that were written as its `dataset`.
    """
    seed, games = checked_seed(seed), checked_count("games", games)
    suits, path = checked_choice("suits", suits, SUIT_CHOICES), Outputs().file("--out", out, ".npz")
    if path is None or len(bots) not in (1, 2):
        raise EuchreError("A dataset takes one or two bots, and a file: champion club --out x.npz.")
    entered = Field(seed, named_rules(rules), trust_code)
    entered.enter([bots[0], bots[-1]])
    entered.load()
    for note in entered.notes:
        say(note)
    names, rules = [member.source for member in entered.seating(0)], entered.rules
    about = {"bots": names, "rules": written_rules(rules), "seed": seed, "suits": suits}
    so_far, saved = Dataset(path, 0, 0), None

    def spooled() -> Iterator[Decisions]:
        spool.seek(0)
        for start in range(0, so_far.decisions, _ROWS_AT_ONCE):
            count = min(_ROWS_AT_ONCE, so_far.decisions - start)
            yield np.frombuffer(spool.read(count * DECISION.itemsize), DECISION)

    # Rows wait on disk until their number is known, so that memory stays flat.
    folder = None if path.is_char_device() else path.resolve().parent
    try:
        with closing(entered), writing(path), tempfile.TemporaryFile(dir=folder) as spool:
            try:
                progress(0, games)
                for rows in _batches(entered, games):
                    convert_suits(rows, "absolute", suits)
                    spool.write(rows.view(np.uint8).data)
                    so_far = Dataset(path, int(rows["games"][-1]) + 1, so_far.decisions + len(rows))
                    progress(so_far.games, games)
            finally:  # however the games ended, a bot's fault included
                with uninterrupted():
                    if so_far.games:
                        about |= {"games": so_far.games, "states": bool(states)}
                        about["versions"] = versions()
                        write_dataset(path, spooled, so_far.decisions, about)
                        saved = so_far
    except (KeyboardInterrupt, EuchreError) as error:
        vars(error)["dataset"] = saved
        raise
    return so_far


def _batches(entered: Field, games: int) -> Iterator[Decisions]:
    """The decisions of whole games, for as long as they fit within the limit."""
    rules, bots = entered.rules, [member.bot for member in entered.members.values()]
    a_game = _DECISIONS_A_HAND * (rules.hands or _HANDS_A_POINT * rules.target_score)
    if games > (most := int(MAX_DECISIONS / a_game)):
        raise EuchreError(
            f"A dataset holds at most {MAX_DECISIONS:,} decisions, which is {most:,} games under "
            f"these rules, not {games:,}. Write several, each with its own --seed."
        )
    pairs = common_size([(bot, pairs_a_chunk(bot, rules)) for bot in bots])
    size, room = min(2 * pairs, math.ceil(_DECISIONS_AT_ONCE / a_game)), MAX_DECISIONS
    for start in range(0, games, size):
        rows = _play_games(entered, range(start, min(start + size, games)))
        if len(rows) > room:
            if len(fitting := rows[rows["games"] < rows["games"][room]]):
                yield fitting
            return
        room -= len(rows)
        yield rows


def _play_games(entered: Field, games: range) -> Decisions:
    """A row for every move of the games numbered `games`, game by game, in order."""
    tables, numbers, turns = deal_games(entered.rules, entered.seed, games), np.array(games), []

    def keep(bot: Bot, rows: Ints, views: Tables, actions: Ints) -> None:
        turns.append(turn := np.zeros(len(rows), DECISION))
        turn["tables"], turn["games"], turn["actions"] = tables.take(rows), numbers[rows], actions
        turn["hands"], turn["seats"] = views["hands_played"], views["viewer"]
        if isinstance(bot, SamplingBot) and getattr(bot, "temperature", None) != 0:
            turn["probabilities"] = bot.probabilities_unchecked(views)
        else:
            turn["probabilities"][np.arange(len(rows)), actions] = 1

    playing = GamesInPlay(tables, entered.seating(0), numbers, on_moves=keep)
    playing.play(np.arange(len(games)), threading.Event(), entered.seed, games.start)
    rows = np.concatenate(turns)
    rows = rows[np.argsort(rows["games"], kind="stable")]

    # Team 0's lead as each hand of each game begins, and after the game's last hand.
    game, hand, scores = rows["games"] - games.start, rows["hands"], rows["tables"]["score"]
    leads = (tables["score"][:, :1] - tables["score"][:, 1:]).repeat(hand.max() + 2, axis=1)
    leads[game, hand] = scores[:, 0] - scores[:, 1]
    side = np.where(rows["seats"] % 2, -1, 1)
    rows["points"] = side * (leads[game, hand + 1] - leads[game, hand])
    rows["won"] = (side * leads[game, -1] > 0) & ~tables["truncated"][game]
    return rows
