"""Experience replay: decisions that are kept from one update to the next."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from euchre_agents.network.trainable.inputs import Context
from euchre_agents.selfplay.batch import Batch, Decisions
from euchre_env.engine.cards import NONE
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count

# What is kept of a decision, and in how small a type.
_COLUMNS = {
    "positions": None,
    "probabilities": np.float32,
    "chosen": np.int8,
    "rewards": np.float32,
    "players": np.int16,
    "is_last": np.bool_,
}


@dataclass(eq=False)
class Buffer:
    """The latest `capacity` decisions, or as a `reservoir`, an even sample of all that were added.

    With `keep_next` it also keeps each seat's next decision, in twice the room, so that a sample
    has `next`. It draws from torch's generator.
    """

    capacity: int
    reservoir: bool = False
    keep_next: bool = False
    seen: int = 0
    # Each has a row for each decision, and in it the decision's own value and then its next's.
    columns: dict[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    context: Context | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 1 <= self.capacity == int(self.capacity):
            raise EuchreError(f"A Buffer's capacity is a whole number, not {self.capacity!r}.")
        self.capacity = int(self.capacity)

    def __len__(self) -> int:
        return min(self.seen, self.capacity)

    def add(self, batch: Batch) -> None:
        slots = self.seen + np.arange(len(batch))
        if self.reservoir:  # the nth decision takes one of n slots, most of which do not exist
            drawn = torch.rand(len(batch), dtype=torch.float64).numpy() * (slots + 1)
            slots = np.where(slots < self.capacity, slots, drawn.astype(np.int64))
        else:
            slots %= self.capacity
        self.seen, self.context = self.seen + len(batch), batch.context
        kept, slots = batch[slots < self.capacity], slots[slots < self.capacity]
        parts = [kept, kept.next] if self.keep_next else [kept]
        for name, kind in _COLUMNS.items():
            for number, part in enumerate(parts):
                values = part.column(name)
                column = self._column(name, (len(parts), *values.shape[1:]), kind or values.dtype)
                raw = f"V{column.itemsize}"  # numpy would copy a record field by field
                column.view(raw)[slots, number] = values.astype(column.dtype, copy=False).view(raw)

    def sample(self, size: int) -> Batch:
        """`size` decisions, drawn with replacement. Each counts as a hand of its own."""
        if self.context is None or not len(self):
            raise EuchreError("This Buffer is empty. Add a batch before you sample it.")
        slots = torch.randint(len(self), [checked_count("size", size)]).numpy()
        found = {
            name: column.take(slots, axis=0).reshape(-1, *column.shape[2:])
            for name, column in self.columns.items()
        }
        for name in ("chosen", "players"):
            found[name] = found[name].astype(np.int64)
        step = 1 + self.keep_next
        rows, next_rows = step * np.arange(size), np.full(step * size, NONE)
        if self.keep_next:
            next_rows[rows] = np.where(found["is_last"][rows], NONE, rows + 1)
        decisions = Decisions(**found, hands=np.arange(size).repeat(step), next_rows=next_rows)
        sides = 1 - 2 * (found["positions"]["to_act"][rows] & 1)
        return Batch(decisions, rows, sides * found["rewards"][rows], self.context)

    def _column(self, name: str, shape: tuple[int, ...], kind: Any) -> NDArray[Any]:
        """With room for all the rows. It grows as it fills, so that early checkpoints are small."""
        old = self.columns.setdefault(name, np.zeros((0, *shape), kind))
        if len(old) < len(self):
            self.columns[name] = np.zeros((min(2 * len(self), self.capacity), *shape), kind)
            self.columns[name][: len(old)] = old
        return self.columns[name]
