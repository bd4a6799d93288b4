"""The shape of a record: checking it, and tidying versions 1.0 to 1.4 into plain 1.4."""

import re
import reprlib
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from euchre_env.engine.table import NUM_SEATS
from euchre_env.errors import RecordError, nearest_hint
from euchre_env.records.decoding import PACKED_ADVICE
from euchre_env.records.rulesets import unsupported
from euchre_env.records.words import tidy_call, tidy_card, tidy_keyword
from euchre_env.records.writing import BIDDING, FILE_TYPE, MAX_DEALS, MAX_NAME, TRICK_PLAY, VERSION

MAX_NOTES = 50  # on one move
_MAX_NESTING = 32  # a game needs 9 levels

_RENAMED = {
    "player_cards": "playerCards",
    "calls_annotations": "callAnnotations",
    "tricks_annotations": "playAnnotations",
    "card_exchanges": "cardExchanges",
    "matchId": "gameId",
}
_DROPPED = {"kitty", "initialLead"}
_DISPLAY = {"timings", "views", "viewSwitches", "videoUrl", "layouts", "screens"}


def _seat(seat: int) -> int:
    if seat >= NUM_SEATS:
        raise unsupported(f"seat {seat}, at a table of more than four,")
    return seat


def _four_at_most(items: list[Any]) -> list[Any]:
    if any(items[NUM_SEATS:]):
        raise unsupported("a table of more than four players")
    return items[:NUM_SEATS]


def _named(player: object) -> object:
    return {"name": player} if isinstance(player, str) else player


Name = Annotated[str, Field(max_length=MAX_NAME)]
Title = Annotated[str, Field(max_length=128)]
Description = Annotated[str, Field(max_length=1024)]
Count = Annotated[int, Field(ge=0)]
Score = Annotated[list[int], Field(min_length=2, max_length=2)]
Card = Annotated[str, AfterValidator(tidy_card)]
Cards = Annotated[list[Card], Field(max_length=10)]
Notes = dict[
    Annotated[str, StringConstraints(pattern="^[0-9]+$")],
    Annotated[list[Annotated[str, Field(max_length=1024)]], Field(max_length=MAX_NOTES)],
]


