"""Trying rival moves against a bot's favourite, in the same worlds, for many views at once.

Arrays have a row for each view and a column for each choice: the favourite, and then its rivals.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_agents.analysis.outcome import MOST_POINTS, equal_moves
from euchre_agents.search.beliefs import Worlds
from euchre_agents.search.player_model import Floats, PlayerModel
from euchre_env.engine.bits import first
from euchre_env.engine.cards import NUM_ACTIONS
from euchre_env.engine.chance import mix
from euchre_env.engine.jit import kernel
from euchre_env.engine.moves import legal_actions
from euchre_env.engine.table import Ints, Tables

Flags = NDArray[np.bool_]

_FIRST_ROUND, _LARGEST_ROUND = 48, 1024  # worlds
_WORLDS_AT_ONCE = 4096  # bounds the memory
_SUMS = 5  # over the worlds, with weight w and gain g: of w, wg, w², w²g and w²g²
_LEAST_SHARE = 1e-12
# The prior for the variance of a gain in one world, and how many worlds that prior counts for.
_VARIANCE, _VARIANCE_WORLDS = 0.9, 3.0
# One more world could never change the choice, so its value is the mean over this many more.
_LOOK_AHEAD = 128


class Trials(NamedTuple):
    moves: Ints  # as `distinct_moves` gives them
    values: Floats  # by view, what netting -4 to +4 in the hand is worth, on the scale of points
    keys: Ints  # by view; they fix the worlds
    draw: Callable[[Ints, int, Ints], Worlds]  # takes the rows of views, a size and their keys
    model: PlayerModel  # it makes every later move

    def mean_gains(self, rows: Ints, choices: Ints, worlds: int) -> Floats:
        """The gain of one rival in each of `rows`, in worlds that `expected_gains` never draws."""
        alive = np.zeros(self.moves.shape, np.bool_)
        alive[rows, 0] = alive[rows, choices] = True
        weights, gains, *_ = self._sums(alive, worlds, stream=-1)[rows, choices].T
        return np.asarray(gains / weights)

    def expected_gains(self, means: Floats, spreads: Floats, cost: Floats, budget: int) -> Floats:
        """Each move's gain over the favourite, from a normal prior that playouts refine.

        A mean of -inf marks no move. A rival is tried in at most `budget` worlds, and only while
        one more is expected to improve the choice by more than its view's `cost`.
        """
        sums = np.zeros((*self.moves.shape, _SUMS))
        alive, spent = np.isfinite(means), 0
        while True:
            gains, world_values = _posterior(means, spreads, sums, budget - spent)
            alive &= world_values > cost[:, None]
            alive[:, 0] = alive[:, 1:].any(axis=1)
            if not alive.any():
                return gains
            size = min(max(spent // 2, _FIRST_ROUND), _LARGEST_ROUND, budget - spent)
            sums += self._sums(alive, size, stream=spent)
            spent += size

    def _sums(self, alive: Flags, size: int, stream: int) -> Floats:
        """Play the `alive` moves out in `size` worlds a view. Each `stream` has its own worlds."""
        sums, tried = np.zeros((_SUMS, alive.size)), np.flatnonzero(alive[:, 0])
        step = max(_WORLDS_AT_ONCE // size, 1)
        for part in (tried[start : start + step] for start in range(0, len(tried), step)):
            worlds = self.draw(part, size, np.array([mix(key, stream) for key in self.keys[part]]))
            rows, choices = map(np.ascontiguousarray, np.nonzero(alive[part[worlds.owners]]))
            owners = part[worlds.owners[rows]]
            nets = self.model.play_out(worlds.tables.take(rows), self.moves[owners, choices])
            values = self.values[owners, nets + MOST_POINTS]
            gains, weights = values - values[choices == 0][rows], worlds.weights[rows]
            terms = weights, weights * gains, weights**2, weights**2 * gains, (weights * gains) ** 2
            cells = owners * alive.shape[1] + choices
            sums += [np.bincount(cells, term, alive.size) for term in terms]
        return sums.T.reshape(*alive.shape, _SUMS)


@kernel
def distinct_moves(views: Tables, shares: NDArray[np.float32], most: int) -> tuple[Ints, Floats]:
    """The `most` likeliest moves, one for each set of equals, and their log-odds against the first.

    Where there are fewer, the log-odds of the rest are -inf.
    """
    moves = np.zeros((len(views), most), np.int64)
    logits = np.full((len(views), most), -np.inf)
    for row in range(len(views)):
        untried, favourite_share = legal_actions(views[row]), 1.0
        for choice in range(most):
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


@kernel
def _posterior(
    means: Floats, spreads: Floats, sums: Floats, worlds_left: int
) -> tuple[Floats, Floats]:
    """Each move's expected gain over the favourite, and the value of information of one world."""
    gains, world_values = np.zeros(means.shape), np.zeros(means.shape)
    for row in range(len(means)):
        for choice in range(1, means.shape[1]):
            mean = gains[row, choice] = means[row, choice]
            if mean == -np.inf:
                continue
            # `uncertainty` is the variance of our belief in the mean; `variance` is one world's.
            uncertainty, variance, worlds = spreads[row, choice] ** 2, _VARIANCE, 0.0
            sum_w, sum_wg, sum_w2, sum_w2g, sum_w2g2 = sums[row, choice]
            if sum_w:
                seen, worlds = sum_wg / sum_w, sum_w * sum_w / sum_w2  # the effective sample size
                sample_variance = (sum_w2g2 - 2 * seen * sum_w2g) / sum_w2 + seen * seen
                variance += (sample_variance - variance) * worlds / (worlds + _VARIANCE_WORLDS)
                trust = uncertainty / (uncertainty + variance / worlds)
                mean, uncertainty = mean + trust * (seen - mean), (1 - trust) * uncertainty
            gains[row, choice] = mean
            more = min(worlds_left, max(worlds, _LOOK_AHEAD))
            if more:
                # The standard deviation of the change in the mean that those worlds would bring.
                shift = uncertainty / math.sqrt(uncertainty + variance / more)
                # The normal loss function: how far past zero the mean is expected to end up.
                z = abs(mean) / shift
                loss = math.exp(-z * z / 2) / math.sqrt(2 * math.pi) - z * math.erfc(z / 2**0.5) / 2
                world_values[row, choice] = shift * loss / more
    return gains, world_values
