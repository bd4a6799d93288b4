"""The kinds of value that a config holds, read as people type them."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from euchre_agents.bots.names import BUILT_IN, RESERVED
from euchre_agents.ppo.advantages import method_names
from euchre_agents.support.typed_values import read_whole, read_word
from euchre_agents.support.user_code import REFERENCE
from euchre_agents.support.yaml_file import Number, Whole, Word
from euchre_env.errors import nearest_hint

SNAPSHOT = "snapshot"  # in a pool: one of the run's own past policies

_REWARDS = ("win", "points")
_MAX_THREADS = 256


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _tidy_bot(name: object) -> object:
    """Built-in names are read in any letter case; a path keeps its own."""
    if read_word(name) in (SNAPSHOT, *BUILT_IN, *RESERVED):
        return read_word(name)
    return name.strip() if isinstance(name, str) else name


def _reference(text: str) -> str:
    if not (match := REFERENCE.fullmatch(text.strip())):
        raise ValueError(f"must be file.py:name or package.module:name, not {text!r:.80}.")
    return f"{match[1]}:{match[2]}"


def _reward(text: str) -> str:
    if (word := text.strip().lower()) in _REWARDS:
        return word
    if not REFERENCE.fullmatch(text.strip()):
        raise ValueError(f"must be 'win', 'points' or file.py:function, not {text!r:.80}.")
    return _reference(text)


def _method(name: str) -> str:
    if name not in method_names():
        raise ValueError(f"is not a method: {name!r:.80}. {nearest_hint(name, method_names())}")
    return name


def _threads(value: object) -> object:
    if read_word(value) == "auto":
        return "auto"
    if not 1 <= (count := read_whole(value)) <= _MAX_THREADS:
        raise ValueError(f"must be auto or from 1 to {_MAX_THREADS}, not {count}.")
    return count


Item = TypeVar("Item")
OneOrMore = Annotated[
    tuple[Item, ...], Field(min_length=1, max_length=64), BeforeValidator(_as_list)
]
BotName = Annotated[str, BeforeValidator(_tidy_bot)]
Width = Annotated[Whole, Field(ge=1, le=8192)]
Share = Annotated[Number, Field(ge=0, le=1)]
Reference = Annotated[str, AfterValidator(_reference)]
RewardName = Annotated[str, AfterValidator(_reward)]
MethodName = Annotated[str, Word, AfterValidator(_method)]
Threads = Annotated[int | Literal["auto"], BeforeValidator(_threads)]
