"""95% intervals whose unit is the duplicate pair."""

import math
from typing import Any, TypeAlias

import numpy as np
import scipy  # which loads its slow parts on first use

from euchre_env.engine.table import Ints

Interval: TypeAlias = tuple[float, float]

TAIL = 0.025

_SCORES = np.linspace(0, 1, 5)  # what a pair can score, as a win rate
_STAKES = 0.9 / 2.0 ** np.arange(10)  # shares of a bettor's wealth: each suits a size of lead
_TIGHTEST_AT = 50  # pairs; sets the width of the other figures' intervals under constant looking


def win_rate_interval(pair_scores: Ints) -> Interval:
    """The interval for a win rate, from how many pairs scored 0, 1, 2, 3 and 4 half-games.

    Each end is a quantile of the Dirichlet-weighted mean of the pairs and one imagined pair at
    that extreme (Gaffke's bound), taken from the beta law with the same mean and variance.
    When no pair is split, this is exactly the Clopper-Pearson interval.
    """
    return _lower_end(pair_scores), 1 - _lower_end(pair_scores[::-1])


def is_settled(pair_scores: Ints) -> Any:
    """For each row of counts, whether `anytime_interval` is clear of 50%."""
    return _refutes(pair_scores, 0.5) | _refutes(pair_scores[..., ::-1], 0.5)


def anytime_interval(pair_scores: Ints) -> Interval:
    """An interval for a win rate that holds at every pair at once, so a match may stop at will.

    It is a confidence sequence by betting: a rate is ruled out once staking a fixed share on
    every pair beating it would have multiplied one's wealth by 40, averaged over `_STAKES`.
    By Ville's inequality, the true rate is ever ruled out from one side with chance 2.5% at most.
    """
    return _anytime_lower_end(pair_scores), 1 - _anytime_lower_end(pair_scores[::-1])


def anytime_tail(pairs: int) -> float:
    """The tail that widens a normal interval to Robbins's normal-mixture confidence sequence."""
    spread = 1 + pairs / _TIGHTEST_AT
    z = math.sqrt(spread / (spread - 1) * math.log(spread / (2 * TAIL) ** 2))
    return max(math.erfc(z / math.sqrt(2)) / 2, 1e-12)


def ratio_interval(
    products: Ints,
    above: Ints,
    below: Ints,
    imagined_square: float,
    limits: Interval,
    tail: float = TAIL,
) -> Interval:
    """Student's interval for a ratio of two sums over pairs, by the delta method.

    `products` is a tally's, and `above` and `below` weigh its columns. One imagined pair adds
    `imagined_square` to the squared residuals, so that pairs which happen to agree leave doubt.
    """
    # Python's whole numbers have any size, so there is no rounding and no overflow.
    products, above, below = (each.astype(object) for each in (products, above, below))
    pairs, top, bottom = products[0, 0], products[0] @ above, products[0] @ below
    if not bottom:
        return limits
    residual = above * bottom - below * top
    squares = residual @ products @ residual / bottom**2 + imagined_square
    freedom = max(pairs - 1, 1)
    margin = _margin(squares * pairs / freedom, freedom, tail) / bottom
    return max(top / bottom - margin, limits[0]), min(top / bottom + margin, limits[1])


def contrast(more: list[Ints], less: list[Ints], anytime: bool = False) -> tuple[float, Interval]:
    """The mean win rate of some matches less that of others, and Student's interval for it.

    Each match is given as its tally's `groups`. Matches share their deals, so the group of deals
    is the unit, and luck that they share cancels. One imagined pair adds to the variance.
    """
    half_games, pairs = np.array([*more, *less]).transpose(1, 0, 2)  # by match and group
    weights = np.array([1 / len(more)] * len(more) + [-1 / len(less)] * len(less))
    counts = pairs.sum(axis=1)
    rates = half_games.sum(axis=1) / (4 * counts)
    residuals = (weights / counts) @ (half_games / 4 - rates[:, None] * pairs)
    freedom, fewest = max(int(np.count_nonzero(pairs.min(axis=0))) - 1, 1), int(counts.min())
    variance = (residuals @ residuals + (0.5 / fewest) ** 2) * (freedom + 1) / freedom
    tail = anytime_tail(fewest) if anytime else TAIL
    lead, margin = float(weights @ rates), _margin(variance, freedom, tail)
    return lead, (max(lead - margin, -1.0), min(lead + margin, 1.0))


def _margin(variance: float, freedom: int, tail: float) -> float:
    return float(scipy.special.stdtrit(freedom, 1 - tail)) * math.sqrt(variance)


def _refutes(pair_scores: Ints, rate: float) -> Any:
    growths = np.log1p(np.outer(_SCORES / rate - 1, _STAKES))
    log_wealth = np.logaddexp.reduce(pair_scores @ growths, axis=-1) - math.log(len(_STAKES))
    return log_wealth >= -math.log(TAIL)


def _anytime_lower_end(pair_scores: Ints) -> float:
    low, high = 0.0, 1.0
    for _ in range(50):  # the first guess is 0.5, so this agrees with `is_settled`
        middle = (low + high) / 2
        low, high = (middle, high) if _refutes(pair_scores, middle) else (low, middle)
    return high if low >= 0.5 else low


def _lower_end(pair_scores: Ints) -> float:
    best = int(np.flatnonzero(pair_scores)[-1])  # the weighted mean cannot exceed the best pair
    if best == 0:
        return 0.0
    scores, weight = np.arange(5) / best, pair_scores.sum() + 1
    mean = pair_scores @ scores / weight
    variance = (pair_scores @ scores**2 / weight - mean**2) / (weight + 1)
    size = mean * (1 - mean) / variance - 1
    return best / 4 * float(scipy.special.betaincinv(mean * size, (1 - mean) * size, TAIL))
