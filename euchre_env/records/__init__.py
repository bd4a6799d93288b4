"""Game records in Euchre Game Notation (EGN), the JSON format that players exchange."""

from euchre_env.records.errors import RecordError
from euchre_env.records.writing import egn_text, to_egn, write_egn

__all__ = ["RecordError", "egn_text", "to_egn", "write_egn"]
