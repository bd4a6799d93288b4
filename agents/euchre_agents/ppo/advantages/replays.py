"""Advantages without a critic: replay the deal from a decision, with another move.

The same cards, players and random draws finish the hand, so a difference in the result is due to
the move alone. This is the "vine" estimate of Schulman et al. (2015).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import equal_moves
from euchre_agents.analysis.playout import Shortcuts
from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.schedules import Schedule
from euchre_agents.selfplay.rollout import Rollout, Style, turn_key
from euchre_agents.settings.config import Config
from euchre_agents.support.ranks import Ranks
from euchre_agents.support.threads import Workers
from euchre_env.engine.batch import take
from euchre_env.engine.bits import count, nth
from euchre_env.engine.chance import below, mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import DISCARD, Floats, Ints, Tables

_THINNING = 16  # decisions with no advantage, for each that is kept
# Cards that are equal in strength differ only in what they tell, which seldom changes the result.
_SHARE_OF_EQUALS = 0.25
_RIVAL_STREAM, _STAGE_STREAM, _THIN_STREAM = 4, 5, 6  # of a table's seed


class Replays(Estimator):
    def __init__(self, config: Config, ranks: Ranks) -> None:
        super().__init__(config, ranks)
        self.always_above = config.replays.always_above
        self.stage_shares = np.array(config.replays.stage_shares)

    @staticmethod
    def style(config: Config) -> Style:
        shortcuts = Shortcuts.EQUAL if config.replays.shortcuts else Shortcuts.SETTLED
        return Style(config.replays.sharpness, shortcuts)

    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        advantages, counts = map(np.concatenate, zip(*rollout.map(self.study), strict=True))

        def minibatch(hands: slice) -> Minibatch:
            rows = hands.start + np.flatnonzero(counts[hands])
            return Minibatch.of(rollout, rows, advantages.take(rows, 0), counts[rows])

        batches = workers.map(minibatch, rollout.runs_of_hands(self.ppo.minibatches))
        yield from batches * self.ppo.epochs

    def study(self, played: Rollout) -> tuple[Floats, Floats]:
        """Each choice's advantage times its probability, and how much each decision counts."""
        counts = _sample_decisions(played.positions, self.stage_shares)
        rows, choices, moves, chances = _draw_rivals(
            played.positions, played.probabilities, played.chosen, counts, self.always_above
        )
        rewards = played.episodes.replay(played.numbers[rows], take(played.positions, rows), moves)
        # Over the move that was made. A rival that is tried only now and then counts for more.
        gains = played.sides[rows] * (rewards - played.rewards[rows]) / chances
        advantages = _centred(played.probabilities, rows, choices, gains.astype(np.float32))
        _thin(played.positions, rows[gains != 0], counts)
        return advantages, counts


@kernel
def _sample_decisions(positions: Tables, stage_shares: NDArray[np.float64]) -> Floats:
    """1 for each decision to learn from, else 0. The stages are bids, discards and each trick."""
    counts = np.empty(len(positions), np.float32)
    for row in range(len(positions)):
        table = positions[row]
        stage = max(table.phase - DISCARD + 1, 0) + table.tricks[0] + table.tricks[1]
        counts[row] = uniform(turn_key(table, _STAGE_STREAM)) < stage_shares[stage]
    return counts


@kernel
def _draw_rivals(
    positions: Tables, probabilities: Floats, chosen: Ints, counts: Floats, always_above: float
) -> tuple[Ints, Ints, Ints, Floats]:
    """The moves to replay: each one's row, choice and action id, and its chance of being drawn."""
    room, size = len(positions) * (MAX_CHOICES - 1), 0
    drawn, chances = np.empty((3, room), np.int64), np.empty(room, np.float32)
    for row in range(len(positions)):
        if not counts[row]:
            continue
        table = positions[row]
        legal, key = legal_actions(table), turn_key(table, _RIVAL_STREAM)
        equals = equal_moves(table, nth(legal, chosen[row]))
        for choice in range(count(legal)):
            move, chance = nth(legal, choice), min(probabilities[row, choice] / always_above, 1)
            if equals >> move & 1:
                chance *= _SHARE_OF_EQUALS
            if choice != chosen[row] and uniform(mix(key, choice)) < chance:
                drawn[0, size], drawn[1, size], drawn[2, size] = row, choice, move
                chances[size], size = chance, size + 1
    return drawn[0, :size], drawn[1, :size], drawn[2, :size], chances[:size]


@kernel
def _centred(probabilities: Floats, rows: Ints, choices: Ints, gains: Floats) -> Floats:
    """Each choice's gain less the policy's mean gain there, times its probability."""
    advantages = np.zeros(probabilities.shape, np.float32)
    for index, row in enumerate(rows):
        weighted = probabilities[row, choices[index]] * gains[index]
        advantages[row, choices[index]] += weighted
        for choice in range(MAX_CHOICES):
            advantages[row, choice] -= probabilities[row, choice] * weighted
    return advantages


@kernel
def _thin(positions: Tables, with_advantage: Ints, counts: Floats) -> None:
    """Most decisions have zero advantage. Keep one in 16 of those, at 16 times the weight.

    They matter only to the bonuses for exploring, and a sample serves for that.
    """
    for row in range(len(positions)):
        counts[row] *= _THINNING * (below(turn_key(positions[row], _THIN_STREAM), _THINNING) == 0)
    for row in with_advantage:
        counts[row] = 1


ESTIMATOR = Replays
