"""The one door for other people's code: bots, networks, rewards, losses and algorithms.

It is imported apart from all other code, kept off our standard output, and blamed by name.
"""

from euchre_agents.support.user_code.blame import (
    UserCodeError,
    blamed,
    defined_at,
    describe_exception,
    require_trust,
)
from euchre_agents.support.user_code.code import Code, any_loaded, code_of
from euchre_agents.support.user_code.printing import prints_to_stderr
from euchre_agents.support.user_code.references import own_files, split_options

__all__ = [
    "Code",
    "UserCodeError",
    "any_loaded",
    "blamed",
    "code_of",
    "defined_at",
    "describe_exception",
    "own_files",
    "prints_to_stderr",
    "require_trust",
    "split_options",
]
