"""What one seat knows."""

from typing import Any

from euchre_env.engine.bits import members
from euchre_env.engine.table import Tables
from euchre_env.position import Position, copied


class View(Position):
    """A read-only snapshot for one seat. Other hands and the seed are absent, not just hidden."""

    def __init__(self, record: Tables) -> None:
        """Copy `record`, an array of one view such as `views[row : row + 1]`."""
        record = copied(record)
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
