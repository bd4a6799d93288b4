"""Game records in Euchre Game Notation (EGN), the JSON format that players exchange."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from euchre_env.records.errors import RecordError
from euchre_env.records.writing import egn_text, to_egn, write_egn

if TYPE_CHECKING:
    from euchre_env.records.reading import Record, from_egn, read_egn

# Loaded on first use, so that writing a record never waits for pydantic.
_READING = ("Record", "from_egn", "read_egn")

__all__ = ["Record", "RecordError", "egn_text", "from_egn", "read_egn", "to_egn", "write_egn"]


def __getattr__(name: str) -> Any:
    if name not in _READING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.reading"), name)
