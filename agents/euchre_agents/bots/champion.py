"""The packaged policies, which learned only the full game. Their files play any, by path."""

from euchre_agents.bots import policy
from euchre_agents.bots.base import refuse_small_games
from euchre_agents.network.layers import Floats
from euchre_env.engine.table import Tables
from euchre_env.rules import Rules


class PolicyBot(policy.PolicyBot):
    """It keeps its base's name, which is what results call a bot that was given as an object."""

    def check_rules(self, rules: Rules) -> None:
        rules.require_full_game("The champion")

    def _by_choice(self, views: Tables) -> Floats:
        refuse_small_games(self, views)
        return super()._by_choice(views)
