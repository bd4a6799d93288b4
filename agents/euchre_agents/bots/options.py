"""The options after a bot's name, as in `search:worlds=50,plain=true`."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from euchre_agents.bots.base import BotError
from euchre_agents.support.typed_values import read_number, read_switch, read_whole
from euchre_env.errors import EuchreError, nearest_hint

Reader: TypeAlias = Callable[[str], Any]

_BY_TYPE: dict[str, Reader] = {
    "bool": read_switch,
    "int": read_whole,
    "float": read_number,
    "str": str,
}


def read_options(
    bot: str, text: str, readers: Mapping[str, Reader], other: Reader | None = None
) -> dict[str, Any]:
    """The options in `text`, each read by its reader. `other` reads those that have none."""
    chosen: dict[str, Any] = {}
    spellings = {key.lower(): key for key in readers}
    for option in text.split(",") if text.strip() else ():
        key, equals, value = (part.strip() for part in option.partition("="))
        key = key if key in readers else spellings.get(key.lower(), key)
        reader = readers.get(key, other)
        if not (readers or other):
            raise BotError(f"{bot} takes no options. Leave out ':{text}'.")
        if reader is None:
            raise BotError(f"{bot} has no option {key!r}. {nearest_hint(key, readers)}")
        if not equals or key in chosen:
            raise BotError(f"Give {key} one value, as in {bot}:{key}=VALUE.")
        try:
            chosen[key] = reader(value)
        except EuchreError as error:
            raise BotError(f"In {bot}:{text}, {key} {error}") from None
    return chosen


def factory_options(bot: str, text: str, factory: Callable[..., Any]) -> dict[str, Any]:
    """The keyword arguments for a user's factory, typed as its annotations or defaults are."""
    try:
        parameters = inspect.signature(factory).parameters.values()
    except (TypeError, ValueError):  # compiled code may not say what it takes
        return read_options(bot, text, {}, _guess)
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters)
    readers = {parameter.name: _reader(parameter) for parameter in named}
    chosen = read_options(bot, text, readers, _guess if takes_any else None)
    if missing := [p.name for p in named if p.default is p.empty and p.name not in chosen]:
        raise BotError(f"{bot} needs a value for {missing[0]}, as in {bot}:{missing[0]}=VALUE.")
    return chosen


def _reader(parameter: inspect.Parameter) -> Reader:
    annotation = getattr(parameter.annotation, "__name__", str(parameter.annotation))
    if reader := _BY_TYPE.get(annotation.removesuffix(" | None")):
        return reader
    # `margin=0` without an annotation does not rule out 0.5.
    kind = type(parameter.default).__name__
    return _number if kind == "int" else _BY_TYPE.get(kind, _guess)


def _number(text: str) -> float:
    number = read_number(text)
    return read_whole(text) if number.is_integer() and "." not in text else number


def _guess(text: str) -> Any:
    with suppress(EuchreError):
        return _number(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
