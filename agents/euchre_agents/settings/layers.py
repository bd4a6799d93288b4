"""A config as layers: files that extend each other, and then the command line's settings."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from euchre_agents.support.yaml_file import Document, YamlError
from euchre_agents.support.yaml_file.validation import tidy_key

_WHOLE_VALUES = ("rules", "arguments")  # mappings that a later file replaces, and does not merge


@dataclass
class Layer:
    is_packaged: bool = False
    keys: set[str] = field(default_factory=set)  # dotted; a section's name if it was set whole

    def sets(self, key: str) -> bool:
        return key in self.keys or key.partition(".")[0] in self.keys


class Layers:
    """The merged values, and which layer each key came from. Keys may be spelt in any way."""

    def __init__(self, first: Document, is_packaged: bool) -> None:
        self.document = replace(first, data=copy.deepcopy(first.data))
        self.layers = [Layer(is_packaged, {_dotted(keys) for keys, _ in _changes(first.data, {})})]

    def add_file(self, document: Document, is_packaged: bool) -> None:
        self.layers.append(Layer(is_packaged))
        for keys, value in list(_changes(document.data, self.document.data)):
            self.put(keys, value, document.place_of(keys))

    def put(self, keys: Sequence[str], value: Any, place: str, is_written: bool = True) -> None:
        """Set a value, as part of the newest layer if it `is_written`."""
        section, path = self.document.data, list[str]()
        for key in keys[:-1]:
            path.append(spelling(section, key))
            inner = section.get(path[-1])
            if isinstance(inner, str) and tidy_key(key) in ("rules", "algorithm"):
                inner = {"preset" if tidy_key(key) == "rules" else "name": inner}
            elif not isinstance(inner, dict | None):
                raise YamlError(f"{place}: {key} has no keys of its own. Set it whole.")
            section[path[-1]] = inner = inner or {}
            section = inner
        path.append(spelling(section, keys[-1]))
        section[path[-1]] = value
        overrides = {**self.document.overrides, tuple(path): place}
        self.document = replace(self.document, overrides=overrides)
        if is_written:
            self.layers[-1].keys.add(_dotted(keys))

    def has(self, key: str) -> bool:
        section, name, _ = holder(self.document.data, key)
        return name in section

    def get(self, key: str) -> Any:
        section, name, _ = holder(self.document.data, key)
        return section.get(name)

    def drop(self, key: str) -> Any:
        section, name, _ = holder(self.document.data, key)
        return section.pop(name, None)

    def place_of(self, key: str) -> str:
        return self.document.place_of(holder(self.document.data, key)[2])

    def level(self, key: str) -> int:
        """The number of the last layer that set `key`, or -1."""
        return max((n for n, layer in enumerate(self.layers) if layer.sets(key)), default=-1)

    def is_users(self, key: str) -> bool:
        """Whether the value of `key` is one that the user wrote."""
        level = self.level(key)
        return self.has(key) and level >= 0 and not self.layers[level].is_packaged


def spelling(section: dict[str, Any], key: str) -> str:
    """`key` as `section` spells it."""
    return next((typed for typed in section if tidy_key(typed) == tidy_key(key)), key)


def holder(data: Any, dotted: str) -> tuple[dict[str, Any], str, tuple[str, ...]]:
    """The section of `data` that would hold a key, the key's name there, and its whole path."""
    path: list[str] = []
    for key in dotted.split("."):
        section = data if isinstance(data, dict) else {}
        path.append(spelling(section, key))
        data = section.get(path[-1])
    return section, path[-1], tuple(path)


def _dotted(keys: Sequence[str]) -> str:
    """The config's key that a value at `keys` is, or is part of."""
    return ".".join(map(tidy_key, keys[: 1 if tidy_key(keys[0]) == "rules" else 2]))


def _changes(data: dict[str, Any], base: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value of `data` with its keys. Sections merge key by key."""
    for key, value in data.items():
        inherited = base.get(spelling(base, key))
        if isinstance(value, dict) and tidy_key(key) not in _WHOLE_VALUES:
            yield from (((key, inner), each) for inner, each in value.items())
        elif value is not None or not isinstance(inherited, dict):  # None: all commented out
            yield (key,), value
