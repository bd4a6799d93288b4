"""One game at the table, a step at a time. The browser and the terminal both drive it."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from euchre_agents.table.players import Players
from euchre_agents.table.seating import SEAT_NAMES, SOUTH, Bench, Setup
from euchre_env.errors import EuchreError, IllegalActionError
from euchre_env.game import FinishedHand, Game
from euchre_env.notation import parse_action
from euchre_env.records.writing import MAX_DEALS, egn_text, to_egn
from euchre_env.view import View

# What the table waits for: the person's move, a bot's move, a look at a finished trick, a look
# at a finished hand, or nothing more.
Stage: TypeAlias = Literal["move", "bot", "trick", "review", "over"]


class OutOfTurnError(EuchreError):
    """Something asked of the table at the wrong moment. Nothing is changed."""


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
        self.step = 0  # counts changes, so that a stale or repeated request is noticed
        self.moves: list[int] = []  # every seat's; never sent, since the discard is among them
        self.seed = game.seed
        self.lock = threading.RLock()  # held to read or change the game, never while bots think
        self.turn = threading.Lock()  # held by the one request that may move the game on
        self._game = game
        self._players = Players(setup, bench, game.history)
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
    def notes(self) -> list[str]:
        """A sentence for each policy at the table that never trained under these rules."""
        return self.bench.choose_rules([*self.setup.bots, self.setup.coach], self.setup.rules)[1]

    @property
    def south_to_move(self) -> bool:
        return self.stage in ("move", "bot") and self._game.to_act == SOUTH

    @property
    def under_way(self) -> bool:
        """Whether the game is unfinished, and South has made a choice or seen a hand through."""
        return self.stage != "over" and bool(self.hands_finished or self._decisions)

    def check_step(self, step: int) -> None:
        if step != self.step:
            raise OutOfTurnError("The game has moved on since this page last saw it.")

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
            self._move(parse_action(action))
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
                self._move(self._players.move(self._game.view(self._game.to_act or 0)))
            case "trick" | "review":
                self._clear_table()

    def replay(self, moves: Iterable[int | str], step: int) -> None:
        """Bring a new session to where another stood after `moves`, at `step`. No bot is asked."""
        for move in moves:
            while self.stage in ("trick", "review"):
                self._clear_table()
            self._apply(parse_action(move))
        while self.step < step and self.stage in ("trick", "review"):
            self._clear_table()
        if self.step != step:
            raise OutOfTurnError(f"These moves do not lead to step {step}.")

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

    def records(self) -> list[str]:
        """The texts of EGN files: one, unless the game is too long for the format.

        The hand in play is left out, as a record shows every card.
        """
        if not (hands := self._game.history):
            raise OutOfTurnError("There is nothing to save yet. Finish a hand first.")
        bots = self.setup.players
        names = [f"{name} ({bots.get(seat, 'you')})" for seat, name in enumerate(SEAT_NAMES)]
        parts = (hands[start : start + MAX_DEALS] for start in range(0, len(hands), MAX_DEALS))
        return [egn_text(to_egn(part, names)) for part in parts]

    def _move(self, action: int) -> None:
        self._apply(action)
        if self._hand_on_table:
            self._players.show_finished_hands()

    def _apply(self, action: int) -> None:
        with self.lock:
            before, number = self.view, self.hand_number
            self._game.apply(action)
            self.moves.append(action)
            if len(before.legal_actions()) > 1:
                self._decisions[number].append(Decision(before, action))
            self._hand_on_table = self.hands_finished == number
            self._trick_on_table = len(self.view.trick_winners) > len(before.trick_winners)
            self.step += 1

    def _clear_table(self) -> None:
        """Gather the finished trick, or else put the finished hand away."""
        with self.lock:
            if self._trick_on_table:
                self._trick_on_table = False
            else:
                self._hand_on_table = False
            self.step += 1
