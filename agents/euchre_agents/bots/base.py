"""What every bot offers."""

from abc import ABC, abstractmethod

from euchre_env.engine.table import Ints, Tables
from euchre_env.errors import EuchreError
from euchre_env.position import copied
from euchre_env.view import View


class BotError(EuchreError):
    """A bot that cannot be loaded, or that was asked to move out of turn."""


class Bot(ABC):
    """A player. Its move depends only on its seed and the view, so it is safe on any thread."""

    needs_batches = False  # slow, and several times slower still on a few views at a time

    @abstractmethod
    def act_batch(self, views: Tables) -> Ints:
        """One action id for each view. Every view must be that of the seat to act."""

    def act(self, view: View) -> int:
        """The action id for one view."""
        return int(self.act_batch(mover_record(view))[0])


def mover_record(view: View) -> Tables:
    """`view` as a batch of one, after checking that its seat has a move to make."""
    if not isinstance(view, View):
        raise BotError(f"A bot takes a View, not a {type(view).__name__}. Use game.view(seat).")
    if view.to_act != view.seat:
        raise BotError(f"Seat {view.seat} has no move to make. Use game.view(game.to_act).")
    return copied(view.record)  # a read-only array would compile every kernel a second time
