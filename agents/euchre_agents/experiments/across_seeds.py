"""95% intervals for a setting's mean and for a difference, with the training run as the unit.

A setting's scores have a row for each run and a column for each block of deals, and every run
plays the same blocks. Two things make their mean uncertain. Runs differ, which the spread of the
rows shows. And the deals may happen to suit a whole setting, which no number of seeds averages
away: that shows as different runs rising and falling together from block to block.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from euchre_agents.arena.intervals import TAIL, Interval

Scores: TypeAlias = NDArray[np.float64]


def mean_interval(scores: Scores, least_spread: float) -> Interval | None:
    """Student's interval for the mean of a setting, or None if it has one run.

    `least_spread` is the finest difference between runs that the match could have shown, so that
    runs which happen to tie leave doubt.
    """
    if len(scores) < 2:
        return None
    parts = [_between_runs(scores, least_spread), _of_deals(_shared(scores), scores)]
    return _around(scores.mean(), parts, len(scores) - 1, TAIL)


def difference_interval(
    a: Scores, b: Scores, least_spread: float, comparisons: int
) -> Interval | None:
    """Welch's interval for `a`'s mean less `b`'s, allowing for `comparisons` (Bonferroni)."""
    if (fewest := min(len(a), len(b))) < 2:
        return None
    deals = _shared(a) + _shared(b) - 2 * float(_covariances(a, b).mean())
    parts = [_between_runs(a, least_spread), _between_runs(b, least_spread), _of_deals(deals, a)]
    # Welch's degrees of freedom are too hopeful when a few runs, close by luck, meet many.
    most_freedom = 2 * (fewest - 1) if len(a) == len(b) else fewest - 1
    return _around(a.mean() - b.mean(), parts, most_freedom, TAIL / comparisons)


def band(curves: Scores) -> Scores:
    """The half-width of the interval for the mean of the rows, at each column."""
    margin = stdtrit(len(curves) - 1, 1 - TAIL) / math.sqrt(len(curves))
    return np.asarray(margin * curves.std(axis=0, ddof=1))


def _between_runs(scores: Scores, least_spread: float) -> tuple[float, int]:
    """A few runs may agree by luck, but runs vary at least as much as their own games make them."""
    own = float(_covariances(scores, scores).diagonal().mean()) - _shared(scores)
    variance = max(float(scores.mean(axis=1).var(ddof=1)), own / scores.shape[1], least_spread**2)
    return variance / len(scores), len(scores) - 1


def _of_deals(covariance: float, scores: Scores) -> tuple[float, int]:
    blocks = scores.shape[1]
    return max(covariance, 0) / blocks, max(blocks - 1, 1)


def _shared(scores: Scores) -> float:
    """The mean covariance, over blocks, of two different runs."""
    products, runs = _covariances(scores, scores), len(scores)
    return float(products.sum() - products.trace()) / (runs * (runs - 1))


def _covariances(a: Scores, b: Scores) -> Scores:
    """Over blocks, of each run of `a` with each run of `b`."""
    return np.asarray((a - a.mean(axis=1, keepdims=True)) @ b.T / max(a.shape[1] - 1, 1))


def _around(
    mean: float, parts: list[tuple[float, int]], most_freedom: int, tail: float
) -> Interval:
    """From variances and their degrees of freedom, pooled by Satterthwaite's formula."""
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / own for part, own in parts)
    margin = float(stdtrit(min(freedom, most_freedom), 1 - tail)) * math.sqrt(variance)
    return float(mean - margin), float(mean + margin)
