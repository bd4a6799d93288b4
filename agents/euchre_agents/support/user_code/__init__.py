"""The one door for other people's code: bots, networks, rewards, losses and algorithms.

It is imported apart from all other code, kept off our standard output, and blamed by name.
"""

from euchre_agents.support.user_code.blame import UserCodeError as UserCodeError
from euchre_agents.support.user_code.blame import blamed as blamed
from euchre_agents.support.user_code.blame import defined_at as defined_at
from euchre_agents.support.user_code.blame import describe_exception as describe_exception
from euchre_agents.support.user_code.blame import require_trust as require_trust
from euchre_agents.support.user_code.code import Code as Code
from euchre_agents.support.user_code.code import split_options as split_options
