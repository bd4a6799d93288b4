"""From a file or text to a `Document`, by ruamel.yaml's safe loader.

It is held to our limits and to plain values with text keys. An error names the line and the remedy.
"""

import copy
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ruamel.yaml import YAML, AliasEvent, MappingNode, ScalarEvent, ScalarNode, SequenceNode
from ruamel.yaml.composer import Composer
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import Reader, ReaderError
from ruamel.yaml.resolver import VersionedResolver

from euchre_env.errors import EuchreError
from euchre_env.files import NotTextError, as_text

KeyPath: TypeAlias = tuple[str | int, ...]

MAX_DEPTH = 20
MAX_VALUES = 5000  # counted with every alias expanded

_MAX_DIGITS = 400  # a longer number stays text: converting it could take minutes
_PREFIX = "tag:yaml.org,2002:"  # what the `!!` of a tag stands for
_TYPED = ("!!int", "!!float", "!!bool", "!!null")
_TAGS = {
    ScalarNode: (*_TYPED, "!!str", "!!timestamp", "!!value", "!!merge"),  # these four stay text
    SequenceNode: ("!!seq", "!!python/tuple"),  # as PyYAML writes a tuple
    MappingNode: ("!!map",),
}
_SPACES = frozenset(["\t", "\xa0", "\u202f", "\u3000", *map(chr, range(0x2000, 0x200B))])

MAX_BYTES = 1_000_000

# Word processors and web pages leave these behind.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x0c\x1a"))


class YamlError(EuchreError):
    """A YAML file that cannot be read, or whose keys or values are wrong."""


@dataclass(frozen=True)
class Document:
    """Plain Python values: dicts with text keys, lists, text, numbers, booleans and None."""

    data: Any
    source: str
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    # What was set from elsewhere, such as the command line, and the name of that place.
    overrides: Mapping[KeyPath, str] = field(default_factory=dict)

    def line_of(self, path: KeyPath) -> int | None:
        """The line, from 1, of the key or item at `path`, or else of its nearest ancestor."""
        starts = (tuple(path[:end]) for end in range(len(path), 0, -1))
        return next((self.lines[start] for start in starts if start in self.lines), None)

    def place_of(self, path: KeyPath) -> str:
        """Where the value at `path` came from, to open a message with."""
        for overridden, source in reversed(list(self.overrides.items())):
            made_by_it = overridden[: len(path)] == path and path not in self.lines
            if path and (path[: len(overridden)] == overridden or made_by_it):
                return source
        line = self.line_of(path)
        return self.source if line is None else f"{self.source}, line {line}"


def repeated_key(key: str, first_line: int | None) -> str:
    also = f" (it is also on line {first_line})" if first_line else ""
    return f"the key {key[:60]!r} is repeated{also}. Delete the duplicate."


def read_yaml(path: str | os.PathLike[str]) -> Document:
    """The document in a file of at most 1 MB, in UTF-8, UTF-16 or Windows-1252."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)
        raise YamlError(f"Cannot read {os.fspath(path)}: {cause}. Check the path.") from None
    return parse_yaml(content, os.fspath(path))


def parse_yaml(content: str | bytes, source: str) -> Document:
    """The document in `content`. Messages call it `source`. An empty one holds None."""
    if len(content) > MAX_BYTES:
        raise YamlError(f"{source} is over the limit of 1 MB. Check that it is the right file.")
    try:
        text = as_text(content).translate(_INVISIBLE)
    except NotTextError as error:
        raise YamlError(f"{source}: {error}") from None
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if re.match(r"[^\S\t]*\t\s*+[^#]", line):
            raise YamlError(
                f"{source}, line {number}: this line is indented with a tab, which YAML forbids. "
                "Indent with spaces."
            )
    try:
        return load(text, source)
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
    if "undefined alias" in str(problem):
        remedy = "Write the value out, in quotes if it begins with '*'."
    if "escape" in str(problem):
        remedy = "Put a path with backslashes in single quotes."
    return YamlError(f"{source}, line {number}: not valid YAML ({problem!s:.120}). {remedy}")


def load(text: str, source: str) -> Document:
    """The one document in `text`. Faults of syntax are raised as ruamel's own errors."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Reader, yaml.Resolver = _Reader, _Resolver
    yaml.Composer, yaml.Constructor = _Composer, _Constructor
    composer, data = yaml.composer, None
    composer.source, composer.lines, composer.warn_double_anchors = source, {}, False
    for node in yaml.compose_all(text):
        if data is None:
            data = yaml.constructor.construct_document(node)
        elif _tag(node) != "!!null":
            raise composer.error(node, "a second document begins here. Remove the '---' above it.")
    return Document(data, source, composer.lines)


