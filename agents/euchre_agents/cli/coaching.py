"""What `advise` and `review` share: the coach's options, and its bot."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from euchre_agents.coach.estimate import Adviser

Bot = Annotated[
    str, Option(help="The coach: any bot. If it is slow, the champion plays the hands out for it.")
]
Seed = Annotated[int, Option(min=0, help="Fixes the deals drawn.")]
MoveTimeout = Annotated[
    float | None,
    Option(metavar="S", help="Seconds that an exec: bot may take over a move.", show_default="60"),
]


@contextmanager
def coach(bot: str, seed: int, trust_code: bool, move_timeout: float | None) -> Iterator["Adviser"]:
    """The adviser for a bot's name. Whatever the bot prints meanwhile goes to standard error."""
    from euchre_agents.coach.estimate import Adviser
    from euchre_agents.loading import load_bot
    from euchre_agents.support.user_code import prints_to_stderr

    with prints_to_stderr(), closing(load_bot(bot, seed, trust_code, move_timeout)) as loaded:
        yield Adviser(loaded)
