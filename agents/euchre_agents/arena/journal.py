"""A file of finished pairs, from which a match goes on after any kill.

One JSON object a line: a header that says what is played, then a line for each pair.
"""

import io
import json
import os
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.arena.chunk import Job, Played
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.kernels import ENDINGS_SHAPE
from euchre_agents.arena.pairs import Pairs
from euchre_agents.arena.referee import Plays
from euchre_agents.support.locks import locked
from euchre_agents.support.outputs import writing
from euchre_env.errors import EuchreError
from euchre_env.files import NotTextError, as_text, write_atomically

FORMAT, FORMAT_VERSION = "euchre-journal", 1

_MAX_HEADER = 1 << 20  # bytes
_LINES_AT_ONCE = 4096
_SECONDS_A_SYNC = 1.0
# Each match's first pairs are played again: the fewest at any cost, and more while time allows.
_FEWEST_REPLAYED, _MOST_REPLAYED, _SECONDS_TO_REPLAY = 4, 512, 3.0
_PAIR_KEYS = ("match", "pair", "points", "hands", "truncated", "endings")
_DIFFERENCES = {
    "bots": "other bots",
    "pairings": "other matches between these bots",
    "house_rules": "other rules",
    "seed": "another seed",
}


class JournalError(EuchreError):
    """A file that is not this match's journal, or is damaged. It is left as it was."""


class Journal:
    """Opens `path`, which is made if need be, for the matches of `entered`."""

    def __init__(self, path: str | os.PathLike[str], entered: Field) -> None:
        self.path, self._synced = Path(os.path.expanduser(path)), time.monotonic()
        self._header = self._found = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "bots": [[member.source for member in lineup] for lineup in entered.lineups],
            "pairings": [list(pairing) for pairing in entered.pairings],
            "hashes": entered.hashes,
            "house_rules": entered.rules.to_dict(),
            "seed": entered.seed,
        }
        self._checksums: list[list[int]] = [[] for _ in entered.pairings]  # of the first pairs
        if self.path.exists() and not self.path.is_file():
            raise JournalError(f"The journal {self.path} is not a file. Name a .jsonl file.")
        real, busy = self.path.resolve(), JournalError(f"Another match is writing to {self.path}.")
        with writing(self.path), ExitStack() as stack:
            stack.enter_context(locked(real.with_name(f".{real.name[:60]}.lock"), busy))
            self._check_header()
            self._file = stack.enter_context(io.FileIO(self.path, "a"))
            self._held = stack.pop_all()

    def read(self) -> Iterator[Played]:
        """The pairs saved so far, each match's in order. Read them all before any `add`."""
        counts, lines = [0] * len(self._checksums), self._lines()
        while some := list(islice(lines, _LINES_AT_ONCE)):
            by_match: dict[int, list[dict[str, Any]]] = {}
            for number, pair in some:
                match = pair["match"]
                if match not in range(len(counts)) or pair["pair"] != counts[match]:
                    raise self._damaged(number)
                counts[match] += 1
                by_match.setdefault(match, []).append(pair)
                self._checksums[match] += [pair["crc"]] * (counts[match] <= _MOST_REPLAYED)
            yield from (Played(match, _pairs(pairs)) for match, pairs in by_match.items())

    def replay(self, referee: Plays) -> list[str]:
        """Refuse bots that no longer play the pairs that were read. Returns notes on the result."""

        def play(match: int, pairs: range) -> list[int]:
            job = Job(pairs, match, len(self._checksums))
            return [line["crc"] for line in _entries(referee.play(job, threading.Event()))]

        for match, (saved, size) in enumerate(zip(self._checksums, referee.sizes, strict=True)):
            deadline = time.monotonic() + _SECONDS_TO_REPLAY / len(self._checksums)
            for start in range(0, len(saved), size):
                if start >= _FEWEST_REPLAYED and time.monotonic() > deadline:
                    break
                pairs = range(start, min(start + size, len(saved)))
                for pair, checksum in zip(pairs, play(match, pairs), strict=True):
                    if checksum == saved[pair]:
                        continue
                    # A bot that never repeats itself can only be known by its files.
                    is_repeatable = play(match, range(pair, pair + 1)) == [checksum]
                    if is_repeatable or self._found.get("hashes") != self._header["hashes"]:
                        raise JournalError(
                            f"{self.path} is the journal of other versions of these bots: they now "
                            f"play pair {pair + 1} of match {match + 1} differently. "
                            "Name a new file."
                        )
                    return [
                        f"A bot here does not repeat its play, so the games in {self.path} could "
                        "not be checked against it."
                    ]
        return []

    def add(self, played: Played) -> None:
        data = b"".join(map(_line, _entries(played)))
        with writing(self.path):
            self._append(data)

    def close(self) -> None:
        with suppress(OSError), self._held:
            os.fsync(self._file.fileno())

    def _check_header(self) -> None:
        """Refuse any header but this match's. Leave the file with one, and in plain UTF-8."""
        opening, header = b"", _line(self._header)
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            opening = file.read(_MAX_HEADER)
        if header[:-1].startswith(opening):  # new, or killed before its header was whole
            return write_atomically(self.path, header)
        try:
            self._found = _parsed(first := as_text(opening).lstrip().partition("\n")[0])
            if self._found.get("format") != FORMAT:
                raise NotTextError
            if self._found.get("format_version") != FORMAT_VERSION:
                raise JournalError(f"{self.path} is a later release's journal. Upgrade euchre-env.")
            for key, other in _DIFFERENCES.items():
                if (found := self._found.get(key)) != self._header[key]:
                    raise JournalError(
                        f"{self.path} is the journal of {other} ({json.dumps(found):.300}). "
                        "Repeat the command that began it, or name a new file."
                    )
            if not opening.startswith(f"{first}\n".encode()):  # an editor has saved it again
                write_atomically(self.path, as_text(self.path.read_bytes()).lstrip().encode())
        except NotTextError:
            raise JournalError(f"{self.path} is not a journal. Name one, or a new file.") from None

    def _lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        with self.path.open("rb") as file:
            line = file.readline()
            for number, line in enumerate(file, 2):
                pair = _parsed(line)
                if pair and pair.get("crc") == _crc([pair.get(key) for key in _PAIR_KEYS]):
                    yield number, pair
                elif not line.endswith(b"\n"):  # the write that a kill cut short
                    self._file.truncate(file.tell() - len(line))
                    return
                elif line.strip():
                    raise self._damaged(number)
            if not line.endswith(b"\n"):
                self._append(b"\n")

    def _append(self, data: bytes) -> None:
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


def _entries(played: Played) -> Iterator[dict[str, Any]]:
    pairs = played.pairs
    arrays = pairs.points.tolist(), pairs.hands.tolist(), pairs.truncated.tolist()
    for index, games in enumerate(zip(*arrays, strict=True)):
        counts = pairs.endings[index].ravel()
        endings = np.arange(len(counts)).repeat(counts).tolist()  # a number for each hand
        values = [played.match, pairs.first + index, *games, endings]
        yield {**dict(zip(_PAIR_KEYS, values, strict=True)), "crc": _crc(values)}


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
