"""Game records in Euchre Game Notation (EGN), the JSON format that players exchange."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from euchre_env.records.errors import RecordError
from euchre_env.records.writing import egn_text, to_egn, write_egn

if TYPE_CHECKING:
    from euchre_env.records.matches import MatchRecord, from_emn, read_emn, read_record
    from euchre_env.records.reading import Record, from_egn, read_egn

# Loaded on first use, so that writing a record never waits for pydantic.
_READERS = {
    "reading": ("Record", "from_egn", "read_egn"),
    "matches": ("MatchRecord", "from_emn", "read_emn", "read_record"),
}

__all__ = [
    "MatchRecord",
    "Record",
    "RecordError",
    "egn_text",
    "from_egn",
    "from_emn",
    "read_egn",
    "read_emn",
    "read_record",
    "to_egn",
    "write_egn",
]


def __getattr__(name: str) -> Any:
    for module, names in _READERS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
