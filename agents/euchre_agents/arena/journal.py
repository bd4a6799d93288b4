"""A file of finished pairs, from which a match goes on after any kill.

One JSON object a line: a header that says what is played, then a line for each pair.
"""

import codecs
import io
import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.arena.chunk import Played
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.kernels import ENDINGS_SHAPE
from euchre_agents.arena.pairs import Pairs
from euchre_agents.bots.names import read_name
from euchre_agents.support.locks import locked
from euchre_agents.support.outputs import OutputError
from euchre_env import __version__
from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically
from euchre_env.rules import Rules

FORMAT, FORMAT_VERSION = "euchre-journal", 1

_MAX_HEADER = 1 << 20  # bytes
_BLANK = b" \t\r\n" + codecs.BOM_UTF8
_LINES_AT_ONCE = 4096
_SECONDS_A_SYNC = 1.0
_PAIR_KEYS = ("match", "pair", "points", "hands", "truncated", "endings")
_DIFFERENCES = {
    "bots": "other bots",
    "pairings": "other matches between these bots",
    "hashes": "other versions of these bots",
    "house_rules": "other rules",
    "seed": "another seed",
    "search_version": "another release's search",
}


class JournalError(EuchreError):
    """A file that is not this match's journal, or is damaged. It is left as it was."""


class Journal:
    """Opens `path`, which is made if need be, for the matches of `entered`."""

    def __init__(self, path: str | os.PathLike[str], entered: Field, rules: Rules) -> None:
        self.path, self._header = Path(os.path.expanduser(path)), _header(entered, rules)
        self._synced = time.monotonic()
        if self.path.exists() and not self.path.is_file():
            raise JournalError(f"The journal {self.path} is not a file. Name a .jsonl file.")
        real = self.path.resolve()
        busy = JournalError(f"Another match is writing to {self.path}.")
        try:
            with ExitStack() as stack:
                stack.enter_context(locked(real.with_name(f".{real.name[:200]}.lock"), busy))
                self._file = io.FileIO(self.path, "a+")
                stack.callback(lambda: self._file.close())
                self.is_new = not self._check_header()
                if self.is_new:
                    self._append([self._header])
                self._held = stack.pop_all()
        except OSError as error:
            raise self._unwritable(error) from None

    def read(self) -> Iterator[Played]:
        """The pairs saved so far, each match's in order. Read them all before any `add`."""
        counts = [0] * len(self._header["pairings"])
        lines = self._lines()
        while some := list(islice(lines, _LINES_AT_ONCE)):
            by_match: dict[int, list[dict[str, Any]]] = {}
            for number, pair in some:
                if pair["match"] not in range(len(counts)) or pair["pair"] != counts[pair["match"]]:
                    raise self._damaged(number)
                counts[pair["match"]] += 1
                by_match.setdefault(pair["match"], []).append(pair)
            yield from (Played(match, _pairs(pairs)) for match, pairs in by_match.items())

    def add(self, played: Played) -> None:
        match, pairs, lines = played.match, played.pairs, []
        arrays = pairs.points.tolist(), pairs.hands.tolist(), pairs.truncated.tolist()
        for index, games in enumerate(zip(*arrays, strict=True)):
            counts = pairs.endings[index].ravel()
            kinds = counts.nonzero()[0]
            endings = kinds.repeat(counts[kinds]).tolist()  # a number for each hand
            values = [match, pairs.first + index, *games, endings]
            lines.append({**dict(zip(_PAIR_KEYS, values, strict=True)), "crc": _crc(values)})
        try:
            self._append(lines)
        except OSError as error:
            raise self._unwritable(error) from None

    def close(self) -> None:
        with suppress(OSError), self._held:
            os.fsync(self._file.fileno())

    def _check_header(self) -> bool:
        """Whether the file has a header already. Any but this match's is refused."""
        self._file.seek(0)
        opening = self._file.read(_MAX_HEADER)
        if len(opening) < _MAX_HEADER and _line(self._header).startswith(opening):
            if opening.endswith(b"\n"):
                return True
            self._file.truncate(0)  # killed before its header was whole
            return False
        encoding = json.detect_encoding(opening)
        found = _parsed(opening.decode(encoding, "replace").lstrip().partition("\n")[0])
        if found.get("format") != FORMAT:
            raise JournalError(f"{self.path} is not a journal. Name a journal or a new file.")
        if found.get("format_version") != FORMAT_VERSION:
            raise JournalError(f"{self.path} is a later release's journal. Upgrade euchre-env.")
        for key, other in _DIFFERENCES.items():
            if found.get(key) != self._header[key]:
                raise JournalError(
                    f"{self.path} is the journal of {other} ({json.dumps(found.get(key)):.300}). "
                    "Repeat the command that began it, or name a new file."
                )
        if not encoding.startswith("utf-8"):  # saved again by an editor; we append in UTF-8
            write_atomically(self.path, self.path.read_bytes().decode(encoding, "replace").encode())
            self._file.close()
            self._file = io.FileIO(self.path, "a+")
        return True

    def _lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        with self.path.open("rb") as file:
            filled = ((n, line) for n, line in enumerate(file, 1) if line.strip(_BLANK))
            _, line = next(filled)
            for number, line in filled:
                pair = _parsed(line)
                if pair and pair.get("crc") == _crc([pair.get(key) for key in _PAIR_KEYS]):
                    yield number, pair
                elif line.endswith(b"\n"):
                    raise self._damaged(number)
                else:  # the write that a kill cut short
                    self._file.truncate(file.tell() - len(line))
                    return
            if not line.endswith(b"\n"):
                self._file.write(b"\n")

    def _append(self, objects: list[dict[str, Any]]) -> None:
        data = b"".join(map(_line, objects))
        while data:
            data = data[self._file.write(data) :]
        if time.monotonic() - self._synced > _SECONDS_A_SYNC:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def _damaged(self, line: int) -> JournalError:
        return JournalError(
            f"{self.path} is damaged at line {line}. Delete that line and all after it, and those "
            "pairs will be played again."
        )

    def _unwritable(self, error: OSError) -> OutputError:
        return OutputError(f"Cannot write the journal {self.path}: {error.strerror}.")


def _header(entered: Field, rules: Rules) -> dict[str, Any]:
    bots = [entered.sources(team) for team in range(len(entered.teams))]
    names = [read_name(name) for team in bots for name in team]
    searches = any(name.search or name.target == "search" for name in names)
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "bots": bots,
        "pairings": [list(pairing) for pairing in entered.pairings],
        "hashes": entered.hashes,
        "house_rules": asdict(rules),
        "seed": entered.seed,
        "search_version": __version__ if searches else None,  # its play may change
    }


def _pairs(lines: list[dict[str, Any]]) -> Pairs:
    kinds = int(np.prod(ENDINGS_SHAPE))
    endings = [np.bincount(line["endings"], minlength=kinds) for line in lines]
    return Pairs(
        lines[0]["pair"],
        np.array([line["points"] for line in lines], np.int16),
        np.array([line["hands"] for line in lines], np.int32),
        np.array([line["truncated"] for line in lines], np.bool_),
        np.array(endings, np.int32).reshape(-1, *ENDINGS_SHAPE),
    )


def _line(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def _crc(values: list[Any]) -> int:
    return zlib.crc32(_line(values))


def _parsed(line: str | bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(line), dict):
            return value
    return {}
