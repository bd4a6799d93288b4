"""The bots and past policies that sit in beside a learner."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.selfplay.rollout import Sampler, Seating
from euchre_agents.settings.config import PoolConfig
from euchre_agents.settings.values import SNAPSHOT
from euchre_env.engine.cards import NONE

# The learner always has seat 0. The dealer is drawn at random, so the seats need not be.
_PARTNER, _OPPONENTS = [2], [1, 3]


class Pool:
    """`snapshots` are weights files, which `load` makes policies of when they are first seated."""

    def __init__(
        self, config: PoolConfig, bots: Mapping[str, Bot], load: Callable[[bytes], AnyPolicy]
    ) -> None:
        self.config, self.bots, self._load = config, bots, lru_cache(config.snapshots)(load)
        self.snapshots: list[bytes] = []
        self.has_sat = False

    def seated(self, seating: Seating, random: np.random.Generator) -> Seating:
        """`seating`, with the pool's members in their share of the seats."""
        pool, tables = self.config, len(seating.holders)
        opponent_draws, partner_draws = random.random((2, tables))
        if not pool.has_roles:  # one draw for both, read from either end, so never both at a table
            partner_draws = 1 - opponent_draws
        members = np.full_like(seating.members, NONE)
        for seats, names, is_drawn in (
            (_OPPONENTS, pool.opponents, opponent_draws < pool.opponent_share),
            (_PARTNER, pool.partners, partner_draws < pool.partner_share),
        ):
            if is_drawn.any():
                drawn = random.choice([pool.members.index(n) for n in names or pool.bots], tables)
                members[np.ix_(is_drawn, seats)] = drawn[is_drawn, None]
        players = [self._snapshot(random) if n == SNAPSHOT else self.bots[n] for n in pool.members]
        holders = np.where(members == NONE, seating.holders, len(seating.players) + members)
        self.has_sat = True
        return Seating([*seating.players, *players], holders, seating.drawn, members)

    def remember(self, snapshot: bytes) -> None:
        """Add a snapshot, and drop the oldest if there are too many."""
        self.snapshots = [*self.snapshots, snapshot][-self.config.snapshots :]

    def _snapshot(self, random: np.random.Generator) -> Sampler:
        snapshot = self.snapshots[random.integers(len(self.snapshots))]
        return Sampler(self._load(snapshot), self.config.temperature, frozen=True)
