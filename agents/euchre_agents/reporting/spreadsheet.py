"""Rows as CSV, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from euchre_agents.support.outputs import printable


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Each row as a line of CSV. Text that a spreadsheet would run gets an apostrophe first."""

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

    for row in rows:
        line = io.StringIO()
        csv.writer(line, lineterminator="\n").writerow(map(cell, row))
        yield line.getvalue()


def csv_records(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """A header, then a line for each record. A mapping or an interval within one is spread out."""
    for number, record in enumerate(records):
        row = dict(_columns(record))
        yield from csv_lines([row.values()] if number else [row.keys(), row.values()])


def _columns(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, tuple):
            value = dict(zip(("low", "high"), value, strict=True))
        if isinstance(value, dict):
            yield from _columns(value, f"{prefix}{key}_")
        else:
            yield prefix + key, value
