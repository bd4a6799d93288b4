"""The tables of one rank: their rules, who sits at them, and what a hand is worth there.

Nothing is left in play between updates, and every draw is keyed on the seed, the rank and the
update's number. So a checkpoint needs no tables and no random state to resume exactly.
"""

from collections.abc import Sequence

import numpy as np

from euchre_agents.bots.base import Bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.loading import load_bot
from euchre_agents.network.policy import Policy
from euchre_agents.ppo import hands
from euchre_agents.ppo.config import SNAPSHOT, Config
from euchre_agents.ppo.learner import section
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import SecondThread
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.replays import play_and_replay
from euchre_agents.ppo.rollout import Decisions, play_hands
from euchre_agents.tensor_file import Arrays
from euchre_agents.win_chance import TYPICAL_HANDS, Chances, fit_chances
from euchre_env import BatchEnv
from euchre_env.engine.cards import NONE
from euchre_env.engine.table import Ints, Tables

_MEMORY = 0.98  # share of the tally of results that outlives an update


class SelfPlay:
    def __init__(self, config: Config, ranks: Ranks) -> None:
        self.config, self.ranks = config, ranks
        rule_sets, half = config.rule_sets, config.ppo.tables // 2
        self.rule_set_of = np.arange(half) % len(rule_sets)
        # Two halves, always, so that one thread and two play the same hands.
        self.envs = [BatchEnv(half, [rule_sets[i] for i in self.rule_set_of], 0) for _ in range(2)]
        self.named = {name: load_bot(name) for name in config.pool.bots if name != SNAPSHOT}
        self.snapshots: list[Policy] = []
        # For each rule set, how often the dealer's team has lately netted -4 to +4.
        self.results = np.tile(1000 * TYPICAL_HANDS, (len(rule_sets), 1))

    def collect(self, policy: Policy, update: int, second: SecondThread) -> list[Decisions]:
        """Play a hand at every table, and return the decisions in minibatches."""
        chances = [fit_chances(results) for results in self.results]
        first_half = second.submit(self._play, policy, chances, update, 0)
        second_half = self._play(policy, chances, update, 1)
        halves = first_half.result(), second_half
        tally = self.ranks.total(np.add(*(self._tally(env.tables) for env in self.envs)))
        self.results = _MEMORY * self.results + tally
        parts = max(1, round(self.config.ppo.tables / 2 / self.config.ppo.minibatch_hands))
        return [batch for half in halves for batch in half.split(parts)]

    def remember(self, policy: Policy) -> None:
        """Add a snapshot to the pool, if the pool is used, and drop the oldest when it is full."""
        pool = self.config.pool
        if SNAPSHOT in pool.bots and pool.opponent_share + pool.partner_share:
            self.snapshots = [*self.snapshots, policy][-pool.snapshots :]

    def _play(
        self, policy: Policy, chances: Sequence[Chances], update: int, half: int
    ) -> Decisions:
        env = self.envs[half]
        random = np.random.default_rng([self.config.seed, self.ranks.rank, update, half])
        env.restart(random.integers(2**63, size=env.num_tables))
        hands.draw_scores(env.tables)
        stakes = np.empty((env.num_tables, 9))
        for index, table in enumerate(chances):
            rows = np.flatnonzero(self.rule_set_of == index)
            stakes[rows] = hands.stakes(env.tables.take(rows), table, self.config.reward == "win")
        strangers, seating = self._strangers(policy, random), self.seating(random)
        if (replays := self.config.replays).enabled:
            return play_and_replay(env, policy, strangers, seating, stakes, replays, random)
        return play_hands(env, policy, strangers, seating, stakes)

    def _strangers(self, policy: Policy, random: np.random.Generator) -> Sequence[Bot]:
        snapshots = self.snapshots or [policy]
        return [
            PolicyBot(snapshots[random.integers(len(snapshots))])
            if name == SNAPSHOT
            else self.named[name]
            for name in self.config.pool.bots
        ]

    def seating(self, random: np.random.Generator) -> Ints:
        """Who holds each seat at half the tables. The dealer is random, so seats need not be."""
        pool, size = self.config.pool, len(self.rule_set_of)
        lots, strangers = random.random(size), random.integers(len(pool.bots), size=size)
        seating = np.full((size, 4), hands.LEARNER)
        opposed, partnered = lots < pool.opponent_share, 1 - lots <= pool.partner_share
        seating[opposed, 1] = seating[opposed, 3] = strangers[opposed]
        seating[partnered, 2] = strangers[partnered]
        return seating

    def _tally(self, tables: Tables) -> Ints:
        nets = hands.net_points(tables) * (1 - 2 * (tables["dealer"] & 1))
        counts = np.bincount(9 * self.rule_set_of + 4 + nets, minlength=self.results.size)
        return counts.reshape(self.results.shape)

    def habits(self) -> Figures:
        """How the last hands went, at all tables."""
        tables = np.concatenate([env.tables for env in self.envs])
        called = tables["maker"] != NONE
        made = (hands.net_points(tables) * (1 - 2 * (tables["maker"] & 1)))[called]
        calls = max(len(made), 1)
        return {
            "play/call_rate": len(made) / (len(made) + tables["passes"].sum()),
            "play/round_1_call_rate": np.mean(called & (tables["passes"] < 4)).item(),
            "play/thrown_in_rate": np.mean(~called).item(),
            "play/euchre_rate": np.sum(made < 0) / calls,
            "play/march_rate": np.sum(made > 1) / calls,
            "play/loner_rate": np.sum(tables["sitting_out"] != NONE) / calls,
        }

    def state(self) -> Arrays:
        arrays = {"results": self.results}
        for index, snapshot in enumerate(self.snapshots):
            arrays |= {f"snapshot_{index}/{key}": array for key, array in snapshot.weights.items()}
        return arrays

    def restore(self, arrays: Arrays) -> None:
        self.results = arrays.get("results", self.results)
        saved = (section(arrays, f"snapshot_{i}") for i in range(self.config.pool.snapshots))
        self.snapshots = [Policy(weights) for weights in saved if weights]
