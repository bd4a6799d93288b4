"""TensorBoard's event files.

TensorBoard cannot take points back, so a resumed run writes only those past the last one on
disk. Since resuming is exact, the points it skips are the ones already there. Writing is
synchronous, so that a full disk is an error here and not a dead background thread.
"""

import json
import struct
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter

_FILES = "events.out.tfevents.*"


class Curves:
    def __init__(self, folder: Path, hyperparameters: Mapping[str, Any]) -> None:
        self._last_steps = {tag: step for tag, step, _ in read_points(folder)}
        # TensorBoard reads files in the order of their names, and clocks can go back.
        number = len(list(folder.glob(_FILES)))
        self._path = folder / f"events.out.tfevents.{number:06d}"
        values = {
            key: value if isinstance(value, str | int | float) else json.dumps(value)
            for key, value in hyperparameters.items()
        }
        self._write(file_version="brain.Event:2")
        self._write(summary=hparams_pb(values, trial_id=folder.resolve().name))

    def add(self, step: int, figures: Mapping[str, float]) -> None:
        fresh = {tag: figures[tag] for tag in figures if step > self._last_steps.get(tag, -1)}
        if fresh:
            values = [Summary.Value(tag=tag, simple_value=value) for tag, value in fresh.items()]
            self._write(step=step, summary=Summary(value=values))
            self._last_steps |= dict.fromkeys(fresh, step)

    def _write(self, **fields: Any) -> None:
        with self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())


def read_points(folder: Path) -> Iterator[tuple[str, int, float]]:
    """The tag, step and value of every point in a run folder, in the order written."""
    for path in sorted(folder.glob(_FILES)):
        content, start = path.read_bytes(), 0
        # A record is its length (8 bytes), a checksum (4), the event and another checksum (4).
        while start + 12 <= len(content):
            end = start + 12 + struct.unpack_from("<Q", content, start)[0]
            if end + 4 > len(content):
                break  # cut short by a kill
            try:
                event = Event.FromString(content[start + 12 : end])
            except DecodeError:
                break
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    yield value.tag, event.step, value.simple_value
            start = end + 4
