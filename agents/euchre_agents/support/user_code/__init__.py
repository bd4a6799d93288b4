"""The one door for other people's code: bots, networks and rewards.

It is imported apart from all other code, kept off our standard output, and blamed by name.
"""

from euchre_agents.support.user_code.blame import (
    UserCodeError,
    blamed,
    defined_at,
    describe_exception,
    require_trust,
)
from euchre_agents.support.user_code.printing import prints_to_stderr
from euchre_agents.support.user_code.references import REFERENCE, any_loaded, load_object, own_files

__all__ = [
    "REFERENCE",
    "UserCodeError",
    "any_loaded",
    "blamed",
    "defined_at",
    "describe_exception",
    "load_object",
    "own_files",
    "prints_to_stderr",
    "require_trust",
]
