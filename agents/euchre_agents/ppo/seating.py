"""Who partners and who opposes the learner."""

from collections.abc import Mapping

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.ppo.config import SNAPSHOT, PoolConfig
from euchre_agents.support.tensor_file import Arrays, filed_under, section
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import NUM_SEATS, Ints

LEARNER = NONE  # in a seating; any other number is an index into the pool's members
# The learner always has seat 0. The dealer is drawn at random, so the seats need not be.
_PARTNER, _OPPONENTS = 2, [1, 3]


class Pool:
    """The named bots and the run's own past policies, which sit in at some of the tables."""

    def __init__(self, config: PoolConfig, bots: Mapping[str, Bot]) -> None:
        self.config, self.bots = config, bots
        self.keeps_snapshots = SNAPSHOT in config.members
        self.snapshots: list[Arrays] = []
        self._players: dict[int, PolicyBot] = {}  # of the snapshots, made when first seated

    def seating(self, tables: int, random: np.random.Generator) -> Ints:
        """Who holds each seat at each table."""
        pool = self.config
        opponent_lots, partner_lots = random.random((2, tables))
        if not pool.has_roles:  # one lot for both, read from either end, so never both at a table
            partner_lots = 1 - opponent_lots
        seating = np.full((tables, NUM_SEATS), LEARNER)
        for seats, names, drawn in (
            (_OPPONENTS, pool.opponents, opponent_lots < pool.opponent_share),
            ([_PARTNER], pool.partners, partner_lots < pool.partner_share),
        ):
            if drawn.any():
                members = random.choice([pool.members.index(n) for n in names or pool.bots], tables)
                seating[np.ix_(drawn, seats)] = members[drawn, None]
        return seating

    def members(self, learner: AnyPolicy, random: np.random.Generator) -> list[Bot]:
        """The bots that a seating's numbers stand for, in this update."""
        return [
            self._snapshot(learner, random) if name == SNAPSHOT else self.bots[name]
            for name in self.config.members
        ]

    def remember(self, policy: AnyPolicy) -> None:
        """Add a snapshot, and drop the oldest if there are too many."""
        if self.keeps_snapshots:
            self.snapshots = [*self.snapshots, policy.weights][-self.config.snapshots :]
            self._players.clear()

    def state(self) -> Arrays:
        filed = (filed_under(f"snapshot_{i}", each) for i, each in enumerate(self.snapshots))
        return {name: array for arrays in filed for name, array in arrays.items()}

    def restore(self, arrays: Arrays) -> None:
        saved = (section(arrays, f"snapshot_{i}") for i in range(self.config.snapshots))
        self.snapshots = [weights for weights in saved if weights]
        self._players.clear()

    def _snapshot(self, learner: AnyPolicy, random: np.random.Generator) -> Bot:
        if not self.snapshots:
            return PolicyBot(learner)
        index = int(random.integers(len(self.snapshots)))
        if index not in self._players:
            self._players[index] = PolicyBot(learner.with_weights(self.snapshots[index]))
        return self._players[index]
