"""Reading a record and replaying its deals."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import RecordError
from euchre_env.records.decoding import MAX_BYTES, PACKED_ADVICE, decode
from euchre_env.records.replay import Deal, replay_deal
from euchre_env.records.rulesets import rules_of
from euchre_env.records.shape import tidy_document
from euchre_env.records.writing import SEAT_NAMES
from euchre_env.rules import Rules

Read = TypeVar("Read")


@dataclass(frozen=True)
class Record:
    """A game as read. Only the main line of each deal is replayed."""

    document: dict[str, Any]  # as plain version 1.4, with its comments and alternative lines
    players: tuple[str, ...]
    rules: Rules
    deals: tuple[Deal, ...]
    score: tuple[int, int]  # the initial score plus the points of the deals that are "ok"


def read_egn(path: str | os.PathLike[str]) -> Record:
    """Read an EGN file of version 1.0 to 1.4. A `RecordError` names the file and the place."""
    return read_file(path, from_egn)


def from_egn(record: dict[str, Any] | str | bytes) -> Record:
    """Read a record given as a dictionary, as JSON text, or as a file's bytes."""
    return replayed(tidy_document(decode(record) if isinstance(record, str | bytes) else record))


def read_file(path: str | os.PathLike[str], read: Callable[[bytes], Read]) -> Read:
    """What `read` makes of a file's bytes. Its errors get the file's name."""
    path = Path(path)
    try:
        if path.suffix.lower() == ".egnb":
            raise RecordError(f"packed .egnb files are not read. {PACKED_ADVICE}")
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise RecordError(f"cannot read it: {cause}. Give the path of a record.") from None
        return read(content)
    except RecordError as error:
        raise RecordError(f"{path}: {error}") from None


def replayed(document: dict[str, Any], names: Sequence[str] = ()) -> Record:
    """Replay a tidy document. `names` take the place of its own players."""
    metadata = document["metadata"]
    rules = rules_of(metadata.get("ruleset", {}), metadata.get("description", ""))
    given = [who if isinstance(who, str) else who["name"] for who in names or metadata["players"]]
    given += [""] * (NUM_SEATS - len(given))
    players = tuple(name.strip() or SEAT_NAMES[seat] for seat, name in enumerate(given))
    score, deals = tuple(metadata["initialScore"]), []
    for entry in document["deals"]:
        deals.append(deal := replay_deal(entry, rules, score, players))
        if deal.points:
            score = score[0] + deal.points[0], score[1] + deal.points[1]
    return Record(document, players, rules, tuple(deals), score)
