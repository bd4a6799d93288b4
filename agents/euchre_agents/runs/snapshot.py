"""The code, bots and weights that a run names, each read once and then known by its content.

The snapshot is what runs, what is stored in the run's `inputs/`, and what sweeps compare.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from euchre_agents.bots.names import PACKAGED_POLICIES, BotName, read_name
from euchre_agents.settings.config import BOT_KEYS, CODE_KEYS, Config
from euchre_agents.support.tensor_file import read_bytes
from euchre_agents.support.user_code import Code, require_trust, split_options
from euchre_agents.support.weights_files import LATEST_POLICY, weights_file
from euchre_env.errors import EuchreError
from euchre_env.files import as_text, write_atomically

FORMAT_VERSION = 1
INDEX = "index.json"

# For each input: its `name`, its `meaning`, and the `sha256` of each of its files.
Index: TypeAlias = list[dict[str, Any]]


@dataclass(frozen=True)
class Input:
    meaning: BotName  # what the name stood for; `champion` is given its number
    files: Mapping[str, bytes]

    @classmethod
    def read(cls, name: str, is_code: bool = False) -> Input:
        code = split_options(name) if is_code else None
        meaning = BotName("python", *code) if code else read_name(name)
        if meaning.kind == "python":
            return cls(meaning, Code.read(meaning.target).files)
        if meaning.kind == "saved" and not meaning.target.lower().endswith(".py"):
            file = weights_file(meaning.target, meaning.which)
            return cls(meaning, {LATEST_POLICY: read_bytes(file, "policy")})
        if meaning.kind == "built-in" and meaning.target == "champion":
            meaning = replace(meaning, target=PACKAGED_POLICIES[-1])
        return cls(meaning, {})

    @cached_property
    def digests(self) -> dict[str, str]:
        return {path: hashlib.sha256(each).hexdigest() for path, each in self.files.items()}

    def entry(self, name: str) -> dict[str, Any]:
        return {"name": name, "meaning": asdict(self.meaning), "sha256": self.digests}


@dataclass
class Snapshot:
    inputs: dict[str, Input] = field(default_factory=dict)
    trust_code: bool = False
    names_are_stored: bool = False  # they come from a run's own config, and not from the user
    unnamed: list[str] = field(default_factory=list)  # stored code that the user's files lack

    def of(self, config: Config, keeping_others: bool = False) -> Snapshot:
        """A snapshot of what `config` names. What this one has yet to read, it reads now."""
        names = dict.fromkeys(config.bot_names, False) | dict.fromkeys(config.code_names, True)
        inputs = {name: self._read(name, is_code) for name, is_code in names.items()}
        inputs |= self.inputs if keeping_others else {}
        return replace(self, inputs=inputs, names_are_stored=config.is_stored)

    def get(self, name: str) -> Input:
        """An input to use. Code is refused unless the user named that very code, or trusts it."""
        found = self._read(name, is_code=False)
        if found.meaning.kind in ("python", "program"):
            if self.names_are_stored:
                require_trust(f"This run's config names {name}, so using it", self.trust_code)
            if name in self.unnamed:
                require_trust(f"{name} has changed or moved. The run's copy", self.trust_code)
        return found

    def code(self, name: str) -> Code:
        found = self.get(name)
        if found.meaning.kind != "python":  # only an index that was tampered with says so
            raise EuchreError(f"The run's record of {name} is not of Python code.")
        return Code(found.meaning.target, found.files)

    def read_data(self, path: str) -> bytes:
        """A data file, which may be large. So it is not copied, but it must not change."""
        try:
            content = Path(path).expanduser().read_bytes()
        except OSError as error:
            raise EuchreError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        found = Input(BotName("data", hashlib.sha256(content).hexdigest()), {})
        if self.inputs.setdefault(path, found) != found:
            raise EuchreError(f"{path} has changed since the run began. Restore it, or begin anew.")
        return content

    def read_again(self, entry: Mapping[str, Any]) -> Input | None:
        """What the name of an index's `entry` stands for now, if it can be read."""
        with suppress(EuchreError):
            if entry["meaning"]["kind"] == "data" and entry["name"] not in self.inputs:
                self.read_data(entry["name"])
            return self._read(entry["name"], entry["meaning"]["kind"] == "python")
        return None

    def is_unchanged(self, entry: Mapping[str, Any]) -> bool:
        now = self.read_again(entry)
        return now is not None and identity(now.entry("")) == identity(entry)

    def index(self) -> Index:
        return [each.entry(name) for name, each in self.inputs.items()]

    def paths(self) -> dict[str, bytes]:
        """Every file, by its path within `inputs/`."""
        numbered = enumerate(self.inputs.values())
        return {f"{n}/{path}": data for n, each in numbered for path, data in each.files.items()}

    def store(self, folder: Path) -> None:
        """Write the copies. The index comes last, so that one that exists is whole."""
        index = json.dumps({"format": FORMAT_VERSION, "inputs": self.index()}, indent=2)
        for path, content in (self.paths() | {INDEX: f"{index}\n".encode()}).items():
            if folder.resolve() not in (folder / path).resolve().parents:
                raise EuchreError(f"A stored file's name, {path!r:.80}, leads out of its folder.")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / path, content)

    def _read(self, name: str, is_code: bool) -> Input:
        if name not in self.inputs:
            self.inputs[name] = Input.read(name, is_code)
        return self.inputs[name]


def stored_index(folder: Path) -> Index | None:
    """The index in a run's `inputs/`, or None if it is missing or damaged."""
    try:
        index = json.loads(as_text((folder / INDEX).read_bytes()))
        is_newer, entries = index["format"] > FORMAT_VERSION, list(index["inputs"])
        identities(entries)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    if is_newer:
        raise EuchreError(f"{folder.parent} was written by a newer release. Upgrade the package.")
    return entries


def stored_input(folder: Path, number: int, entry: Mapping[str, Any]) -> Input | None:
    """The copy in a run's `inputs/` of the `number`th entry of its index, if that is whole."""
    with suppress(OSError, TypeError):
        files = {path: (folder / str(number) / path).read_bytes() for path in entry["sha256"]}
        if (found := Input(BotName(**entry["meaning"]), files)).entry(entry["name"]) == entry:
            return found
    return None


def identity(entry: Mapping[str, Any]) -> str:
    """What an input is, in words that do not depend on how its path was spelt."""
    meaning, digests = entry["meaning"], sorted(entry["sha256"].values())
    target = meaning["target"]
    if digests:
        target = target.rpartition(":")[2] if meaning["kind"] == "python" else ""
    return json.dumps([meaning["kind"], target, meaning["options"], meaning["search"], digests])


def identities(index: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    return {entry["name"]: identity(entry) for entry in index}


def by_content(config: Config, known: Mapping[str, str]) -> dict[str, Any]:
    """`config.flat()`, with each name of an input replaced by its identity where it is `known`."""

    def replaced(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: replaced(each) for key, each in value.items()}
        if isinstance(value, list):
            return [replaced(each) for each in value]
        return known.get(value, value) if isinstance(value, str) else value

    keys = (*CODE_KEYS, *BOT_KEYS, "algorithm.arguments")
    return {key: replaced(value) if key in keys else value for key, value in config.flat().items()}
