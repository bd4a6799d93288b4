"""The one place where the game needs the agents, and only once an environment has bots."""

from typing import Any

from euchre_env.episodes import Argument, Configurable, Settings


class WithBots(Configurable):
    """An environment of `num_tables` tables, in which bots hold every seat but 0."""

    partner, opponents, trust_code = Argument(), Argument(), Argument()

    def __init__(self, num_tables: int) -> None:
        from euchre_agents.seating import Seating

        self._seating = Seating(num_tables)

    def _prepare(self, settings: Settings, changes: dict[str, Any]) -> None:
        self._seating.choose(changes, {**self._arguments, **changes}["trust_code"])
