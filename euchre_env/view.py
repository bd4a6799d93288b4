"""What one seat knows."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

from euchre_env.engine.bits import members
from euchre_env.engine.cards import DECK, left_bower
from euchre_env.engine.table import Tables
from euchre_env.errors import DealError
from euchre_env.notation import parse_card
from euchre_env.position import Position, checked_views, copied
from euchre_env.view_dict import view_dict, view_record

_SUITS_IN = [tuple(members(bits)) for bits in range(16)]


class View(Position):
    """A read-only snapshot for one seat. Other hands and the seed are absent, not just hidden."""

    def __init__(self, record: Tables) -> None:
        """Copy `record`, an array of one view such as `views[row : row + 1]`."""
        record = copied(checked_views(record, movers=False))
        if len(record) != 1:
            raise DealError(
                f"A View takes one record, not {len(record)}. Use views[row : row + 1]."
            )
        record.flags.writeable = False
        object.__setattr__(self, "record", record)

    @property
    def seat(self) -> int:
        return int(self._field("viewer"))

    @property
    def hand(self) -> tuple[int, ...]:
        """The cards that the seat holds now, sorted by id."""
        return tuple(members(self._field("hands")[self.seat]))

    @property
    def discard(self) -> int | None:
        """The card that this seat put away as dealer."""
        return self._optional("discard")

    @property
    def unseen(self) -> tuple[int, ...]:
        """The cards that the seat has not held, seen played or seen as the upcard."""
        seen = sum(self._field("hands")) | sum(self._field("played")) | 1 << self.upcard
        if (discard := self.discard) is not None:
            seen |= 1 << discard
        return tuple(members(DECK & ~seen))

    @property
    def voids(self) -> tuple[tuple[int, ...], ...]:
        """By seat, the suits that it has failed to follow in this hand."""
        return tuple([_SUITS_IN[bits] for bits in self._field("voids")])

    @property
    def points(self) -> tuple[int, int]:
        """What each team scored in this hand: (0, 0) until it is over."""
        return tuple(self._field("points"))

    @property
    def thrown_in_run(self) -> int:
        """How many of the last hands in a row were thrown in."""
        return int(self._field("thrown_in_run"))

    def effective_suit(self, card: SupportsIndex | str) -> int:
        """The suit that `card` counts as: once trump is made, the left bower is a trump."""
        card, trump = parse_card(card), self.trump
        return trump if trump is not None and card == left_bower(trump) else card // 6

    def to_dict(self) -> dict[str, Any]:
        """The attributes by name, ready for JSON, with cards and actions as words."""
        return view_dict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "View":
        """The view whose `to_dict` gave `data`."""
        return cls(view_record(data))

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"A View is read-only: cannot set {name}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self.record,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and bool(self.record[0] == other.record[0])

    def __hash__(self) -> int:
        return hash((self.seat, self.hand, self.upcard, self.bids, self.plays))

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}: {self.phase}, score {self.score}>"
