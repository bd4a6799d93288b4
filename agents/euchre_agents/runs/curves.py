"""A run's curves. `metrics.csv` is the record, and TensorBoard's event files are a view of it.

TensorBoard cannot take points back. So each start of a run writes the points up to its checkpoint
into a new event file, and empties the earlier ones.
"""

import csv
import io
import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from tensorboard.compat.proto.summary_pb2 import DATA_CLASS_SCALAR, Summary

from euchre_agents.reporting.spreadsheet import csv_lines
from euchre_agents.runs.curve_tags import description, from_board, on_board
from euchre_agents.support.outputs import printable, say
from euchre_agents.support.typed_values import read_whole
from euchre_env.errors import EuchreError
from euchre_env.files import as_text, write_atomically

METRICS = "metrics.csv"

Rows: TypeAlias = dict[int, dict[str, float]]  # by step, and then by tag

_SUFFIX = ".euchre"
# A user's own writer may share the folder. Runs of checkpoint formats 1 and 2 numbered their files.
_OUR_FILE = re.compile(rf"events\.out\.tfevents\.(\d{{6}}|.*{re.escape(_SUFFIX)})")
_SECONDS_BETWEEN_SAVES = 2


class Curves:
    """The curves in `folder`, without their points after `step`.

    `tags` get the first columns of `metrics.csv`. A full disk raises OSError.
    """

    def __init__(
        self, folder: Path, hyperparameters: Mapping[str, Any], step: int, tags: Sequence[str] = ()
    ) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._path, self._tags, self._rows = folder / METRICS, dict.fromkeys(tags), Rows()
        self._described: set[str] = set()
        self._is_saved, self._is_refused, self._saved_at = False, False, 0.0
        earlier, recorded = _event_files(folder), _read_table(self._path)
        # The events also have any points that a spreadsheet kept out of the record.
        rows = _read_events(earlier)
        if step and not recorded:
            found = "is written again from the event files" if rows else "begins again from here"
            say(f"warning: {self._path} is missing, and {found}.")
        self._writer: Any = None
        if _suits_tensorboard(folder):
            # TensorBoard reads files by name, and only a later second is sure to sort later.
            if any(f".{int(time.time())}." in path.name for path in earlier):
                time.sleep(1.01 - time.time() % 1)
            # `purge_step` tells a TensorBoard that is running to forget what came before.
            options: dict[str, Any] = {"purge_step": 0, "flush_secs": 2, "filename_suffix": _SUFFIX}
            self._writer = SummaryWriter(str(folder), **options)
        else:
            say(f"warning: TensorBoard cannot open {folder}, so only {METRICS} has the curves.")
        self._write(_hparams_row(hyperparameters))
        for at in sorted({*rows, *recorded}):
            if at <= step:
                self._put(at, rows.get(at, {}) | recorded.get(at, {}))
        self.save(must_succeed=True)
        for path in earlier:
            # Not deleted: a TensorBoard that is reading the file would never move on from it.
            write_atomically(path, b"", sync=False)

    def add(self, step: int, metrics: Mapping[str, float]) -> None:
        self._put(step, {re.sub(r"^[\s=+@-]+", "", printable(k)): v for k, v in metrics.items()})
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES and not self._is_refused:
            self.save()

    def save(self, must_succeed: bool = False) -> None:
        """On Windows a spreadsheet may have the file open, which need not end a run at once."""
        if self._writer:
            self._writer.flush()
        if self._is_saved:
            return
        table: list[list[object]] = [["step", *self._tags]]
        table += ([at, *map(_cell, map(row.get, self._tags))] for at, row in self._rows.items())
        try:
            write_atomically(self._path, "".join(csv_lines(table)).encode())
            self._is_saved, self._is_refused, self._saved_at = True, False, time.monotonic()
        except PermissionError as error:
            if must_succeed:
                raise
            if not self._is_refused:
                say(f"warning: Cannot write {self._path}: {error.strerror}. Close it to catch up.")
            self._is_refused = True

    def close(self) -> None:
        if self._writer:
            self._writer.close()

    def _put(self, step: int, metrics: Mapping[str, float]) -> None:
        """A point that is there already stays as it is."""
        row, summary = self._rows.setdefault(step, {}), Summary()
        for tag, value in metrics.items():
            if tag not in row:
                row[tag], self._tags[tag], self._is_saved = value, None, False
                point = summary.value.add(tag=on_board(tag), simple_value=value)
                if tag not in self._described:
                    self._described.add(tag)
                    point.metadata.summary_description = description(tag)
                    point.metadata.plugin_data.plugin_name = "scalars"
                    point.metadata.data_class = DATA_CLASS_SCALAR
        self._write(summary, step)

    def _write(self, summary: Any, step: int | None = None) -> None:
        if self._writer:
            self._writer.file_writer.add_summary(summary, step)


def read_points(folder: str | os.PathLike[str]) -> Iterator[tuple[str, int, float]]:
    """The tag, step and value of every point in a run folder, step by step."""
    folder = Path(folder)
    rows = _read_table(folder / METRICS) or _read_events(_event_files(folder))
    return ((tag, step, value) for step, row in rows.items() for tag, value in row.items())


def _cell(value: float | None) -> float | None:
    """Nine digits hold all of a float32, and read back as they are written."""
    if value is None:
        return None
    return int(value) if float(value).is_integer() else float(f"{value:.9g}")


def _read_table(path: Path) -> Rows:
    """As we wrote it, or as a spreadsheet has saved it since."""
    rows, place = Rows(), str(path)
    try:
        text = as_text(path.read_bytes()).lstrip("\r\n ")
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        tags = [tag.strip() for tag in next(lines, [])]
        step = next((tag for tag in tags if tag.lower() == "step"), "step")
        for line in lines:
            place, cells = f"{path}, line {lines.line_num},", zip(tags, line, strict=False)
            if row := {tag: cell for tag, cell in cells if tag and cell.strip()}:
                at = read_whole(row.pop(step, None))
                rows[at] = {tag: float(cell.replace(",", ".")) for tag, cell in row.items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, csv.Error) as error:
        cause = f"its step {error}" if isinstance(error, EuchreError) else f"{error}."
        raise EuchreError(
            f"Cannot read {place} as curves: {cause} Move it away, and the event files will serve."
        ) from None
    return dict(sorted(rows.items()))


def _suits_tensorboard(folder: Path) -> bool:
    """Linux allows bytes in a name that are not UTF-8, and TensorBoard does not."""
    return str(folder).encode(errors="replace").decode() == str(folder)


def _event_files(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("events.*")) if _suits_tensorboard(folder) else []
    return [path for path in paths if _OUR_FILE.fullmatch(path.name)]


def _read_events(paths: Sequence[Path]) -> Rows:
    rows = Rows()
    for path in paths:
        from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

        for event in LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                if value.HasField("simple_value") and (tag := from_board(value.tag)):
                    rows.setdefault(event.step, {})[tag] = float(f"{value.simple_value:.9g}")
    return dict(sorted(rows.items()))


def _hparams_row(values: Mapping[str, Any]) -> Any:
    """A row of the HParams tab. It is given no name, and so takes the run's path as one."""
    from tensorboard.plugins.hparams.summary_v2 import hparams_pb

    def cell(value: object) -> object:
        if isinstance(value, int | float):
            return value
        return printable(value if isinstance(value, str) else json.dumps(value))

    return hparams_pb({key: cell(value) for key, value in values.items()}, trial_id="")
