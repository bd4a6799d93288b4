"""`champion+search`: a policy that checks its doubtful moves by simulation.

The policy's probabilities give a prior for how much each rival move gains over its favourite.
Rounds of paired playouts refine it, and a rival is dropped once more playouts are not worth their
cost. The favourite stands unless a rival is expected to win the game more often.
"""

import math
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import Bot
from euchre_agents.outcome import equal_moves
from euchre_agents.search.beliefs import Floats, likely_worlds
from euchre_agents.search.player_model import RoughModel, move_probabilities
from euchre_agents.search.rollouts import MOST_POINTS, play_out, win_chances
from euchre_agents.search.sampler import SearchError
from euchre_env.deals import checked_seed
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import DISCARD, Ints, Tables
from euchre_env.engine.views import view_key

Flags = NDArray[np.bool_]

DEFAULT_BUDGET = 512
MAX_BUDGET = 100_000

_CHOICES = 4  # the favourite and up to three rivals
_FIRST_ROUND = 48  # worlds
_LARGEST_ROUND = 1024
_WORLDS_AT_ONCE = 4096  # bounds the memory
_SHARPNESS = 8  # a policy plays its favourite, so a move says more than its probability suggests

# The prior, in points, fitted to long simulations of a trained policy's moves. A rival's mean gain
# falls with its log-odds. The spread grows with them, and with each trick, as the cards show.
_GAIN_PER_LOGIT_IN_BIDDING, _GAIN_PER_LOGIT = 0.08, 0.02
_SPREAD_IN_BIDDING, _SPREAD, _SPREAD_PER_TRICK, _SPREAD_PER_GAIN = 0.14, 0.03, 0.12, 0.3
_LEAST_SHARE = 1e-12
# A world's variance before any is seen, and how many worlds that guess counts for.
_VARIANCE, _VARIANCE_WORLDS = 0.9, 3.0
# A rival stays while a world promises this much chance of winning, over the root of the budget.
_WORTH = 8e-5
_LOOK_AHEAD = 128  # worlds over which that promise is taken: a few could never change the choice


