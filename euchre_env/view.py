"""What one seat knows."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np

from euchre_env.engine.bits import members
from euchre_env.engine.cards import DECK, NINES, NONE, left_bower
from euchre_env.engine.table import RULES, TABLE, Tables
from euchre_env.errors import DealError
from euchre_env.notation import parse_card
from euchre_env.position import checked_views
from euchre_env.rendering.shown import ShownPosition
from euchre_env.view_dict import view_json, view_record

_NAMES = TABLE.names or ()
_ARRAYS = [name for name in _NAMES if TABLE[name].shape]
_TWO_HANDED, _MISSING_RANKS = map((RULES.names or ()).index, ("two_handed", "missing_ranks"))


class View(ShownPosition):
    """A read-only snapshot for one seat. Other hands and the seed are absent, not just hidden."""

    def __init__(self, record: Tables) -> None:
        """Copy `record`, an array of one view such as `views[row : row + 1]`."""
        record = checked_views(record, movers=False)
        if len(record) != 1:
            raise DealError(
                f"A View takes one record, not {len(record)}. Use views[row : row + 1]."
            )
        vars(self)["record"] = np.frombuffer(record.tobytes(), TABLE)  # which cannot be written to

    @cached_property
    def _fields(self) -> dict[str, Any]:
        """Reading every field at once costs no more than reading a few one by one."""
        fields = dict(zip(_NAMES, self.record.item(), strict=True))
        for name in _ARRAYS:
            fields[name] = fields[name].tolist()
        return fields

    def _field(self, name: str) -> Any:
        return self._fields[name]

    def _optional(self, name: str) -> int | None:
        value: int = self._fields[name]
        return None if value == NONE else value

    @property
    def _players(self) -> int:
        return 2 if self._fields["rules"][_TWO_HANDED] else 4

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
        return tuple(members(self._unseen))

    @property
    def _unseen(self) -> int:
        field = self._fields
        seen = sum(field["hands"]) | sum(field["played"]) | 1 << field["upcard"]
        seen |= field["rules"][_MISSING_RANKS] * NINES
        return int(DECK & ~(seen if field["discard"] == NONE else seen | 1 << field["discard"]))

    @property
    def voids(self) -> tuple[tuple[int, ...], ...]:
        """By seat, the suits that it has failed to follow in this hand."""
        return tuple(tuple(members(suits)) for suits in self._field("voids")[: self._players])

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
