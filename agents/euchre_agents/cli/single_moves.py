"""The part of `euchre exploit` that tests single moves: its option, and its results."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

from euchre_env.rules import EXACT_INSTEAD

if TYPE_CHECKING:
    from euchre_agents.bots.base import Bot
    from euchre_agents.search.exploitability import SingleMoveGains
    from euchre_env.rules import Rules

_GAMES_A_HAND = 50  # so that a quick try of the command is quick in this part too

Hands = Annotated[
    int | None,
    Option(
        "--hands",
        metavar="N",
        min=0,
        max=1_000_000,
        help="Hands in which to look for single moves that gain; 0 skips that test.",
        show_default=f"one for every {_GAMES_A_HAND} games, or 0 for a slow bot",
    ),
]


class Results(NamedTuple):
    json: dict[str, Any] | None  # None if the test was skipped
    text: str


def measure(bot: "Bot", rules: "Rules", seed: int, hands: int | None, games: int) -> Results:
    """Run the test, with its progress on standard error. `games` is the size of the final match."""
    from euchre_agents.reporting.progress import progress_bar
    from euchre_agents.search.exploitability import single_move_gains
    from euchre_agents.search.player_model import is_fast

    if rules.is_small:
        return Results(None, f"Single moves are tested only in the full game. {EXACT_INSTEAD}")
    if hands == 0:
        return Results(None, "Single moves were not tested.")
    if hands is None and not is_fast(bot):
        return Results(
            None,
            "Single moves were not tested: that asks the bot for about 50,000 moves a hand. "
            "To run the test anyway, give --hands.",
        )
    with progress_bar("hands") as progress:
        gains = single_move_gains(
            bot, hands or 1 + (games - 1) // _GAMES_A_HAND, rules, seed, progress
        )
    return Results(asdict(gains), _text(gains))


def _text(gains: "SingleMoveGains") -> str:
    lines = [
        "Points a hand that one team would gain by changing single moves, "
        f"with 95% intervals over {gains.hands:,} hands:"
    ]
    for name, gain in (gains.stages | {"in all": gains.total}).items():
        low, high = gain.points_ci
        lines.append(f"  {name:<18}{gain.points:+z.3f} ({low:+z.3f} to {high:+z.3f})")
    return "\n".join(lines)
