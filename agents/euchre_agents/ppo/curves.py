"""A run's curves, kept twice: in TensorBoard's event files and in `metrics.csv`.

TensorBoard cannot take points back. So each start of a run copies the points up to its checkpoint
into a new event file, and empties the earlier ones.
"""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.compat.proto.event_pb2 import SessionLog
from tensorboard.compat.proto.summary_pb2 import DATA_CLASS_SCALAR, Summary
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData

from euchre_agents.ppo.curve_tags import HEADLINE, WIN_RATE, description
from euchre_agents.ppo.event_files import read_events, record
from euchre_agents.reporting.spreadsheet import csv_lines
from euchre_agents.support.outputs import printable
from euchre_env.files import write_atomically

METRICS = "metrics.csv"

_FILES = "events.out.tfevents.*"
_OUR_FILE = re.compile(r"events\.out\.tfevents\.\d{6}")  # a user's own writer names them otherwise


class Curves:
    """The curves in `folder`, without their points after `step`.

    `tags` get the first columns of `metrics.csv`. A full disk raises OSError.
    """

    def __init__(
        self, folder: Path, hyperparameters: Mapping[str, Any], step: int, tags: Sequence[str] = ()
    ) -> None:
        self._table = _Table(folder / METRICS, tags)
        self._described: set[str] = set()
        earlier = [path for path in sorted(folder.glob(_FILES)) if _OUR_FILE.fullmatch(path.name)]
        # TensorBoard reads files in the order of their names, and clocks can go back.
        number = int(earlier[-1].suffix[1:]) + 1 if earlier else 0
        self._events = folder / f"events.out.tfevents.{number:06d}"

        records = [
            record(file_version="brain.Event:2"),
            record(session_log=SessionLog(status=SessionLog.START)),  # "forget what came before"
            record(summary=_hyperparameters(hyperparameters)),
        ]
        for event in _events(earlier):
            if event.step <= step and (fresh := self._table.put(event.step, _figures(event))):
                records.append(self._record(event.step, fresh, event.wall_time))
        write_atomically(self._events, b"".join(records))
        for path in earlier:
            # Not deleted: a TensorBoard that is reading the file would never move on from it.
            write_atomically(path, b"", sync=False)
        self._table.save()

    def add(self, step: int, figures: Mapping[str, float]) -> None:
        if fresh := self._table.put(step, figures):
            _append(self._events, self._record(step, fresh, time.time()))
            self._table.save()

    def _record(self, step: int, figures: Mapping[str, float], wall_time: float) -> bytes:
        headlines = {
            HEADLINE + tag.removeprefix(WIN_RATE): value
            for tag, value in figures.items()
            if tag.startswith(WIN_RATE)
        }
        summary = Summary()
        for tag, value in {**figures, **headlines}.items():
            point = summary.value.add(tag=tag, simple_value=value)
            if tag not in self._described:
                self._described.add(tag)
                point.metadata.summary_description = description(tag)
                point.metadata.plugin_data.plugin_name = "scalars"
                point.metadata.data_class = DATA_CLASS_SCALAR
        return record(step=step, summary=summary, wall_time=wall_time)


def read_points(folder: str | os.PathLike[str]) -> Iterator[tuple[str, int, float]]:
    """The tag, step and value of every point in a run folder, in the order written."""
    for event in _events(sorted(Path(folder).glob(_FILES))):
        for tag, value in _figures(event).items():
            yield tag, event.step, value


class _Table:
    """`metrics.csv`: a row for each step, and a column for each tag."""

    def __init__(self, path: Path, tags: Sequence[str]) -> None:
        self._path, self._tags = path, dict.fromkeys(tags)
        self._rows: dict[int, dict[str, float]] = {}
        self._unsaved: list[int] | None = None  # rows to append, or None to write all again

    def put(self, step: int, figures: Mapping[str, float]) -> dict[str, float]:
        """Take those of `figures` that are new at `step`, and return them."""
        row = self._rows.get(step, {})
        fresh = {tag: value for tag, value in figures.items() if tag not in row}
        if fresh:
            if row or self._unsaved is None or not fresh.keys() <= self._tags.keys():
                self._unsaved = None
            else:
                self._unsaved.append(step)
            self._rows[step] = row | fresh
            self._tags |= dict.fromkeys(fresh)
        return fresh

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, None
        try:
            if unsaved is not None and self._path.exists():
                _append(self._path, _csv(map(self._row, unsaved)))
            else:
                whole = _csv([["step", *self._tags], *map(self._row, self._rows)])
                write_atomically(self._path, whole, sync=False)
        except PermissionError:
            return  # a spreadsheet has it open, on Windows: the next save catches up
        self._unsaved = []

    def _row(self, step: int) -> list[object]:
        # Event files hold float32, so a row reads the same after it has been through one.
        row = self._rows[step]
        return [step, *(np.float32(row[tag]) if tag in row else None for tag in self._tags)]


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    return "".join(csv_lines(rows)).encode()


def _append(path: Path, content: bytes) -> None:
    """Add all of `content`, or none of it."""
    length = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError:
        os.truncate(path, length)
        raise


def _events(paths: Iterable[Path]) -> list[Any]:
    events: dict[Path, list[Any]] = {}
    for path in paths:
        found = list(read_events(path))
        if _OUR_FILE.fullmatch(path.name) and any(e.HasField("session_log") for e in found[:2]):
            # It holds the whole run. A kill may have come before the earlier ones were emptied.
            events = {old: events[old] for old in events if not _OUR_FILE.fullmatch(old.name)}
        events[path] = found
    return [event for found in events.values() for event in found]


def _figures(event: Any) -> dict[str, float]:
    return {
        value.tag: value.simple_value
        for value in event.summary.value
        if value.HasField("simple_value") and not value.tag.startswith(HEADLINE)
    }


def _hyperparameters(values: Mapping[str, Any]) -> Any:
    """A row of the HParams tab. It is given no name, and so takes the run's path as one."""
    content = HParamsPluginData()
    for key, value in values.items():
        cell = content.session_start_info.hparams[printable(key)]
        if isinstance(value, bool):
            cell.bool_value = value
        elif isinstance(value, int | float):
            cell.number_value = value
        else:
            cell.string_value = printable(value if isinstance(value, str) else json.dumps(value))
    summary = Summary()
    row = summary.value.add(tag="_hparams_/session_start_info")
    row.tensor.dtype = "DT_FLOAT"  # TensorBoard skips a value that has no tensor, however empty
    row.tensor.tensor_shape.dim.add(size=0)
    row.metadata.plugin_data.plugin_name = "hparams"
    row.metadata.plugin_data.content = content.SerializeToString()
    return summary