class _Composer(Composer):
    """Checks each node and notes its line as it is read, so that a refusal is immediate."""

    source: str
    lines: dict[KeyPath, int]
    path: KeyPath = ()
    values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, outer = self.parser.peek_event(), self.path
        if isinstance(parent, MappingNode) and index is None:
            return self._key(event)
        if parent is not None:
            step, at = (index, event) if isinstance(index, int) else (index.value, index)
            self.path += (step,)
            if self.path in self.lines:
                raise self.error(at, repeated_key(str(step), self.lines[self.path]))
            self.lines[self.path] = at.start_mark.line + 1
        self._count(event, len(self.path))
        node = super().compose_node(parent, index)
        if isinstance(event, AliasEvent):
            node = self._expanded(node, event, len(self.path))
        elif (tag := _tag(node)) not in _TAGS[type(node)]:
            raise self.error(event, f"YAML tags such as {tag:.60} are not read. Write the value.")
        self.path = outer
        return node

    def _key(self, event: Any) -> Any:
        if not isinstance(event, ScalarEvent) or event.tag is not None:
            raise self.error(event, "a key must be a plain word. Write 'key: value'.")
        name = self.parser.get_event().value.strip()
        tag = _PREFIX + ("merge" if name == "<<" else "str")
        return ScalarNode(tag, name, event.start_mark, event.end_mark, style="'")

    def _expanded(self, node: Any, alias: Any, depth: int) -> Any:
        """A copy of `node`, so that changing an alias's value leaves its anchor's alone."""
        if node.end_mark is None:
            raise self.error(alias, f"the alias *{alias.anchor:.60} is inside its own value.")
        node = copy.copy(node)
        self._count(alias, depth, 1 + len(node.value) // 200)  # long text counts more
        if isinstance(node, MappingNode):
            node.value = [(key, self._expanded(each, alias, depth + 1)) for key, each in node.value]
        elif isinstance(node, SequenceNode):
            node.value = [self._expanded(each, alias, depth + 1) for each in node.value]
        return node

    def _count(self, event: Any, depth: int, values: int = 1) -> None:
        self.values += values
        if depth > MAX_DEPTH:
            raise self.error(event, f"the nesting is too deep: the limit is {MAX_DEPTH} levels.")
        if self.values > MAX_VALUES:
            cause = "aliases expand to" if isinstance(event, AliasEvent) else "the file has"
            raise self.error(event, f"{cause} more than the limit of {MAX_VALUES:,} values.")

    def error(self, at: Any, message: str) -> YamlError:
        return YamlError(f"{self.source}, line {at.start_mark.line + 1}: {message}")


class _Constructor(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if isinstance(node, SequenceNode):
            return self.construct_sequence(node, deep)
        if isinstance(node, MappingNode):
            return self.construct_mapping(node, deep)
        text = node.value
        if _tag(node) == "!!float" and re.fullmatch(r"[+-]?\d{16,99}\.0*", text):
            return int(text.partition(".")[0])  # a float would drop digits
        if _tag(node) in _TYPED and len(text) <= _MAX_DIGITS:
            with suppress(ValueError, LookupError):  # as `!!int many`, which its key will refuse
                return super().construct_object(node, deep)
        in_curly_quotes = not node.style and text[:1] + text[-1:] in ("“”", "‘’")
        return text[1:-1] if in_curly_quotes else text


class _Reader(Reader):
    def peek(self, index: int = 0) -> str:
        """Tabs and the spaces of word processors separate as a space does. Values keep them."""
        character = super().peek(index)
        return " " if character in _SPACES else character


class _Resolver(VersionedResolver):
    processing_version = (1, 2)  # even under `%YAML 1.1`: `no` stays text, and `010` is ten

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        # ruamel knows neither `.5e3` nor `tRUE`, but it does know `0.5e3` and `true`.
        usual = value and re.sub(r"^([+-]?)\.(?=\d)", r"\g<1>0.", value.lower())
        return super().resolve(kind, usual, implicit)


def _tag(node: Any) -> str:
    return str(node.tag).replace(_PREFIX, "!!")
