"""From bytes to a `Document`. ruamel.yaml parses; values are built here, within fixed limits."""

import os
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from euchre_agents.support.yaml_file.document import Document, KeyPath, YamlError
from euchre_env.files import NotTextError, as_text

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 5000  # counted with every alias expanded

# Word processors and web pages leave these behind, and none of them can be seen.
_ODD_SPACES = str.maketrans("\xa0\u2007\u2009\u202f\u3000", " " * 5, "\ufeff\u200b\x1a")
_WHOLE = re.compile(r"[+-]?\d[\d_]{0,99}", re.ASCII)
_FRACTION = re.compile(r"[+-]?(\d[\d_]{0,99}\.\d*|\.\d+|\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
# Tags that only name a plain type. PyYAML needs `!!float 2e6`, and writes `!!python/tuple`.
_TAGS = {
    events.ScalarEvent: ("!!float", "!!int", "!!str", "!!bool", "!!null"),
    events.SequenceStartEvent: ("!!seq", "!!python/tuple"),
    events.MappingStartEvent: ("!!map",),
}


def read_yaml(path: str | os.PathLike[str]) -> Document:
    """The document in a file of at most 1 MB, in UTF-8, UTF-16 or Windows-1252."""
    source = os.fspath(path)
    try:
        with open(path, "rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise YamlError(f"Cannot read {source}: {cause}. Check the path.") from None
    _check_size(len(raw), source)
    try:
        return parse_yaml(as_text(raw), source)
    except NotTextError as error:
        raise YamlError(f"{source}: {error}") from None


def parse_yaml(text: str, source: str) -> Document:
    """The document in `text`. Messages call it `source`. An empty one holds None."""
    _check_size(len(text), source)
    lines = re.split(r"\r*\n|\r", text.translate(_ODD_SPACES))
    for number, line in enumerate(lines, 1):
        if re.match(r" *\t\s*+[^#]", line):
            raise YamlError(
                f"{source}, line {number}: this line is indented with a tab, which YAML forbids. "
                "Indent with spaces."
            )
    text = "\n".join(line.replace("\t", " ").rstrip() for line in lines)
    try:
        return _Builder(YAML(typ="safe", pure=True).parse(text), source).document()
    except ReaderError as error:
        number = text.count("\n", 0, error.position) + 1
        raise YamlError(
            f"{source}, line {number}: control character {error.character:#x} has no place in "
            "YAML. Delete it, and save the file as plain text."
        ) from None
    except YAMLError as error:
        raise _syntax_error(error, lines, source) from None
    except YamlError:
        raise
    except (AssertionError, ValueError, OverflowError) as error:  # odd directives and escapes
        raise YamlError(f"{source} is not valid YAML: {error}. Write 'key: value' lines.") from None


def _check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise YamlError(
            f"{source} is too large: the limit is 1 MB. Check that it is the right file."
        )


def _syntax_error(error: YAMLError, lines: list[str], source: str) -> YamlError:
    context, problem = getattr(error, "context", None), getattr(error, "problem", None) or error
    mark = getattr(error, "problem_mark", None)
    if context and re.search("simple key|quoted|flow", context):
        mark = getattr(error, "context_mark", None) or mark  # where the unclosed thing began
    number = min(mark.line + 1, len(lines)) if mark else 1
    remedy = "Check the indentation, the brackets and the quotes."
    # A line without its ": " runs on into the next, and the parser stumbles only there.
    for earlier in range(number):
        if re.fullmatch(r"\s*[\w.-]+\s*(=|:[^\s/\\])[^:]*", lines[earlier].partition(" #")[0]):
            number, remedy = earlier + 1, "Write 'key: value', with a space after the colon."
            break
    if lines[number - 1].startswith("```"):
        remedy = "Delete the ``` lines, which belong to Markdown."
    if "escape" in str(problem):
        remedy = "Put a path with backslashes in single quotes."
    return YamlError(f"{source}, line {number}: not valid YAML ({problem}). {remedy}")


class _Builder:
    """Builds values from the parser's events as they come, so that a refusal is immediate."""

    def __init__(self, stream: Iterator[Any], source: str) -> None:
        self.stream, self.source = stream, source
        self.lines: dict[KeyPath, int] = {}
        self.anchors: dict[str, Any] = {}
        self.values = 0

    def document(self) -> Document:
        data = None
        for event in self.stream:
            if isinstance(event, events.DocumentStartEvent):
                if data is not None:
                    if self._value(next(self.stream), ()) is None:
                        continue
                    raise self._error(event, "a second document begins here. Remove the '---'.")
                data = self._value(next(self.stream), ())
        return Document(data, self.source, self.lines)

    def _value(self, event: Any, path: KeyPath) -> Any:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(
                    event,
                    f"the alias *{event.anchor:.60} names no finished value above it. "
                    "Write the value out, in quotes if it begins with '*'.",
                )
            return self._expanded(self.anchors[event.anchor], event, len(path))
        self._count(event, len(path))
        tag = event.tag and str(event.tag).replace("tag:yaml.org,2002:", "!!")
        if tag and tag not in _TAGS[type(event)]:
            raise self._error(
                event, f"YAML tags such as {tag:.60} are not read here. Write the plain value."
            )
        value: Any
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(path)
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.stream), events.SequenceEndEvent):
                self.lines[(*path, len(value))] = item.start_mark.line + 1
                value.append(self._value(item, (*path, len(value))))
        elif tag == "!!str" or (event.style and not tag):
            value = event.value
        else:
            value = _plain_value(event.value.strip())
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := next(self.stream), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent) or event.tag is not None:
                raise self._error(event, "a key must be a plain word. Write 'key: value'.")
            key = event.value.strip()
            if key in mapping:
                raise self._error(event, repeated_key(key, self.lines[(*path, key)]))
            self.lines[(*path, key)] = event.start_mark.line + 1
            mapping[key] = self._value(next(self.stream), (*path, key))
        if isinstance(mapping.get("<<"), dict):
            merged: dict[str, Any] = mapping.pop("<<")
            return merged | mapping
        return mapping

    def _expanded(self, value: Any, alias: Any, depth: int) -> Any:
        self._count(alias, depth)
        if isinstance(value, dict):
            return {key: self._expanded(item, alias, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self._expanded(item, alias, depth + 1) for item in value]
        self.values += len(value) // 200 if isinstance(value, str) else 0  # long text counts more
        return value

    def _count(self, event: Any, depth: int) -> None:
        self.values += 1
        if depth > MAX_DEPTH:
            raise self._error(
                event, f"the nesting is too deep: the limit is {MAX_DEPTH} levels. Flatten it."
            )
        if self.values > MAX_VALUES:
            cause = "aliases expand to" if isinstance(event, events.AliasEvent) else "the file has"
            raise self._error(
                event, f"{cause} more than the limit of {MAX_VALUES:,} values. Write fewer."
            )

    def _error(self, event: Any, message: str) -> YamlError:
        return YamlError(f"{self.source}, line {event.start_mark.line + 1}: {message}")


def repeated_key(key: str, first_line: int | None) -> str:
    also = f" (it is also on line {first_line})" if first_line else ""
    return f"the key {key[:60]!r} is repeated{also}. Delete the duplicate."


def _plain_value(text: str) -> Any:
    """An unquoted scalar, by YAML 1.2: `yes` stays text, and `010` is ten."""
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _WHOLE.fullmatch(text):
        return int(text.replace("_", ""))
    if len(text) < 100 and _FRACTION.fullmatch(text):
        number = float(text.replace("_", ""))
        # Past 2**53 a float drops digits. Left as text, a whole number is read exactly.
        return number if abs(number) < 2**53 else text
    return text[1:-1] if text[0] + text[-1] in ("“”", "‘’") else text