class Part(BaseModel):
    """An object in a record. An unknown key is refused with a hint, and a null is left out."""

    model_config = ConfigDict(extra="forbid", alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in value:
            if key not in keys:
                raise RecordError(f"unknown key {reprlib.repr(key)}. {nearest_hint(key, keys)}")
        return {key: item for key, item in value.items() if item is not None}


class _Account(Part):
    id: Name
    source: Name


class Player(Part):
    name: Name
    id: Name = ""
    player_ids: Annotated[list[_Account], Field(max_length=10)] = []


class _Ruleset(Part):
    model_config = ConfigDict(alias_generator=None)

    std: bool = True
    winning_score: Count = 10
    num_deals: Count = 0
    canadian: bool = False
    loner_lead: Annotated[
        Literal["LEFT_OF_DEALER", "LEFT_OF_LONER"], BeforeValidator(tidy_keyword)
    ] = "LEFT_OF_DEALER"
    loner_march_score: int = 4
    loner_euchred_score: int = 2
    min_rank: int = 9
    num_players: int = 4
    defend_alone: bool = False
    joker: bool = False
    allow_no_trump: bool = False
    farmers: bool = False
    go_under: bool = False
    partners_best: bool = False
    fast_break: bool = False
    four_trick_tokens: bool = False


class _Metadata(Part):
    game_id: Name = ""
    title: Title = ""
    description: Description = ""
    date: Name = ""
    players: Annotated[
        list[Annotated[Player, BeforeValidator(_named)]],
        Field(max_length=10),
        AfterValidator(_four_at_most),
    ]
    initial_score: Score
    final_score: Score = [0, 0]
    ruleset: _Ruleset = _Ruleset()


class _Phase(Part):
    phase_number: int
    type: Annotated[Literal["EUCHRE_BIDDING", "TRICK_PLAY"], BeforeValidator(tidy_keyword)]
    calls: Annotated[list[Annotated[str, AfterValidator(tidy_call)]], Field(max_length=16)] = []
    tricks: Annotated[list[Cards], Field(max_length=10)] = []
    is_alone: bool = False
    alone_defender: int = -1
    discard: Card = "Xx"
    card_exchanges: Annotated[list[Any], Field(max_length=4)] = []
    call_annotations: Notes = {}
    play_annotations: Notes = {}

    @model_validator(mode="after")
    def _fits_its_type(self) -> "_Phase":
        bidding = ["calls", "alone_defender", "discard", "card_exchanges", "call_annotations"]
        play = ["tricks", "play_annotations"]
        own, foreign = (bidding, play) if self.type == BIDDING else (play, bidding)
        if own[0] not in self.model_fields_set:
            raise RecordError(f"a {self.type} phase needs {own[0]!r}. Add it.")
        for name in foreign:
            if name in self.model_fields_set:
                raise RecordError(f"a {self.type} phase has no {to_camel(name)!r}. Remove it.")
        if self.alone_defender >= 0:
            raise unsupported("defending alone (aloneDefender)")
        if self.card_exchanges:
            raise unsupported("exchanging cards (cardExchanges)")
        return self


class _Line(Part):
    branch_index: Count
    phases: Annotated[list[_Phase], Field(min_length=1, max_length=2)]


class _Start(Part):
    dealer: Annotated[Count, AfterValidator(_seat)]
    up_card: Card
    player_cards: Annotated[list[Cards], Field(max_length=10), AfterValidator(_four_at_most)] = []


class _Deal(Part):
    deal_number: Count
    initial_state: _Start
    phases: Annotated[list[_Phase], Field(max_length=2)]
    alternative_lines: Annotated[list[_Line], Field(max_length=50)] = []

    @model_validator(mode="before")
    @classmethod
    def _not_packed(cls, value: object) -> object:
        if isinstance(value, str):
            raise RecordError(f"deals packed as base64 text are not read. {PACKED_ADVICE}")
        return value

    @model_validator(mode="after")
    def _one_phase_of_a_type(self) -> "_Deal":
        if len({phase.type for phase in self.phases}) < len(self.phases):
            raise RecordError(f"a deal has one {BIDDING} and one {TRICK_PLAY} phase at most.")
        return self


class _File(Part):
    file_type: str
    version: str
    metadata: _Metadata
    deals: Annotated[list[_Deal], Field(max_length=MAX_DEALS)]


def tidy_document(value: Any) -> dict[str, Any]:
    """A new, plain version 1.4 copy of a record, or an error that says where it is wrong."""
    if is_match(value):
        raise RecordError("it is a match of several games (.emn). Read it with read_emn.")
    if check_heading(value, "EGN", FILE_TYPE, VERSION) < 2:
        value = _upgraded({key: item for key, item in value.items() if key not in _DISPLAY}, 0)
    document = validated(_File, value | {"fileType": FILE_TYPE, "version": VERSION})
    metadata = document["metadata"]
    metadata["players"] = [who["name"] if len(who) == 1 else who for who in metadata["players"]]
    ruleset = metadata.get("ruleset", {})
    if "winning_score" in ruleset and "num_deals" in ruleset:  # the schema allows only one
        for key in ("num_deals", "winning_score"):
            if ruleset[key] == 0:
                del ruleset[key]
                break
    return document


def is_match(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    kind = value.get("fileType")
    return "games" in value or (isinstance(kind, str) and "match" in kind.lower())


def check_heading(value: Any, short_name: str, file_type: str, newest: str) -> int:
    """The minor version of a record, which must be of `file_type` and from 1.0 to `newest`."""
    if not isinstance(value, dict):
        raise RecordError("a record is one JSON object, with 'fileType' and 'metadata'.")
    kind, given = value.get("fileType"), value.get("version")
    if not isinstance(kind, str) or kind.lower().split() != file_type.lower().split():
        raise RecordError(f"it is not an {short_name} record: its fileType must be {file_type!r}.")
    text = str(given).strip() if isinstance(given, str | float) else ""
    if not (version := re.fullmatch(rf"1\.([0-{newest[-1]}])(\.\d+)?", text)):
        known = "Version 1.0 is" if newest == "1.0" else f"Versions 1.0 to {newest} are"
        raise RecordError(f"version {reprlib.repr(given)} is not read. {known}.")
    return int(version[1])


def validated(shape: type[Part], value: dict[str, Any]) -> dict[str, Any]:
    """A tidy copy of `value`, or an error that says where it departs from `shape`."""
    try:
        return shape.model_validate(value).model_dump(by_alias=True, exclude_unset=True)
    except ValidationError as error:
        raise RecordError(_fault(error)) from None


def _upgraded(value: Any, depth: int) -> Any:
    if depth > _MAX_NESTING:
        raise RecordError(f"its values nest more than {_MAX_NESTING} deep, the limit.")
    if isinstance(value, list):
        return [_upgraded(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {_RENAMED.get(key, key): item for key, item in value.items() if key not in _DROPPED}
    return {key: _upgraded(item, depth + 1) for key, item in kept.items()}


def _fault(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step!r:.40}" for step in first["loc"])
    place = "".join(steps).replace("'", "").lstrip(".") or "at the top"
    if first["type"] == "value_error":
        return f"{place}: {first['ctx']['error']}"
    if first["type"] == "missing":
        return f"{place} is missing. Add it."
    wanted = "Input should be an object" if first["type"] == "model_type" else first["msg"]
    wanted = wanted.replace(" after validation", "")
    return f"{place}: {wanted[0].lower()}{wanted[1:]}. It is {reprlib.repr(first['input'])}."
