"""Game records in Euchre Game Notation (EGN), the JSON format that players exchange."""

from euchre_env.errors import RecordError as RecordError
from euchre_env.records.matches import MatchRecord as MatchRecord
from euchre_env.records.matches import from_emn as from_emn
from euchre_env.records.matches import read_emn as read_emn
from euchre_env.records.matches import read_record as read_record
from euchre_env.records.reading import Record as Record
from euchre_env.records.reading import from_egn as from_egn
from euchre_env.records.reading import read_egn as read_egn
from euchre_env.records.writing import egn_text as egn_text
from euchre_env.records.writing import to_egn as to_egn
from euchre_env.records.writing import write_egn as write_egn
