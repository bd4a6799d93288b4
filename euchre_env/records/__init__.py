"""Game records in Euchre Game Notation (EGN), the JSON format that players exchange."""

from euchre_env.errors import RecordError
from euchre_env.records.matches import MatchRecord, from_emn, read_emn, read_record
from euchre_env.records.reading import Record, from_egn, read_egn
from euchre_env.records.writing import egn_text, to_egn, write_egn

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
