"""The tables of one rank. An episode is one hand, from a random score.

Nothing is left in play between calls, and every draw comes from the generator that is handed in.
So a checkpoint needs no tables and no random state to resume exactly.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.playout import Shortcuts
from euchre_agents.bots.base import Bot
from euchre_agents.network.trainable.inputs import Context
from euchre_agents.selfplay.players import Mixture, Player
from euchre_agents.selfplay.pool import Pool
from euchre_agents.selfplay.rewards import Reward
from euchre_agents.selfplay.rollout import Episodes, Rollout, Sampler, Seating, Style
from euchre_env.engine.cards import NONE
from euchre_env.engine.chance import below, mix
from euchre_env.engine.dealing import start_game
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import NUM_SEATS, RULES, TABLE, Ints, Tables
from euchre_env.errors import EuchreError
from euchre_env.rules import Rules

_SCORE_STREAM = 2  # of a table's seed; dealing uses 0 and 1

_LONGEST = 16  # points or hands. A longer game is like one of these until near its end.


class TableRules:
    """Tables whose hands end alike are a *group*. Each rule set is one, and random rules two."""

    def __init__(self, rule_sets: Sequence[Rules], random_share: float) -> None:
        self._rule_sets = np.array([rules.packed() for rules in rule_sets], RULES)
        self._random_share, self.seats = random_share, rule_sets[0].players
        self.num_groups = len(rule_sets) + 2 * bool(random_share)

    def draw(self, tables: int, random: np.random.Generator) -> tuple[NDArray[Any], Ints]:
        """The rules of each of `tables` for a hand, and its group."""
        numbers = np.arange(tables)
        groups = numbers % len(self._rule_sets)
        rules = self._rule_sets[groups]
        # Spread evenly by the golden ratio, since a minibatch is a run of tables.
        drawing = np.flatnonzero(numbers * (5**0.5 - 1) / 2 % 1 < self._random_share)
        if len(drawing):
            going_alone = np.arange(len(drawing)) % 4 > 0  # most house rules are about loners
            rules[drawing] = random_rules(going_alone, random)
            groups[drawing] = len(self._rule_sets) + going_alone
        return rules, groups


def random_rules(going_alone: NDArray[np.bool_], random: np.random.Generator) -> NDArray[Any]:
    """A `RULES` record for each of `going_alone`, with every other choice made at random."""
    rules = np.zeros(len(going_alone), RULES)

    def coins() -> NDArray[np.bool_]:
        return random.random(len(rules)) < 0.5

    rules["going_alone"] = going_alone
    rules["canadian_loner"] = going_alone & coins()
    for name in ("stick_the_dealer", "must_hold_trump", "may_discard_upcard", "lead_left_of_loner"):
        rules[name] = coins()
    rules["loner_euchre_points"] = 2 + 2 * coins()
    # Short games are drawn more often, since it is near the end that the score changes the play.
    lengths = 1 + random.integers(_LONGEST, size=(2, len(rules))).min(axis=0)
    by_hands = coins()
    rules["hands"] = np.where(by_hands, lengths, 0)
    rules["target_score"] = np.where(by_hands, Rules().target_score, lengths)
    return rules


class SelfPlay:
    """`find_bot` gives the bot of a name."""

    def __init__(
        self,
        rules: TableRules,
        reward: Reward,
        pool: Pool,
        context: Context,
        find_bot: Callable[[str], Bot],
    ) -> None:
        self.rules, self.reward, self.pool = rules, reward, pool
        self.context, self._find_bot = context, find_bot
        self.moves_made: list[int] = []  # since someone last emptied this
        self._last: Episodes | None = None

    def play(self, players: Any, hands: int, style: Style, random: np.random.Generator) -> Rollout:
        """One player for all seats, whom the pool may join, or a list by seat."""
        starts, groups = self._dealt(hands, random)
        by_seat = isinstance(players, list | tuple)
        if by_seat and len(players) != self.rules.seats:
            raise EuchreError(
                f"This game has {self.rules.seats} seats, so give one player or a list of "
                f"{self.rules.seats}, not of {len(players)}."
            )
        seating = self._seating(players if by_seat else [players] * self.rules.seats, hands, random)
        if not by_seat and self.pool.config.members:
            seating = self.pool.seated(seating, random)
        self._last = episodes = self._episodes(starts, groups, seating, style)
        rollout = episodes.play()
        self.reward.observe(episodes.ends, episodes.nets, groups)
        return rollout

    def match(self, one: Any, other: Any, hands: int, random: np.random.Generator) -> float:
        """The mean reward of `one` against `other`. Each deal is played from both sides."""
        starts, groups = self._dealt(-(-hands // 2), random)
        means = []
        for teams in ((one, other), (other, one)):
            seating = self._seating(teams * (self.rules.seats // 2), len(starts), random, True)
            episodes = self._episodes(starts, groups, seating, Style())
            episodes.play()
            means.append(float(episodes.results.mean()))
        return (means[0] - means[1]) / 2

    def habits(self) -> dict[str, float]:
        """How the last hands went, at all tables."""
        if self._last is None:
            return {}
        tables, nets = self._last.ends, self._last.nets
        called = tables["maker"] != NONE
        made = np.where(tables["maker"] & 1, -nets, nets)[called]
        calls = max(len(made), 1)
        metrics = {
            "reward/mean": self._last.results.mean(),
            "play/call_rate": len(made) / (len(made) + tables["passes"].sum()),
            "play/round_1_call_rate": np.mean(called & (tables["passes"] < self.rules.seats)),
            "play/thrown_in_rate": np.mean(~called),
            "play/euchre_rate": np.sum(made < 0) / calls,
            "play/march_rate": np.sum(made > 1) / calls,
            "play/loner_rate": np.sum(tables["sitting_out"] != NONE) / calls,
        }
        return {tag: float(value) for tag, value in metrics.items()}

    def _dealt(self, hands: int, random: np.random.Generator) -> tuple[Tables, Ints]:
        starts = np.zeros(hands, TABLE)
        starts["rules"], groups = self.rules.draw(hands, random)
        _deal(starts, random.integers(2**63, size=hands))
        return starts, groups

    def _episodes(self, starts: Tables, groups: Ints, seating: Seating, style: Style) -> Episodes:
        if self.reward.needs_tricks:
            style = style._replace(shortcuts=Shortcuts.NONE)
        payoff = self.reward.payoff(starts, groups)
        return Episodes(starts, seating, payoff, self.context, style, self.moves_made)

    def _seating(
        self, by_seat: Sequence[Any], hands: int, random: np.random.Generator, frozen: bool = False
    ) -> Seating:
        players: dict[int, Any] = {}  # by identity, so that each is asked once for all its seats
        holders, drawn = np.zeros((2, hands, NUM_SEATS), np.int64)
        for seat, entry in enumerate(by_seat):
            is_mixture = isinstance(entry, Mixture)
            candidates = entry.players if is_mixture else [entry]
            if is_mixture and entry.by == "team" and seat >= 2 and by_seat[seat - 2] is entry:
                drawn[:, seat] = drawn[:, seat - 2]
            elif is_mixture:
                drawn[:, seat] = random.choice(len(candidates), hands, p=entry.shares)
            for number in np.unique(drawn[:, seat]) if is_mixture else [0]:
                players.setdefault(key := id(candidates[number]), candidates[number])
                holders[drawn[:, seat] == number, seat] = list(players).index(key)
        seated = [self._seated(player, frozen) for player in players.values()]
        return Seating(seated, holders, drawn, np.full_like(holders, NONE))

    def _seated(self, player: Any, frozen: bool) -> Bot | Sampler:
        if isinstance(player, str):
            return self._find_bot(player)
        player = player if isinstance(player, Player) else Player(player)
        policy = player.policy(self.context)
        return Sampler(policy, player.temperature, player.epsilon, frozen or player.frozen)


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
