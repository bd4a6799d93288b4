"""The kinds of value that a config holds, read as people type them."""

import json
import pkgutil
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from euchre_agents.bots.names import BUILT_IN, RESERVED
from euchre_agents.support.typed_values import read_whole, read_word
from euchre_agents.support.user_code import split_options
from euchre_agents.support.yaml_file import Number, Whole
from euchre_env.errors import nearest_hint

SNAPSHOT = "snapshot"  # in a pool: one of the run's own past policies
UNIFORM = "uniform"  # as an anchor: every legal move is as likely

_MAX_THREADS = 256


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def __hash__(self) -> int:
        return hash(json.dumps(self.model_dump(mode="json"), sort_keys=True))


def key(default: Any, meaning: str, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


def modules_in(package: str) -> list[str]:
    """The names of the modules in one of our packages, without importing any of them."""
    folders = import_module(f"euchre_agents.{package}").__path__
    return [module.name for module in pkgutil.iter_modules(folders)]


def word_or_code(words: Callable[[], Sequence[str]], has_options: bool = False) -> AfterValidator:
    """Reads one of `words`, or else the name of a user's code."""

    def read(text: str) -> str:
        if (word := text.strip().lower()) in words():
            return word
        if not (parts := split_options(text)):
            either = "".join(f"'{each}', " for each in words())
            hint = nearest_hint(word, words()) if words() else ""
            raise ValueError(
                f"must be {either}file.py:name or package.module:name, not {text!r:.80}. {hint}"
            )
        if parts[1] and not has_options:
            raise ValueError(f"takes no options after its name. Leave out ':{parts[1]:.80}'.")
        return ":".join(filter(None, parts))

    return AfterValidator(read)


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _tidy_bot(name: object) -> object:
    """Built-in names are read in any letter case; a path keeps its own."""
    if read_word(name) in (SNAPSHOT, UNIFORM, *BUILT_IN, *RESERVED):
        return read_word(name)
    return name.strip() if isinstance(name, str) else name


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
Temperature = Annotated[Number, Field(ge=0, le=100)]
Threads = Annotated[int | Literal["auto"], BeforeValidator(_threads)]
