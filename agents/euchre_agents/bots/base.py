"""What every bot offers."""

import itertools
from abc import ABC, abstractmethod

from euchre_agents.bots.names import BotError as BotError
from euchre_env.engine.batch import copied, first_small
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import Ints, Tables
from euchre_env.position import checked_views
from euchre_env.rules import Rules
from euchre_env.view import View

_game_numbers = itertools.count(1_000_000_000)  # clear of a match's, which start at 0


class Bot(ABC):
    """A player. Its move depends only on its seed and the view, so it is safe on any thread.

    A user's bot may keep memory as well. Whoever runs whole games serves that with `for_game`
    and `hand_over`, which do nothing for other bots.
    """

    needs_batches = False  # slow, and several times slower still on a few views at a time
    remembers = False  # whether `for_game` and `hand_over` matter

    @abstractmethod
    def act_batch(self, views: Tables) -> Ints:
        """One action id for each view. Every view must be that of the seat to act."""

    def act_unchecked(self, views: Tables) -> Ints:
        """`act_batch` for our inner loops, whose views come straight from the engine."""
        return self.act_batch(views)

    def act(self, view: View) -> int:
        """The action id for one view."""
        return int(self.act_batch(mover_record(view))[0])

    def check_rules(self, rules: Rules) -> None:  # noqa: B027
        """Raise a `RulesError` if the bot cannot play `rules`, as its first move there would."""

    def for_game(self, game: int, seat: int) -> "Bot":
        """The bot that plays `seat` throughout the game numbered `game`."""
        return self

    def hand_over(self, view: View) -> None:  # noqa: B027
        """Be shown a hand that has ended, as the seat saw it."""

    def close(self) -> None:  # noqa: B027
        """End any program that the bot has started. A later move starts it again."""


class CheckingBot(Bot):
    """A bot whose `act_batch` refuses all but movers' views, as kernels check nothing."""

    def act_batch(self, views: Tables) -> Ints:
        return self.act_unchecked(checked_views(views))

    @abstractmethod
    def act_unchecked(self, views: Tables) -> Ints: ...


def refuse_small_games(bot: Bot, views: Tables) -> None:
    """For a bot of the full game to call before it moves: `check_rules` on any other game."""
    if (row := first_small(views)) != NONE:
        bot.check_rules(Rules.unpacked(views["rules"][row]))


def new_game_number() -> int:
    """A number for `for_game` that no other game in this process has."""
    return next(_game_numbers)


def mover_record(view: View) -> Tables:
    """`view` as a batch of one, after checking that its seat has a move to make."""
    if not isinstance(view, View):
        raise BotError(f"A bot takes a View, not a {type(view).__name__}. Use game.view(seat).")
    if view.to_act != view.seat:
        raise BotError(f"Seat {view.seat} has no move to make. Use game.view(game.to_act).")
    return copied(view.record)  # a read-only array would compile every kernel a second time
