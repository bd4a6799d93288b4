"""Making a pydantic model of a document, or one error that names the line, key and cause."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ValidationError
from pydantic_core import ErrorDetails

from euchre_agents.support.typed_values import (
    read_number,
    read_switch,
    read_whole,
    read_word,
    shown,
)
from euchre_agents.support.yaml_file.loader import Document, KeyPath, YamlError, repeated_key
from euchre_env.errors import nearest_hint

# Types for the fields of models, which read values as people type them.
Whole = Annotated[int, BeforeValidator(read_whole)]  # 2e6, 2_000_000, "2000000"
Number = Annotated[float, BeforeValidator(read_number)]  # 3e-4, "0.5"; never NaN or infinity
Switch = Annotated[bool, BeforeValidator(read_switch)]  # true, yes, On
Word = BeforeValidator(read_word)  # as in Annotated[Literal["cpu", "cuda"], Word]

Model = TypeVar("Model", bound=BaseModel)

_MAX_PROBLEMS = 5
_WANTED = {
    "greater_than": "more than {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
    "literal_error": "{expected}",
    "enum": "{expected}",
    "string_type": "text",
    **dict.fromkeys(("list_type", "tuple_type"), "a list such as [a, b]"),
    **dict.fromkeys(("model_type", "dict_type"), "a section of indented 'key: value' lines"),
}


class KeysOf:
    """Marks an `Annotated` type that is written as a mapping with the keys of `model`."""

    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model


def validate(model: type[Model], document: Document) -> Model:
    """`document` as a `model`. Keys may differ in letter case, or have hyphens for underscores."""
    data = {} if document.data is None else document.data
    if not isinstance(data, Mapping):
        raise YamlError(
            f"{document.source} must hold 'key: value' lines, with a space after each colon, "
            f"not {shown(data)}."
        )
    keys = _Keys(document)
    data = keys.tidied(data, [model], (), ())
    problems = keys.problems
    try:
        result = model.model_validate(data)
    except ValidationError as error:
        # A union reports once for each member; the deepest report is from the member meant.
        found = {_key_path(details, data): details for details in reversed(error.errors())}
        for path, details in reversed(found.items()):
            if not any(other[: len(path)] == path != other for other in found):
                place = document.place_of(keys.as_typed.get(path, path))
                problems.append(f"{place}: {_cause(_dotted(path), details)}")
    if problems:
        more = len(problems) - _MAX_PROBLEMS
        raise YamlError("\n".join(problems[:_MAX_PROBLEMS] + [f"And {more} more."] * (more > 0)))
    return result


def tidy_key(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())


class _Keys:
    """Matches the keys of a document with the fields of the models that will read it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.problems: list[str] = []
        self.as_typed: dict[KeyPath, KeyPath] = {}

    def tidied(self, data: Any, kinds: list[Any], path: KeyPath, typed: KeyPath) -> Any:
        """`data` with each key spelt as its field is. Other keys are dropped, as problems."""
        self.as_typed[path] = typed
        if isinstance(data, list):
            return [
                self.tidied(item, kinds, (*path, index), (*typed, index))
                for index, item in enumerate(data)
            ]
        fields = _fields(kinds)
        if data is None and kinds[0] in _models(kinds):
            return {}  # a section whose keys are all commented out
        if not fields or not isinstance(data, Mapping):
            return data
        tidy: dict[str, Any] = {}
        for key, value in data.items():
            name = key if key in fields else tidy_key(str(key))
            place = self.document.place_of((*typed, key))
            if name in tidy:
                first = self.document.line_of(self.as_typed[(*path, name)])
                self.problems.append(f"{place}: {repeated_key(key, first)}")
            elif name in fields:
                tidy[name] = self.tidied(value, fields[name], (*path, name), (*typed, key))
            else:
                unknown = _dotted((*path, str(key)))
                self.problems.append(f"{place}: unknown key {unknown!r}. {_hint(name, fields)}")
        return tidy


def _fields(kinds: Iterable[Any]) -> dict[str, list[Any]]:
    """The keys of the models among the types `kinds`, each with its own types."""
    return {
        field.alias or name: [field.annotation, *field.metadata]
        for model in _models(kinds)
        for name, field in model.model_fields.items()
    }


def _models(kinds: Iterable[Any]) -> Iterator[type[BaseModel]]:
    for kind in kinds:
        if isinstance(kind, KeysOf):
            yield kind.model
        elif get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, BaseModel):
            yield kind
        elif get_origin(kind) not in (dict, Mapping):
            yield from _models(get_args(kind))


def _hint(key: str, fields: dict[str, list[Any]]) -> str:
    for section, kinds in fields.items():
        if key in _fields(kinds):
            return f"It belongs under '{section}:', as {section}.{key}."
        if key.startswith(f"{section}.") and _fields(kinds):
            return f"Write '{section}:' and indent its keys on the lines below."
    return nearest_hint(key, fields)


def _dotted(path: KeyPath) -> str:
    """`path` as in `pool.opponents[0]`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in path)
    return "".join(steps).removeprefix(".")


def _key_path(details: ErrorDetails, data: Any) -> KeyPath:
    """The error's place among the keys, without the names that pydantic gives union members."""
    path: list[str | int] = []
    for step in details["loc"]:
        in_list = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, Mapping) and step in data):
            path.append(step)
            data = data[step]
    return (*path, details["loc"][-1]) if details["type"] == "missing" else tuple(path)


def _cause(key: str, details: ErrorDetails) -> str:
    kind, context, value = details["type"], details.get("ctx", {}), details["input"]
    if kind == "missing":
        return f"{key} is missing. Add it."
    if kind in _WANTED:
        message = f"must be {_WANTED[kind].format(**context)}, not {shown(value)}."
    else:
        message = str(context.get("error", f"{details['msg']}, not {shown(value)}."))
    separator = " " if message.startswith(("must ", "is ")) else ": "
    return f"{key}{separator}{message}" if key else message
