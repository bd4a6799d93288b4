"""An evaluation as CSV: a row for each match, or for each game."""

from collections.abc import Iterable, Iterator
from typing import Any

from euchre_agents.arena.evaluation import Evaluation
from euchre_agents.support.outputs import csv_lines


def csv_text(evaluation: Evaluation) -> str:
    """The figures of `--json`'s matches, flattened, beside the ratings, the rules and the seed."""
    data, rows = evaluation.to_dict(), []
    keys = ("rules", "seed", "interrupted", "format_version", "until_settled")
    shared = {key: data[key] for key in keys}
    for pairing, match in zip(evaluation.pairings, data["matches"], strict=True):
        hashes = {}
        for side, index in zip("ab", pairing, strict=True):
            if evaluation.ratings:
                rating = evaluation.ratings[index]
                match[side + "_elo"], match[side + "_elo_ci"] = rating.elo, rating.elo_ci
            hashes[side + "_weights_sha256"] = " ".join(evaluation.weights_of(index))
        rows.append(dict(_columns(match | shared | hashes)))
    return "".join(_lines(rows))


def games_csv_lines(evaluation: Evaluation) -> Iterator[str]:
    return _lines(evaluation.game_rows())


def _lines(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    def with_header() -> Iterator[Iterable[Any]]:
        for number, row in enumerate(rows):
            if number == 0:
                yield row.keys()
            yield row.values()

    return csv_lines(with_header())


def _columns(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, tuple):
            value = dict(zip(("low", "high"), value, strict=True))
        if isinstance(value, dict):
            yield from _columns(value, f"{prefix}{key}_")
        else:
            yield prefix + key, value
