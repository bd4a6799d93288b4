"""A bot of your own. Enter it with: python evaluate.py examples/my_bot.py:make rules"""

from euchre_agents import load_bot
from euchre_env import View, action_name


class ThreeTrumps:
    """Calls any suit of which it holds three (or `trumps`), and leaves the rest to `rules`."""

    def __init__(self, trumps: int = 3) -> None:
        self.trumps = trumps
        self.fallback = load_bot("rules")

    def act(self, view: View) -> int | str:
        """Return one of `view.legal_actions()`, as an id or as a word such as "Jh" or "pass"."""
        legal = [action_name(action) for action in view.legal_actions()]
        suits = [action_name(card)[1] for card in view.hand]
        for suit in "cdhs":
            if f"call {suit}" in legal and suits.count(suit) >= self.trumps:
                return f"call {suit}"
        return self.fallback.act(view)


def make(trumps: int = 3) -> ThreeTrumps:
    """`examples/my_bot.py:make:trumps=4` sets the option."""
    return ThreeTrumps(trumps)
