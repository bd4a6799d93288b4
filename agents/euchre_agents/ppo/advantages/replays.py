"""Advantages without a critic: replay the deal from a decision, with another move.

The same cards, players and random draws finish the hand, so a difference in the result is due to
the move alone. This is the "vine" estimate of Schulman et al. (2015).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from euchre_agents.network.code import MAX_CHOICES
from euchre_agents.network.layers import Floats
from euchre_agents.outcome import equal_moves
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.estimator import Estimator, Minibatch
from euchre_agents.ppo.machine import Workers
from euchre_agents.ppo.ranks import Ranks
from euchre_agents.ppo.rollout import Rollout, turn_key
from euchre_agents.ppo.schedules import Schedule
from euchre_env.engine.bits import count, nth
from euchre_env.engine.chance import mix, uniform
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.stepping import Flags
from euchre_env.engine.table import DISCARD, Ints, Tables

_THINNING = 16
# Cards that are equal in strength differ only in what they tell, which seldom changes the result.
_SHARE_OF_EQUALS = 0.25
_RIVAL_STREAM, _STUDY_STREAM = 4, 5  # of a table's seed


class Replays(Estimator):
    def __init__(self, config: Config, ranks: Ranks) -> None:
        super().__init__(config, ranks)
        self.always_above = config.replays.always_above
        self.stage_shares = np.array(config.replays.stage_shares)

    @staticmethod
    def sharpness(config: Config) -> int:
        return config.replays.sharpness

    def minibatches(
        self, rollout: Rollout, schedule: Schedule, workers: Workers
    ) -> Iterator[Minibatch]:
        advantages = np.concatenate(rollout.map(self.advantages, workers))
        studied = _are_studied(rollout.positions, self.stage_shares)
        runs = rollout.runs_of_hands(self.ppo.minibatches)
        batches = workers.map(
            lambda rows: thinned(rollout[rows], advantages[rows], studied[rows]), runs
        )
        yield from batches * self.ppo.epochs

    def advantages(self, played: Rollout) -> Floats:
        """Each choice's advantage, times its probability."""
        rows, choices, moves, chances = _draw_rivals(
            played.positions,
            played.probabilities,
            played.chosen,
            self.always_above,
            _are_studied(played.positions, self.stage_shares),
        )
        rewards = played.episodes.replay(played.numbers[rows], played.positions.take(rows), moves)
        gains = np.zeros_like(played.probabilities)  # over the move that was made
        # A rival that is tried only now and then counts for more when it is.
        gains[rows, choices] = played.sides[rows] * (rewards - played.rewards[rows]) / chances
        gains -= np.einsum("ij,ij->i", played.probabilities, gains)[:, None]
        return played.probabilities * gains


def thinned(played: Rollout, advantages: Floats, studied: Flags) -> Minibatch:
    """The decisions that are worth a pass through the network.

    At most decisions no replay ended differently. They matter only to the bonuses for exploring,
    and a sample of them serves for that.
    """
    telling = np.einsum("ij,ij->i", advantages, advantages) > 0
    rows = np.flatnonzero(telling | studied & (np.arange(len(played)) % _THINNING == 0))
    counts = np.where(telling[rows], 1, _THINNING).astype(np.float32)
    return Minibatch.of(played, rows, advantages.take(rows, 0), counts)


@kernel
def _are_studied(positions: Tables, stage_shares: NDArray[np.float64]) -> Flags:
    """Draws the decisions to learn from. The stages are bids, the discard, and each trick."""
    studied = np.empty(len(positions), np.bool_)
    for row in range(len(positions)):
        table = positions[row]
        stage = max(table.phase - DISCARD + 1, 0) + table.tricks[0] + table.tricks[1]
        studied[row] = uniform(turn_key(table, _STUDY_STREAM)) < stage_shares[stage]
    return studied


@kernel
def _draw_rivals(
    positions: Tables, probabilities: Floats, chosen: Ints, always_above: float, studied: Flags
) -> tuple[Ints, Ints, Ints, Floats]:
    """The moves to replay: each one's row, choice and action id, and its chance of being drawn."""
    room, size = len(positions) * (MAX_CHOICES - 1), 0
    drawn, chances = np.empty((3, room), np.int64), np.empty(room, np.float32)
    for row in range(len(positions)):
        if not studied[row]:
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


ESTIMATOR = Replays
