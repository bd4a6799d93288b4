"""The one place where the game needs the agents, and only once an environment has bots."""

from typing import Any

from euchre_env.episodes import Argument, BaseEnv
from euchre_env.rules import RulesLike


class WithBots(BaseEnv):
    """An environment of `num_tables` tables, in which bots hold every seat but 0.

    `partner` is a bot's name or an object with `act(view)`, and `opponents` is one such or a
    pair (left, right). `trust_code` lets a trained policy run the code that is stored with it.
    The other arguments are those of `euchre_v0`.
    """

    partner, opponents, trust_code = Argument(), Argument(), Argument()

    def __init__(
        self,
        num_tables: int,
        rules: RulesLike = "basic",
        partner: Any = "rules",
        opponents: Any = "rules",
        reward: str = "points",
        on_illegal: str = "penalize",
        render_mode: str | None = None,
        render_seat: int | None = 0,
        suits: str = "absolute",
        trust_code: bool = False,
    ) -> None:
        from euchre_agents.seating import Seating

        self._seating = Seating(num_tables)
        self._configure(
            rules=rules,
            reward=reward,
            on_illegal=on_illegal,
            render_mode=render_mode,
            render_seat=render_seat,
            suits=suits,
            partner=partner,
            opponents=opponents,
            trust_code=trust_code,
        )

    def _prepare(self, arguments: dict[str, Any], changes: dict[str, Any]) -> None:
        self._seating.choose(changes, arguments["trust_code"])
