"""What one seat knows."""

import json
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np

from euchre_env.engine.batch import unseen_at
from euchre_env.engine.bits import members
from euchre_env.engine.cards import left_bower
from euchre_env.engine.table import TABLE, Tables
from euchre_env.errors import DealError
from euchre_env.notation import parse_card
from euchre_env.position import checked_views, number_field
from euchre_env.rendering.shown import ShownPosition
from euchre_env.view_dict import view_json, view_record


class View(ShownPosition):
    """A read-only snapshot for one seat. Other hands and the seed are absent, not just hidden."""

    seat: int = number_field("viewer")
    discard: int | None = number_field("discard")  # the card that this seat put away as dealer
    thrown_in_run: int = number_field("thrown_in_run")  # hands thrown in, one after another

    def __init__(self, record: Tables) -> None:
        """Copy `record`, an array of one view such as `views[row : row + 1]`."""
        record = checked_views(record, movers=False)
        if len(record) != 1:
            raise DealError(
                f"A View takes one record, not {len(record)}. Use views[row : row + 1]."
            )
        vars(self)["record"] = np.frombuffer(record.tobytes(), TABLE)  # which cannot be written to

    @property
    def hand(self) -> tuple[int, ...]:
        """The cards that the seat holds now, sorted by id."""
        return tuple(members(self._field("hands")[self.seat]))

    @property
    def unseen(self) -> tuple[int, ...]:
        """The cards that the seat has not held, seen played or seen as the upcard."""
        return tuple(members(unseen_at(self.record, 0)))

    @property
    def voids(self) -> tuple[tuple[int, ...], ...]:
        """By seat, the suits that it has failed to follow in this hand."""
        return tuple(tuple(members(suits)) for suits in self._field("voids")[: self._players])

    def effective_suit(self, card: SupportsIndex | str) -> int:
        """The suit that `card` counts as: once trump is made, the left bower is a trump."""
        card, trump = parse_card(card), self.trump
        return trump if trump is not None and card == left_bower(trump) else card // 6

    def to_dict(self) -> dict[str, Any]:
        """The attributes by name, ready for JSON, with cards and actions as words."""
        return dict(json.loads(view_json(self)))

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
