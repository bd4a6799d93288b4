"""A file of finished pairs, from which a match goes on after any kill.

One JSON object a line: a header that says what is played, then a line for each pair.
"""

import json
import math
import os
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from euchre_agents.arena.entrants import Field
from euchre_agents.arena.pairs import ENDINGS_SHAPE, PAIR, Played
from euchre_agents.arena.referee import Job, Referee
from euchre_agents.support.outputs import writing
from euchre_env.errors import EuchreError
from euchre_env.files import NotTextError, as_text, locked, write_atomically

FORMAT, FORMAT_VERSION = "euchre-journal", 1

_MAX_HEADER = 1 << 20  # bytes
_SECONDS_A_SYNC = 1.0  # the most that a power cut can lose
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
            "bots": [[member.source for member in team.members] for team in entered.teams],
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
            self._file = stack.enter_context(self.path.open("ab"))
            self._held = stack.pop_all()

    def read(self) -> Iterator[Played]:
        """The pairs saved so far, each match's in order. Read them all before any `add`."""
        batches = groupby(self._lines(), lambda line: (line["match"], line["pair"] // 512))
        for (match, _), lines in batches:
            yield Played(match, np.array([_pair(line) for line in lines], PAIR))

    def replay(self, referee: Referee) -> list[str]:
        """Refuse bots that no longer play the pairs that were read. Returns notes on the result."""

        def play(match: int, pairs: range) -> list[int]:
            played = referee.play(Job(match, pairs), threading.Event())
            return [line["crc"] for line in _entries(played)]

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
        with writing(self.path):
            self._file.writelines(map(_line, _entries(played)))
            self._file.flush()
            if time.monotonic() - self._synced > _SECONDS_A_SYNC:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def close(self) -> None:
        with suppress(OSError), self._held:  # `add` has reported any failure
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
            if (version := self._found.get("format_version")) != FORMAT_VERSION:
                raise JournalError(
                    f"{self.path} has the format_version {version!r:.20}, not {FORMAT_VERSION}. "
                    "If a later release wrote it, upgrade euchre-env."
                )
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

    def _lines(self) -> Iterator[dict[str, Any]]:
        counts = dict.fromkeys(range(len(self._checksums)), 0)
        with self.path.open("rb") as file:
            text = file.readline()
            for number, text in enumerate(file, 2):
                line = _parsed(text)
                is_whole = line.get("crc") == _crc([line.get(key) for key in _PAIR_KEYS])
                if is_whole and line["pair"] == counts.get(match := line["match"]):
                    counts[match] += 1
                    self._checksums[match] += [line["crc"]] * (counts[match] <= _MOST_REPLAYED)
                    yield line
                elif not text.endswith(b"\n"):  # the write that a kill cut short
                    self._file.truncate(file.tell() - len(text))
                    return
                elif text.strip():
                    raise JournalError(
                        f"{self.path} is damaged at line {number}. Delete that line and all after "
                        "it, and those pairs will be played again."
                    )
            if not text.endswith(b"\n"):
                self._file.write(b"\n")


def _entries(played: Played) -> Iterator[dict[str, Any]]:
    for number, *games, counts in played.pairs.tolist():
        endings = np.arange(counts.size).repeat(counts.ravel())  # a number for each hand
        values = [played.match, number, *(each.tolist() for each in (*games, endings))]
        yield {**dict(zip(_PAIR_KEYS, values, strict=True)), "crc": _crc(values)}


def _pair(line: dict[str, Any]) -> tuple[Any, ...]:
    counts = np.bincount(line["endings"], minlength=math.prod(ENDINGS_SHAPE)).reshape(ENDINGS_SHAPE)
    return line["pair"], line["points"], line["hands"], line["truncated"], counts


def _line(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def _crc(values: list[Any]) -> int:
    return zlib.crc32(_line(values))


def _parsed(line: str | bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(line), dict):
            return value
    return {}
