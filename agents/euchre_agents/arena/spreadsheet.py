"""An evaluation as CSV, with a row for each match."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.outputs import printable


def csv_text(evaluation: Evaluation) -> str:
    """The figures of `--json`'s matches, flattened, beside the ratings, the rules and the seed."""
    data, rows = evaluation.to_dict(), []
    shared = {key: data[key] for key in ("rules", "seed", "interrupted", "format_version")}
    for pairing, match in zip(evaluation.pairings, data["matches"], strict=True):
        for side, index in zip("ab", pairing, strict=True):
            if evaluation.ratings:
                rating = evaluation.ratings[index]
                match[side + "_elo"], match[side + "_elo_ci"] = rating.elo, rating.elo_ci
        rows.append(dict(_columns(match | shared)))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]) if rows else [], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _columns(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, tuple):
            value = dict(zip(("low", "high"), value, strict=True))
        if isinstance(value, dict):
            yield from _columns(value, f"{prefix}{key}_")
        else:
            yield prefix + key, _inert(value) if isinstance(value, str) else value


def _inert(text: str) -> str:
    """A spreadsheet would run text that begins as a formula does; an apostrophe stops it."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
