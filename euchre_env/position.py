"""The public facts of a table record, as Python values."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from euchre_env.engine.batch import UNSAFE, checked_legal, copied
from euchre_env.engine.bits import members
from euchre_env.engine.cards import CALL, CALL_ALONE, NONE, PASS
from euchre_env.engine.soundness import MOVERS_VIEWS, TABLES, VIEWS, first_unfit
from euchre_env.engine.table import GAME_OVER, RULES, TABLE, Tables
from euchre_env.errors import EuchreError
from euchre_env.rules import Rules

PHASE_NAMES = ("round_1", "round_2", "discard", "play", "hand_over", "game_over")
_UNSOUND = "is not a position of any game: its fields are out of range or disagree."


def checked_views(views: Any, movers: bool = True) -> Tables:
    """`views` as kernels take them, if each is the view of a seat that has a move to make.

    Without `movers`, any seat's view will do, also of a finished hand.
    """
    return checked_records(views, MOVERS_VIEWS if movers else VIEWS)


def checked_records(records: Any, wanted: int) -> Tables:
    """`records`, or a copy that kernels can take, if all are sound and of the `wanted` kind."""
    if not (isinstance(records, np.ndarray) and records.ndim == 1 and records.dtype == TABLE):
        found = type(records).__name__
        if isinstance(records, np.ndarray):
            found = f"array of {records.dtype.name} with shape {records.shape}"
        raise EuchreError(
            "Expected a one-dimensional array of table records, such as BatchEnv.views() or "
            f"view.record, but got: {found}."
        )
    plain: Tables = np.asarray(records)
    if not plain.flags.carray:
        plain = copied(plain)
    if (row := first_unfit(plain, wanted)) != NONE:
        raise EuchreError(f"Record {row} {_fault(plain[row : row + 1], wanted)}")
    return plain


def unsafe_record() -> EuchreError:
    return EuchreError(f"The record {_UNSOUND}")


def _fault(record: Tables, wanted: int) -> str:
    viewer, to_act = record["viewer"].item(), record["to_act"].item()
    if first_unfit(record, VIEWS if viewer != NONE else TABLES) != NONE:
        return _UNSOUND
    if wanted == TABLES:
        return "is one seat's view, where a whole table is needed."
    if viewer == NONE:
        return "is a whole table, not a seat's view. Use BatchEnv.views() or game.view(seat)."
    if to_act == NONE:
        return "is of a finished hand, in which no seat has a move to make."
    return f"is the view of seat {viewer}, but seat {to_act} is to act. Use game.view(game.to_act)."


@lru_cache(256)
def unpacked_rules(packed: tuple[int, ...]) -> Rules:
    """`Rules.unpacked` of a record's values. It is cached, since building `Rules` is slow."""
    return Rules.unpacked(np.array(packed, RULES))


class Move(NamedTuple):
    seat: int
    action: int


def number_field(name: str) -> Any:
    """A read-only attribute for one number of a position's record, with None in place of NONE."""

    def read(position: "Position") -> Any:
        value = position.record[name].item()
        return None if value == NONE else value

    return property(read)


def _pair_field(name: str) -> Any:
    return property(lambda position: tuple(position._field(name)))


class Position:
    """What everyone at the table knows. `Game`, `View` and `FinishedHand` add to it.

    Cards and actions are ids, suits are 0 to 3, and pairs are (team 0, team 1).
    """

    to_act: int | None = number_field("to_act")  # None when no seat has a move to make
    dealer: int = number_field("dealer")
    upcard: int = number_field("upcard")
    trump: int | None = number_field("trump")
    maker: int | None = number_field("maker")
    sitting_out: int | None = number_field("sitting_out")  # a loner's partner
    hands_played: int = number_field("hands_played")  # finished ones, thrown in or played out
    tricks_won: tuple[int, int] = _pair_field("tricks")
    points: tuple[int, int] = _pair_field("points")  # for this hand: (0, 0) until it is over
    score: tuple[int, int] = _pair_field("score")

    def __init__(self, record: Tables) -> None:
        self.record = record  # an array of one TABLE, for kernels

    def _field(self, name: str) -> Any:
        return self.record[name].tolist()[0]

    @property
    def rules(self) -> Rules:
        return unpacked_rules(self._field("rules"))

    @cached_property
    def _players(self) -> int:
        return self.rules.players

    @property
    def phase(self) -> str:
        """One of `PHASE_NAMES`."""
        return PHASE_NAMES[int(self._field("phase"))]

    @property
    def alone(self) -> bool:
        return self.sitting_out is not None

    @property
    def ordered_up(self) -> bool:
        """Whether trump was made in round 1, so that the dealer took the upcard."""
        return self.maker is not None and self._field("passes") < self._players

    @property
    def bids(self) -> tuple[Move, ...]:
        """This hand's passes and its call, in order."""
        turns = range(self.dealer + 1, self.dealer + 1 + self._field("passes"))
        bids = [Move(turn % self._players, PASS) for turn in turns]
        if self.maker is not None:
            call = (CALL_ALONE if self.alone else CALL) + self._field("trump")
            bids.append(Move(self.maker, call))
        return tuple(bids)

    @property
    def plays(self) -> tuple[Move, ...]:
        """This hand's cards in the order played."""
        moves = map(Move, self._field("players"), self._field("plays"))
        return tuple(moves)[: self._field("num_plays")]

    @property
    def tricks(self) -> tuple[tuple[Move, ...], ...]:
        """This hand's finished tricks."""
        plays, size = self.plays, self._players - self.alone
        return tuple(plays[end - size : end] for end in range(size, len(plays) + 1, size))

    @property
    def trick(self) -> tuple[Move, ...]:
        """The cards of the trick in progress."""
        return self.plays[self._field("num_plays") - self._field("trick_size") :]

    @property
    def trick_winners(self) -> tuple[int, ...]:
        return tuple(seat for seat in self._field("trick_winners") if seat != NONE)

    @property
    def is_over(self) -> bool:
        return bool(self._field("phase") == GAME_OVER)

    def legal_actions(self) -> list[int]:
        """The ids of the legal moves, sorted. In a view, empty unless its seat is to act."""
        if (actions := checked_legal(self.record)) == UNSAFE:
            raise unsafe_record()
        return members(actions)
