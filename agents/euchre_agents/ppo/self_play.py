"""The tables of one rank. An episode is one hand, from a random score.

Nothing is left in play between updates, and every draw is keyed on the seed, the rank and the
update's number. So a checkpoint needs no tables and no random state to resume exactly.
"""

import numpy as np

from euchre_agents.analysis.playout import Shortcuts
from euchre_agents.network.policy import AnyPolicy, Policy
from euchre_agents.ppo.advantages import find_estimator
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.held_inputs import HeldInputs
from euchre_agents.ppo.losses import Figures
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rewards import Points, Reward, UserReward, WinChance
from euchre_agents.ppo.rollout import Episodes, Rollout
from euchre_agents.ppo.seating import Pool
from euchre_agents.ppo.table_rules import TableRules
from euchre_agents.support.tensor_file import Arrays
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import below, mix
from euchre_env.engine.dealing import start_game
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import NUM_SEATS, TABLE, Ints, Tables

_SCORE_STREAM = 2  # of a table's seed; dealing uses 0 and 1


class SelfPlay:
    def __init__(self, config: Config, ranks: Ranks, held: HeldInputs | None = None) -> None:
        held = held or HeldInputs.gather(config)
        self.config, self.ranks = config, ranks
        self.rules = TableRules(config.rule_sets, config.random_rules, config.ppo.tables)
        self.starts: Tables = np.zeros(config.ppo.tables, TABLE)

        self.reward: Reward
        if config.reward == "win":
            self.reward = WinChance(self.rules.groups, ranks)
        elif config.reward == "points":
            self.reward = Points()
        else:
            self.reward = UserReward(config.reward, held.function(config.reward))
        self.pool = Pool(config.pool, {name: held.bot(name) for name in config.pool.named})
        self._only_our_bots = not any(map(held.runs_code, config.pool.named))
        self._style = find_estimator(config.method).style(config)
        if self.reward.needs_tricks:
            self._style = self._style._replace(shortcuts=Shortcuts.NONE)
        self._last = self.starts[:0], np.zeros(0, np.int64), np.zeros(0, np.float32)

    def play(self, policy: AnyPolicy, update: int, workers: Workers) -> Rollout:
        """Play a hand at every table, and return the learner's decisions."""
        random = np.random.default_rng([self.config.seed, self.ranks.rank, update])
        self.starts["rules"] = self.rules.draw(random)
        _deal(self.starts, random.integers(2**63, size=len(self.starts)))
        episodes = Episodes(
            starts=self.starts,
            seating=self.seating(random),
            policy=policy,
            members=self.pool.members(policy, random),
            payoff=self.reward.payoff(self.starts),
            style=self._style,
            on_threads=self._only_our_bots and isinstance(policy, Policy),
        )
        rollout, ends, nets, rewards = episodes.play(workers)
        self.reward.observe(ends, nets)
        self._last = ends, nets, rewards
        return rollout

    def collect(self, policy: AnyPolicy, update: int, second: Workers) -> list[Rollout]:
        """As `play`, in minibatches."""
        return self.play(policy, update, second).split(self.config.ppo.minibatches)

    def seating(self, random: np.random.Generator) -> Ints:
        return self.pool.seating(len(self.starts), random)

    def remember(self, policy: AnyPolicy) -> None:
        self.pool.remember(policy)

    def habits(self) -> Figures:
        """How the last hands went, at all tables."""
        tables, nets, rewards = self._last
        if not len(tables):
            return {}
        called = tables["maker"] != NONE
        made = np.where(tables["maker"] & 1, -nets, nets)[called]
        calls = max(len(made), 1)
        figures = {
            "reward/mean": rewards.mean(),
            "play/call_rate": len(made) / (len(made) + tables["passes"].sum()),
            "play/round_1_call_rate": np.mean(called & (tables["passes"] < NUM_SEATS)),
            "play/thrown_in_rate": np.mean(~called),
            "play/euchre_rate": np.sum(made < 0) / calls,
            "play/march_rate": np.sum(made > 1) / calls,
            "play/loner_rate": np.sum(tables["sitting_out"] != NONE) / calls,
        }
        return {tag: float(value) for tag, value in figures.items()}

    def state(self) -> Arrays:
        return self.reward.state() | self.pool.state()

    def restore(self, arrays: Arrays) -> None:
        self.reward.restore(arrays)
        self.pool.restore(arrays)


@kernel
def _deal(tables: Tables, seeds: Ints) -> None:
    """Deal each table a hand at a random stage of its game, so that every score gets practice."""
    for row in range(len(tables)):
        table = tables[row]
        start_game(table, seeds[row])
        key, limit = mix(table.seed, _SCORE_STREAM), int(table.rules.target_score)
        if table.rules.hands:
            table.hands_played = below(mix(key, 2), table.rules.hands)
            limit = min(table.hands_played, 5) * 3 // 2 + 1  # about as wide as real leads get
        for team in range(2):
            table.score[team] = below(mix(key, team), limit)
