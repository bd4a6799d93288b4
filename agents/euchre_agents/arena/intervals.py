"""95% intervals whose unit is the duplicate pair."""

import math
from typing import TypeAlias

import numpy as np

from euchre_env.engine.table import Ints

Interval: TypeAlias = tuple[float, float]

TAIL = 0.025


def win_rate_interval(pair_scores: Ints) -> Interval:
    """The interval for a win rate, from how many pairs scored 0, 1, 2, 3 and 4 half-games.

    Each end is a quantile of the Dirichlet-weighted mean of the pairs and one imagined pair at
    that extreme (Gaffke's bound), taken from the beta law with the same mean and variance.
    When no pair is split, this is exactly the Clopper-Pearson interval.
    """
    return _lower_end(pair_scores), 1 - _lower_end(pair_scores[::-1])


def ratio_interval(
    products: Ints, above: Ints, below: Ints, imagined_square: float, limits: Interval
) -> Interval:
    """Student's interval for a ratio of two sums over pairs, by the delta method.

    `products` is a tally's, and `above` and `below` weigh its columns. One imagined pair adds
    `imagined_square` to the squared residuals, so that pairs which happen to agree leave doubt.
    """
    from scipy.special import stdtrit

    exact = products.astype(object)  # whole numbers of any size: no rounding, no overflow
    pairs, top, bottom = (
        exact[0, 0],
        exact[0] @ above.astype(object),
        exact[0] @ below.astype(object),
    )
    if not bottom:
        return limits
    residual = above.astype(object) * bottom - below.astype(object) * top
    squares = residual @ exact @ residual / bottom**2 + imagined_square
    freedom = max(pairs - 1, 1)
    margin = float(stdtrit(freedom, 1 - TAIL)) * math.sqrt(squares * pairs / freedom) / bottom
    return max(top / bottom - margin, limits[0]), min(top / bottom + margin, limits[1])


def _lower_end(pair_scores: Ints) -> float:
    from scipy.special import betaincinv

    best = int(np.flatnonzero(pair_scores)[-1])  # the weighted mean cannot exceed the best pair
    if best == 0:
        return 0.0
    scores, weight = np.arange(5) / best, pair_scores.sum() + 1
    mean = pair_scores @ scores / weight
    variance = (pair_scores @ scores**2 / weight - mean**2) / (weight + 1)
    size = mean * (1 - mean) / variance - 1
    return best / 4 * float(betaincinv(mean * size, (1 - mean) * size, TAIL))