class LookaheadBot(Bot):
    """`budget` is the most worlds that one move is tried in; most moves get far fewer."""

    needs_batches = True

    def __init__(self, policy: Bot, seed: int | None = 0, budget: int = DEFAULT_BUDGET) -> None:
        whole = isinstance(budget, Integral) and not isinstance(budget, bool)
        if not whole or not 1 <= budget <= MAX_BUDGET:
            raise SearchError(
                f"budget must be a whole number from 1 to {MAX_BUDGET:,}, not {budget!r}."
            )
        self.policy, self.seed, self.budget = policy, checked_seed(seed), int(budget)
        self._model = RoughModel(policy, opening_bits=23, sharpness=_SHARPNESS)

    def act_batch(self, views: Tables) -> Ints:
        moves, logits = _candidates(views, move_probabilities(self.policy, views))
        chances = win_chances(views)
        # The chance of winning that a point is worth here; gains are counted in such points.
        stakes = np.maximum(chances @ np.array([0, 0, -1, -1, 0, 1, 1, 0, 0]) / 6, 1e-9)
        means, spreads = _prior(views, logits)
        sums = np.zeros((*moves.shape, 5))
        alive, spent = np.isfinite(logits), 0
        while True:
            gains, worths = _posterior(means, spreads, sums, self.budget - spent)
            alive &= worths * stakes[:, None] * math.sqrt(self.budget) > _WORTH
            alive[:, 0] = alive[:, 1:].any(axis=1)
            doubtful = np.flatnonzero(alive[:, 0])
            if not len(doubtful):
                return np.asarray(moves[np.arange(len(moves)), gains.argmax(axis=1)], np.int64)
            size = min(max(spent // 2, _FIRST_ROUND), _LARGEST_ROUND, self.budget - spent)
            for rows in np.array_split(doubtful, math.ceil(len(doubtful) * size / _WORLDS_AT_ONCE)):
                worth = chances[rows] / stakes[rows, None]
                sums[rows] += self._try(
                    views.take(rows), moves[rows], alive[rows], worth, size, spent
                )
            spent += size

    def _try(
        self, views: Tables, moves: Ints, alive: Flags, worth: Floats, size: int, spent: int
    ) -> Floats:
        """Play the living moves out in `size` new worlds a view; return what `_posterior` sums."""
        keys = _round_keys(views, self.seed, spent)
        worlds = likely_worlds(views, self._model, np.full(len(views), size, np.int64), keys)
        rows, choices = (np.ascontiguousarray(part) for part in np.nonzero(alive[worlds.owners]))
        owners = worlds.owners[rows]
        nets = play_out(worlds.tables, rows, moves[owners, choices], self._model)
        values = worth[owners, nets + MOST_POINTS]
        gains, weights = values - values[choices == 0][rows], worlds.weights[rows]
        terms = weights, weights * gains, weights**2, weights**2 * gains, (weights * gains) ** 2
        sums = [np.bincount(owners * _CHOICES + choices, term, moves.size) for term in terms]
        return np.stack(sums, axis=1, dtype=np.float64).reshape(*moves.shape, len(terms))


@kernel
def _round_keys(views: Tables, seed: int, spent: int) -> Ints:
    keys = np.empty(len(views), np.int64)
    for row in range(len(views)):
        keys[row] = mix(view_key(views[row], seed), spent)
    return keys


@kernel
def _candidates(views: Tables, shares: NDArray[np.float32]) -> tuple[Ints, Floats]:
    """The likeliest moves, one for each set of equals, and their log-odds against the first."""
    moves = np.zeros((len(views), _CHOICES), np.int64)
    logits = np.full((len(views), _CHOICES), -np.inf)
    for row in range(len(views)):
        untried, favourite_share = legal_actions(views[row]), 1.0
        for choice in range(_CHOICES):
            if not untried:
                break
            best = first(untried)
            for move in range(NUM_ACTIONS):
                if untried >> move & 1 and shares[row, move] > shares[row, best]:
                    best = move
            untried &= ~equal_moves(views[row], best)
            share = max(shares[row, best], _LEAST_SHARE)
            favourite_share = share if choice == 0 else favourite_share
            moves[row, choice], logits[row, choice] = best, math.log(share / favourite_share)
    return moves, logits


def _prior(views: Tables, logits: Floats) -> tuple[Floats, Floats]:
    """The mean and the spread of each move's gain over the favourite, before any playout."""
    bidding, tricks = views["phase"] < DISCARD, views["tricks"].sum(axis=1)
    means = np.where(bidding, _GAIN_PER_LOGIT_IN_BIDDING, _GAIN_PER_LOGIT)[:, None] * logits
    spreads = np.where(bidding, _SPREAD_IN_BIDDING, _SPREAD + _SPREAD_PER_TRICK * tricks)
    return means, spreads[:, None] - _SPREAD_PER_GAIN * means


@kernel
def _posterior(
    means: Floats, spreads: Floats, sums: Floats, worlds_left: int
) -> tuple[Floats, Floats]:
    """Each move's expected gain over the favourite, and what one more world may add to it."""
    gains, worths = np.zeros(means.shape), np.zeros(means.shape)
    for row in range(len(means)):
        for choice in range(1, _CHOICES):
            mean = gains[row, choice] = means[row, choice]
            if mean == -np.inf:
                continue
            doubt, variance, worlds = spreads[row, choice] ** 2, _VARIANCE, 0.0
            weight, weighted, square, square_gain, square_square = sums[row, choice]
            if weight:
                seen, worlds = weighted / weight, weight * weight / square
                scatter = (square_square - 2 * seen * square_gain) / square + seen * seen
                variance += (scatter - variance) * worlds / (worlds + _VARIANCE_WORLDS)
                trust = doubt / (doubt + variance / worlds)
                mean, doubt = mean + trust * (seen - mean), (1 - trust) * doubt
            gains[row, choice] = mean
            more = min(worlds_left, max(worlds, _LOOK_AHEAD))
            if more:
                shift = doubt / math.sqrt(doubt + variance / more)  # how far they may move the mean
                z = abs(mean) / shift
                crossing = (
                    math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / 2**0.5) / 2
                )
                worths[row, choice] = shift * crossing / more
    return gains, worths
