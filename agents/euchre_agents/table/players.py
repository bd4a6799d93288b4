"""The bots that play one game."""

from collections.abc import Sequence
from dataclasses import dataclass

from euchre_agents.bots.base import Bot, new_game_number
from euchre_agents.support.outputs import printable
from euchre_agents.table.seating import SEAT_NAMES, Bench, Setup
from euchre_env.errors import EuchreError
from euchre_env.game import FinishedHand
from euchre_env.view import View


class BotFailure(EuchreError):
    """A bot raised, moved illegally or took too long."""

    @property
    def details(self) -> str:
        """What went wrong. It may name the bot's cards, so it is no part of the message."""
        cause = self.__cause__
        text = str(cause) if isinstance(cause, EuchreError) else repr(cause)
        return "\n".join(map(printable, text.split("\n")))


@dataclass
class _Seat:
    loaded: Bot  # what the bench gave
    player: Bot  # its object for this seat and game
    hands_seen: int = 0


class Players:
    """Gives a bot with memory its own object for each seat, and shows it each finished hand.

    One that joins late, after a restart or in place of a hung one, is shown the earlier hands.
    """

    def __init__(self, setup: Setup, bench: Bench, history: Sequence[FinishedHand]) -> None:
        self._names = setup.players
        self._bench = bench
        self._history = history  # the game's own list, which grows
        self._game = new_game_number()
        self._seats: dict[int, _Seat] = {}

    def move(self, view: View) -> int:
        try:
            player = self._informed(view.seat)
            return self._bench.call(self._names[view.seat], player.act, view)
        except Exception as error:
            raise self._failure(view.seat, "to move") from error

    def show_finished_hands(self) -> None:
        for seat in self._names:
            try:
                self._informed(seat)
            except Exception as error:
                raise self._failure(seat, "at the end of the hand") from error

    def _informed(self, seat: int) -> Bot:
        """The player at `seat`, once it has seen every finished hand."""
        name = self._names[seat]
        bot = self._bench[name]
        if not bot.remembers:
            return bot
        if seat not in self._seats or self._seats[seat].loaded is not bot:
            self._seats[seat] = _Seat(bot, bot.for_game(self._game, seat))
        sitting = self._seats[seat]
        for hand in self._history[sitting.hands_seen :]:
            self._bench.call(name, sitting.player.hand_over, hand.view(seat))
            sitting.hands_seen += 1
        return sitting.player

    def _failure(self, seat: int, when: str) -> BotFailure:
        return BotFailure(f"{SEAT_NAMES[seat]}'s bot, {self._names[seat]}, failed {when}.")
