"""Bots' games as arrays, for behaviour cloning and offline RL."""

import json
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from euchre_agents.arena.evaluation import versions
from euchre_agents.arena.pacing import pairs_a_chunk
from euchre_agents.arena.trained_rules import choose_rules, named_rules
from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import split_team
from euchre_agents.bots.user import Player, as_bot
from euchre_agents.experiments.decisions import DECISION, in_relative_suits, play_games
from euchre_agents.loading import load_bot
from euchre_agents.rules_file import written_rules
from euchre_agents.support.outputs import Name, OutputError, Outputs, say
from euchre_agents.support.signals import uninterrupted
from euchre_env.deals import checked_seed
from euchre_env.engine.observation import observe_views
from euchre_env.engine.suits import SUIT_CHOICES
from euchre_env.errors import EuchreError
from euchre_env.files import replacing
from euchre_env.options import checked_choice, checked_count
from euchre_env.rules import Rules, RulesLike

FORMAT_VERSION = 1
MAX_DECISIONS = 10_000_000  # which take 13 GB once loaded

_DECISIONS_A_HAND, _HANDS_A_POINT = 23, 1.25  # of the target score; as the built-in bots play
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Dataset:
    """What a file holds. It has fewer games than were asked for after Ctrl-C or at the limit."""

    path: Path
    games: int
    decisions: int


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. The games finished by then were written as `dataset`."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self.dataset = dataset


def dataset(
    *bots: Name | Player,
    games: int,
    out: Name,
    rules: RulesLike | os.PathLike[str] = None,
    seed: int = 0,
    suits: str = "absolute",
    trust_code: bool = False,
    progress: Callable[[int, int], None] = lambda played, total: None,
) -> Dataset:
    """Write a row for each decision of `games` games to `out`, a file for `numpy.load`.

    The first bot takes seats 0 and 2. The second, or else the same one, takes seats 1 and 3.
    `suits` is as in the environments.
    """
    seed, named, games = checked_seed(seed), named_rules(rules), checked_count("games", games)
    suits = checked_choice("suits", suits, SUIT_CHOICES)
    path = Outputs().file("--out", out, ".npz")
    if path is None or len(bots) not in (1, 2):
        raise EuchreError("A dataset takes one or two bots, and a file: champion club --out x.npz.")
    names, seated = _seat(bots, seed, trust_code)
    house_rules, notes = choose_rules(dict(zip(names, seated, strict=True)), named)
    _check_size(games, house_rules)
    for note in notes:
        say(note)
    about = {"bots": names, "rules": written_rules(house_rules), "seed": seed, "suits": suits}

    so_far, interrupted, saved = Dataset(path, 0, 0), False, False
    try:
        # Rows wait on disk until their number is known, so that memory stays flat.
        with tempfile.TemporaryFile(dir=None if path.is_char_device() else path.parent) as spool:
            try:
                progress(0, games)
                for rows in _batches(seated, house_rules, seed, games):
                    spool.write(
                        (in_relative_suits(rows) if suits == "relative" else rows).tobytes()
                    )
                    so_far = Dataset(path, int(rows["games"][-1]) + 1, so_far.decisions + len(rows))
                    progress(so_far.games, games)
            except KeyboardInterrupt:
                interrupted = True
            with uninterrupted():
                if so_far.games:
                    _write(so_far, spool, about)
                    saved = True
        if interrupted:
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        raise Interrupted(so_far) if saved else KeyboardInterrupt from None
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return so_far


def _batches(seated: list[Bot], rules: Rules, seed: int, games: int) -> Iterator[NDArray[Any]]:
    """The decisions of whole games, for as long as they fit within the limit."""
    size, room = 2 * min(pairs_a_chunk(bot, rules) for bot in seated), MAX_DECISIONS
    for start in range(0, games, size):
        rows = play_games(seated, rules, seed, range(start, min(start + size, games)))
        if len(rows) > room:
            if len(fitting := rows[rows["games"] < rows["games"][room]]):
                yield fitting
            return
        room -= len(rows)
        yield rows


def _check_size(games: int, rules: Rules) -> None:
    a_game = _DECISIONS_A_HAND * (rules.hands or _HANDS_A_POINT * rules.target_score)
    if games > (most := int(MAX_DECISIONS / a_game)):
        raise EuchreError(
            f"A dataset holds at most {MAX_DECISIONS:,} decisions, which is {most:,} games under "
            f"these rules, not {games:,}. Write several, each with its own --seed."
        )


def _seat(
    teams: Sequence[Name | Player], seed: int, trust_code: bool
) -> tuple[list[str], list[Bot]]:
    """The name of each seat's bot, and the bot."""

    def load(member: Name | Player) -> tuple[str, Bot]:
        if isinstance(member, str | os.PathLike):
            return os.fspath(member), load_bot(member, seed, trust_code)
        return type(member).__name__, as_bot(member)

    sides = [[*map(load, split_team(t) if isinstance(t, str) else [t])] for t in teams]
    seats = [sides[0][0], sides[-1][0], sides[0][-1], sides[-1][-1]]
    return [name for name, _ in seats], [bot for _, bot in seats]


def _write(played: Dataset, spool: IO[bytes], about: dict[str, Any]) -> None:
    """As `numpy.savez_compressed` would, but a piece at a time, and compressing faster."""

    def pieces(name: str) -> Iterator[NDArray[Any]]:
        spool.seek(0)
        for start in range(0, count, _ROWS_AT_ONCE):
            length = min(_ROWS_AT_ONCE, count - start) * DECISION.itemsize
            decisions = np.frombuffer(spool.read(length), DECISION)
            if name in observed:
                yield observe_views(decisions["views"].copy())[observed.index(name)]
            else:
                yield decisions[name]

    count, observed = played.decisions, ["observations", "action_masks"]
    about = about | {"games": played.games, "versions": versions()}
    facts = {"format_version": FORMAT_VERSION, "about": json.dumps(about)}
    with (
        replacing(played.path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in [*observed, *(name for name in DECISION.names or () if name != "views")]:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                for number, piece in enumerate(pieces(name)):
                    if number == 0:
                        header = {"descr": piece.dtype.str, "fortran_order": False}
                        npy.write_array_header_1_0(
                            entry, header | {"shape": (count, *piece.shape[1:])}
                        )
                    entry.write(piece.tobytes())
        for name, fact in facts.items():
            with archive.open(f"{name}.npy", "w") as entry:
                npy.write_array(entry, np.array(fact))
