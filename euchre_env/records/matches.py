"""Match files (Euchre Match Notation): whole games, among people who may change partners."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import RecordError, nearest_hint
from euchre_env.records.decoding import decode
from euchre_env.records.reading import Record, read_file, replayed
from euchre_env.records.shape import (
    Count,
    Description,
    Name,
    Part,
    Player,
    Title,
    check_heading,
    is_match,
    tidy_document,
    validated,
)
from euchre_env.records.words import tidy_keyword
from euchre_env.records.writing import FILE_TYPE, MAX_NAME, VERSION

MATCH_TYPE, MATCH_VERSION = "Euchre Match Notation", "1.0"
MAX_GAMES = MAX_PEOPLE = 500


class Person(NamedTuple):
    id: str
    name: str  # with the id after it, if two people share a name


@dataclass(frozen=True)
class MatchRecord:
    """A match as read. Its games are in the order of the file."""

    document: dict[str, Any]  # as plain version 1.0, with each game as plain EGN 1.4
    people: tuple[Person, ...]
    games: tuple[Record, ...]
    seating: tuple[tuple[int, ...], ...]  # by game and seat, an index into `people`


def read_emn(path: str | os.PathLike[str]) -> MatchRecord:
    """Read a match file. A `RecordError` names the file and the place."""
    return read_file(path, from_emn)


def read_record(path: str | os.PathLike[str]) -> Record | MatchRecord:
    """Read a game or a match, whichever the file holds."""

    def either(content: bytes) -> Record | MatchRecord:
        value = decode(content)
        return _match(value) if is_match(value) else replayed(tidy_document(value))

    return read_file(path, either)


def from_emn(record: dict[str, Any] | str | bytes) -> MatchRecord:
    """Read a match given as a dictionary, as JSON text, or as a file's bytes."""
    return _match(decode(record) if isinstance(record, str | bytes) else record)


_Keyword = Annotated[Name, BeforeValidator(tidy_keyword)]


class _Person(Player):
    id: Name


class _Format(Part):
    type: _Keyword
    target: Count = 1


class _Result(Part):
    status: _Keyword = ""
    winner: list[str] | None = None
    scores: dict[str, int | Annotated[float, Field(allow_inf_nan=False)]] | None = None


class _Metadata(Part):
    match_id: Name = ""
    title: Title = ""
    description: Description = ""
    date: Name = ""
    players: Annotated[list[_Person], Field(min_length=1, max_length=MAX_PEOPLE)]
    match_format: _Format | None = None
    result: _Result | None = None


class _Game(Part):
    game_index: Count
    players: Annotated[list[Name], Field(min_length=NUM_SEATS, max_length=NUM_SEATS)]
    game_data: dict[str, Any]


class _File(Part):
    file_type: str
    version: str
    metadata: _Metadata
    games: Annotated[list[_Game], Field(max_length=MAX_GAMES)]


def _match(value: Any) -> MatchRecord:
    check_heading(value, "EMN", MATCH_TYPE, MATCH_VERSION)
    document = validated(_File, value | {"fileType": MATCH_TYPE, "version": MATCH_VERSION})
    people = _people(document["metadata"]["players"])
    games, seating = [], []
    for index, entry in enumerate(document["games"]):
        seating.append(_seats(entry["players"], people, f"games[{index}].players"))
        entry["players"] = [people[person].id for person in seating[-1]]
        names = [people[person].name for person in seating[-1]]
        try:
            entry["gameData"] = tidy_document(_standing_alone(entry["gameData"], names))
            games.append(replayed(entry["gameData"], names))
        except RecordError as error:
            raise RecordError(f"games[{index}].gameData: {error}") from None
    return MatchRecord(document, people, tuple(games), tuple(seating))


def _people(players: list[dict[str, Any]]) -> tuple[Person, ...]:
    namesakes = Counter(player["name"].strip() for player in players)
    people: dict[str, Person] = {}
    for id_, name in ((player["id"], player["name"].strip()) for player in players):
        if id_ in people:
            raise RecordError(f"metadata.players: the id {id_!r} is there twice. Change one.")
        shown = f"{name} ({id_})" if name and namesakes[name] > 1 else name or id_
        people[id_] = Person(id_, shown)
    return tuple(people.values())


def _seats(ids: list[str], people: tuple[Person, ...], place: str) -> tuple[int, ...]:
    seats = tuple(_index(id_, people, place) for id_ in ids)
    if len(set(seats)) < len(seats):
        raise RecordError(f"{place}: one person has two seats. Give four different ids.")
    return seats


def _index(id_: str, people: tuple[Person, ...], place: str) -> int:
    """The person with this id, or else the only one whose id differs just in case or spaces."""
    for spelt in (str, lambda text: text.strip().casefold()):
        found = [index for index, person in enumerate(people) if spelt(person.id) == spelt(id_)]
        if len(found) == 1:
            return found[0]
    hint = nearest_hint(id_, [person.id for person in people])
    raise RecordError(f"{place}: nobody in metadata.players has the id {id_!r}. {hint}")


def _standing_alone(game: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """`game` with what a match lets it leave out."""
    game = {"fileType": FILE_TYPE, "version": VERSION} | game
    if isinstance(metadata := game.get("metadata"), dict) and not metadata.get("players"):
        game["metadata"] = metadata | {"players": [name[:MAX_NAME] for name in names]}
    return game
