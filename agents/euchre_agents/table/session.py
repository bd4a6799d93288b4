"""One game at the table, a step at a time. The browser and the terminal both drive it."""

from collections import defaultdict
from typing import Literal, NamedTuple, TypeAlias

from euchre_agents.table.seating import SEAT_NAMES, SOUTH, Bench, Setup
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.game import FinishedHand, Game
from euchre_env.notation import parse_action
from euchre_env.view import View

# What the table waits for: the person's move, a bot's move, a look at a finished trick, a look
# at a finished hand, or nothing more.
Stage: TypeAlias = Literal["move", "bot", "trick", "review", "over"]


class OutOfTurnError(EuchreError):
    """Something asked of the table at the wrong moment. Nothing is changed."""


class BotFailure(EuchreError):
    """A bot raised or moved illegally."""

    @property
    def details(self) -> str:
        """What went wrong. It may name the bot's cards, so it is no part of the message."""
        return f"{type(self.__cause__).__name__}: {self.__cause__}"


class Decision(NamedTuple):
    """A choice that South had, and the move it made."""

    view: View
    action: int


def _in_second_person(refusal: str) -> str:
    for third, second in ((f"Seat {SOUTH}", "You"), ("its hand", "your hand"), (" it ", " you ")):
        refusal = refusal.replace(third, second)
    return refusal


class Session:
    """A game seen from South. Other seats' cards leave it only in finished hands."""

    def __init__(self, setup: Setup, bench: Bench, game: Game) -> None:
        self.setup = setup
        self.bench = bench
        self.step = 0  # counts changes, so that a stale or doubled request can be told
        self._game = game
        self._trick_on_table = False
        self._hand_on_table = False  # `Game` has dealt the next hand, which nobody sees yet
        self._decisions: defaultdict[int, list[Decision]] = defaultdict(list)

    @property
    def stage(self) -> Stage:
        if self._trick_on_table:
            return "trick"
        if self._hand_on_table:
            return "over" if self._game.is_over else "review"
        return "move" if self._game.to_act == SOUTH and not self.setup.watching else "bot"

    @property
    def view(self) -> View:
        """What South knows of the hand on the table."""
        return (self._game.history[-1] if self._hand_on_table else self._game).view(SOUTH)

    @property
    def hands_finished(self) -> int:
        return len(self._game.history)

    @property
    def hand_number(self) -> int:
        """The number of the hand on the table, from 1."""
        return self.hands_finished + (not self._hand_on_table)

    @property
    def players(self) -> list[str]:
        """The names for a record, by seat."""
        bots = list(self.setup.bots)
        if not self.setup.watching:
            bots[SOUTH] = "you"
        return [f"{seat} ({bot})" for seat, bot in zip(SEAT_NAMES, bots, strict=True)]

    @property
    def winner(self) -> int | None:
        return self._game.winner

    @property
    def truncated(self) -> bool:
        return self._game.truncated

    @property
    def south_to_move(self) -> bool:
        return self.stage in ("move", "bot") and self._game.to_act == SOUTH

    def view_to_move(self) -> View:
        """South's view, for a hint. No other seat gets one: it would show that seat's cards."""
        if not self.south_to_move:
            raise OutOfTurnError("A hint needs South to be on move.")
        return self.view

    def play(self, action: int | str) -> None:
        """Make the person's move."""
        if self.stage != "move":
            raise OutOfTurnError("It is not your turn.")
        try:
            self._apply(parse_action(action))
        except IllegalActionError as error:
            raise IllegalActionError(_in_second_person(str(error))) from None

    def advance(self) -> None:
        """Take the next step that needs no choice: a bot's move, gathering a trick or dealing."""
        match self.stage:
            case "move":
                raise OutOfTurnError("The table is waiting for your move.")
            case "over":
                raise OutOfTurnError("The game is over. Start a new one.")
            case "bot":
                self._move_bot()
            case "trick":
                self._trick_on_table = False
                self.step += 1
            case "review":
                self._hand_on_table = False
                self.step += 1

    def finished_hand(self, number: int) -> FinishedHand:
        """Hand `number`, from 1, with its cards open."""
        if not 1 <= number <= self.hands_finished:
            raise OutOfTurnError("Only a finished hand can be reviewed.")
        return self._game.history[number - 1]

    def decisions(self, number: int) -> list[Decision]:
        """South's moves in hand `number`, without the forced ones."""
        return list(self._decisions.get(number, ()))

    def decision(self, number: int, index: int) -> Decision:
        if not 0 <= index < len(self.decisions(number)):
            raise OutOfTurnError("That hand had no such decision.")
        return self.decisions(number)[index]

    def hands_to_record(self) -> list[FinishedHand]:
        """The finished hands. The one in play is left out, as a record shows every card."""
        if not self.hands_finished:
            raise OutOfTurnError("There is nothing to save yet. Finish a hand first.")
        return list(self._game.history)

    def _move_bot(self) -> None:
        seat = self._game.to_act
        assert seat is not None
        name = self.setup.bots[seat]
        try:
            self._apply(parse_action(self.bench[name].act(self._game.view(seat))))
        except Exception as error:
            raise BotFailure(f"{SEAT_NAMES[seat]}'s bot, {name}, failed to move.") from error

    def _apply(self, action: int) -> None:
        before, number = self.view, self.hand_number
        self._game.apply(action)
        if len(before.legal_actions()) > 1:
            self._decisions[number].append(Decision(before, action))
        self._hand_on_table = self.hands_finished == number
        self._trick_on_table = len(self.view.trick_winners) > len(before.trick_winners)
        self.step += 1
