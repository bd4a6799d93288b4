"""The part of `euchre exploit` that tests single moves."""

from dataclasses import asdict
from typing import Any

from euchre_agents.bots.base import Bot
from euchre_agents.reporting.progress import progress_bar
from euchre_agents.search.exploitability import single_move_gains
from euchre_agents.search.player_model import is_fast
from euchre_env.rules import EXACT_INSTEAD, Rules

_GAMES_A_HAND = 50  # of the final match, so that a quick try of the command is quick here too


def measure(
    bot: Bot, rules: Rules, seed: int, hands: int | None, games: int
) -> tuple[dict[str, Any] | None, str]:
    """The results for JSON, which are None if the test was skipped, and as text."""
    if rules.is_small:
        return None, f"Single moves are tested only in the full game. {EXACT_INSTEAD}"
    if hands == 0:
        return None, "Single moves were not tested."
    if hands is None and not is_fast(bot):
        return None, (
            "Single moves were not tested: that asks the bot for about 50,000 moves a hand. "
            "To run the test anyway, give --hands."
        )
    hands = hands or 1 + (games - 1) // _GAMES_A_HAND
    with progress_bar("hands") as progress:
        gains = single_move_gains(bot, hands, rules, seed, progress)
    lines = [
        "Points a hand that one team would gain by changing single moves, "
        f"with 95% intervals over {gains.hands:,} hands:"
    ]
    for name, gain in (gains.stages | {"in all": gains.total}).items():
        low, high = gain.points_ci
        lines.append(f"  {name:<18}{gain.points:+z.3f} ({low:+z.3f} to {high:+z.3f})")
    return asdict(gains), "\n".join(lines)
