"""A YAML file's values, and where each was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from euchre_env.errors import EuchreError

KeyPath: TypeAlias = tuple[str | int, ...]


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
