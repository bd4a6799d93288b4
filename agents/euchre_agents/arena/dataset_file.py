"""A dataset's file: the decisions of some games, as arrays for `numpy.load`."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from euchre_agents.arena.playing import new_games
from euchre_env.engine.batch import copied, mover_views, next_hands, try_actions
from euchre_env.engine.cards import NONE, NUM_ACTIONS
from euchre_env.engine.chance import mix
from euchre_env.engine.observation import observe_states, observe_views
from euchre_env.engine.suits import RENAMED_ACTIONS, relative_tables, renamed_actions
from euchre_env.engine.table import TABLE, Tables
from euchre_env.errors import EuchreError
from euchre_env.files import replacing
from euchre_env.rules import Rules

FORMAT_VERSION = 2  # in 1, a policy that played its likeliest move still gave all its probabilities

_STORED: list[Any] = [
    ("probabilities", np.float32, (NUM_ACTIONS,)),
    ("actions", np.int64),
    ("games", np.int32),
    ("hands", np.int32),
    ("seats", np.int8),
    ("points", np.int8),
    ("won", np.bool_),
]
# The table before the move is a tenth of the size of the observation that is made from it.
DECISION = np.dtype([("tables", TABLE), *_STORED], align=True)
Decisions: TypeAlias = NDArray[Any]

_DATASET_STREAM = 0xDA7A  # keeps these deals apart from the arena's, which will test the learner


def deal_games(rules: Rules, seed: int, games: range) -> Tables:
    return new_games(rules, [mix(mix(seed, _DATASET_STREAM), game) for game in games])


def convert_suits(rows: Decisions, stored: str, wanted: str) -> None:
    """Rename `rows` in place. Their tables are in absolute suits, and their moves in `stored`."""
    tables = copied(rows["tables"])
    if stored != wanted:  # a renaming is its own inverse
        main_suits = renamed_actions(tables, np.zeros(len(rows), np.int64)) // 6
        rows["actions"] = RENAMED_ACTIONS[main_suits, rows["actions"]]
        for suit, names in enumerate(RENAMED_ACTIONS):
            chosen = main_suits == suit
            rows["probabilities"][chosen] = rows["probabilities"][chosen][:, names]
    if wanted == "relative":
        rows["tables"] = relative_tables(tables)


def write_dataset(
    path: Path, pieces: Callable[[], Iterator[Decisions]], count: int, about: dict[str, Any]
) -> None:
    """As `numpy.savez_compressed` would, but a piece at a time, and compressing faster."""

    def column(name: str, rows: Decisions) -> NDArray[Any]:
        if name in (DECISION.names or ()):
            return rows[name]
        tables = copied(rows["tables"])
        if name == "states":
            return observe_states(tables, rows["seats"].astype(np.int64))
        return observe_views(mover_views(tables, np.arange(len(rows))))[name == "action_masks"]

    names = ["observations", "action_masks", *["states"] * about["states"]]
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in [*names, *(field[0] for field in _STORED)]:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                for number, piece in enumerate(column(name, rows) for rows in pieces()):
                    if number == 0:
                        header = {"descr": piece.dtype.str, "shape": (count, *piece.shape[1:])}
                        npy.write_array_header_1_0(entry, header | {"fortran_order": False})
                    entry.write(piece.tobytes())
        for name, fact in {"format_version": FORMAT_VERSION, "about": json.dumps(about)}.items():
            with archive.open(f"{name}.npy", "w") as entry:
                npy.write_array(entry, np.array(fact))


def read_dataset(path: str | os.PathLike[str], suits: str = "absolute") -> tuple[Decisions, Rules]:
    """A `DECISION` for each row of a dataset of any version, in these `suits`, and its rules.

    The games are played again from their seed, so the rows have whole tables. From those come the
    views, observations and states that any network takes, whatever the file holds.
    """
    try:
        with np.load(os.path.expanduser(path)) as file:
            if file["format_version"] > FORMAT_VERSION:
                raise EuchreError(f"{path} is a later release's dataset. Upgrade euchre-env.")
            about, rows = json.loads(str(file["about"])), np.zeros(len(file["games"]), DECISION)
            for name, *_ in _STORED:
                rows[name] = file[name]
        _replay(rows, rules := Rules.of(about["rules"]), about["seed"], about["suits"])
    except EuchreError:
        raise
    except OSError as error:
        raise EuchreError(f"Cannot read the dataset {path}: {error.strerror or error}.") from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise EuchreError(
            f"{path} is damaged, or is not a dataset as `euchre dataset` writes them."
        ) from None
    convert_suits(rows, about["suits"], suits)
    return rows, rules


def _replay(rows: Decisions, rules: Rules, seed: int, suits: str) -> None:
    """Fill in each row's table. Raises ValueError if the rows are not the moves of these games."""
    _, firsts, lengths = np.unique(rows["games"], return_index=True, return_counts=True)
    tables = deal_games(rules, seed, range(len(firsts)))
    for move in range(lengths.max()):
        games = np.flatnonzero(lengths > move)
        before, actions = tables[games], rows["actions"][firsts[games] + move]
        rows["tables"][firsts[games] + move] = before
        actions = renamed_actions(before, actions) if suits == "relative" else actions
        if try_actions(tables, games, actions) != NONE:
            raise ValueError
        next_hands(tables)
