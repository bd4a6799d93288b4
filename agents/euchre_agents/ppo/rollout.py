"""Playing one hand at every table, and keeping the learner's decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import Bot
from euchre_agents.network.code import CODE, Codes
from euchre_agents.network.layers import Floats
from euchre_agents.network.policy import Policy
from euchre_agents.ppo import hands
from euchre_env import BatchEnv
from euchre_env.engine.batch import mover_views
from euchre_env.engine.table import Ints


@dataclass
class Decisions:
    """The learner's unforced moves, hand after hand, each hand's in the order played."""

    codes: Codes
    probabilities: Floats  # of each choice, under the policy that played
    chosen: Ints
    phases: NDArray[np.int8]
    sides: Floats  # +1 where team 0 moved, -1 where team 1 did
    rewards: Floats  # of the whole hand, to team 0
    is_last: NDArray[np.bool_]  # of its hand

    def __len__(self) -> int:
        return len(self.chosen)

    def split(self, parts: int) -> list[Self]:
        """`parts` runs of whole hands. The hands are independent, so no shuffle is needed."""
        ends = np.concatenate([[0], np.flatnonzero(self.is_last) + 1])
        cuts = ends[np.linspace(0, len(ends) - 1, parts + 1).astype(int)]
        return [
            type(self)(*(getattr(self, field.name)[start:end] for field in fields(self)))
            for start, end in pairwise(cuts)
        ]


def play_hands(
    env: BatchEnv,
    policy: Policy,
    strangers: Sequence[Bot],
    seating: Ints,
    stakes: hands.Doubles,
    sharpness: int = 1,
    watch: Callable[[Ints], None] = lambda rows: None,
) -> Decisions:
    """Play each table's hand until its points are settled.

    `seating[table, seat]` is `LEARNER` or an index into `strangers`, and `stakes[table]` gives
    team 0's reward for each result. `watch` is shown the rows where the learner is about to move.
    """
    tables, steps = env.tables, list[tuple[NDArray[Any], ...]]()
    rows, movers = hands.skip_to_decisions(tables, np.arange(len(tables)), seating)
    while len(rows):
        for index, stranger in enumerate(strangers):
            if len(theirs := rows[movers == index]):
                env.move(theirs, stranger.act_batch(mover_views(tables, theirs)))
        ours = rows[movers == hands.LEARNER]
        watch(ours)
        codes = np.empty(len(ours), CODE)
        hands.encode_decisions(tables, ours, seating, codes, policy.detailed)
        probabilities = policy.probabilities(codes)
        chosen = hands.sample_choices(tables, ours, probabilities, sharpness)
        phases, seats = tables["phase"][ours], tables["to_act"][ours]
        # As plain bytes, records are copied whole and not field by field.
        steps.append((ours, codes.view(f"V{CODE.itemsize}"), probabilities, chosen, phases, seats))
        env.move(ours, codes["actions"][np.arange(len(ours)), chosen].astype(np.int64))
        rows, movers = hands.skip_to_decisions(tables, rows, seating)

    columns = [np.concatenate(column) for column in zip(*steps, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    rows, codes, probabilities, chosen, phases, seats = (c.take(order, axis=0) for c in columns)
    return Decisions(
        codes=codes.view(CODE),
        probabilities=probabilities,
        chosen=chosen,
        phases=phases,
        sides=(1 - 2 * (seats & 1)).astype(np.float32),
        rewards=stakes[rows, 4 + hands.net_points(tables)[rows]].astype(np.float32),
        is_last=np.diff(rows, append=-1) != 0,
    )
