"""The intervals, against scipy's and by simulation."""

import itertools

import numpy as np
import pytest
from scipy import stats

from euchre_agents.experiments.across_seeds import difference_interval, mean_interval

TRIALS, BLOCKS = 1000, 10
TOLERATED = 0.05 + 2.5 * (0.05 * 0.95 / TRIALS) ** 0.5


def equal_settings(random, seeds, spreads, style):
    """Scores of settings that are truly equal. `style` is how far deals can suit a setting."""
    deals = random.normal(0, 3, BLOCKS)
    return [
        deals
        + random.normal(0, style, BLOCKS)
        + random.normal(0, spread, (count, 1))
        + random.normal(0, 1, (count, BLOCKS))
        for count, spread in zip(seeds, spreads, strict=True)
    ]


def excludes_zero(interval):
    return not interval[0] <= 0 <= interval[1]


@pytest.mark.parametrize(
    ("seeds", "spreads", "style"),
    [
        ((5, 5), (1, 1), 0),
        ((2, 2), (1, 8), 0),
        ((2, 10), (4, 1), 0),
        ((4, 4, 4, 4), (1, 1, 1, 1), 0),
        ((12, 12), (0.2, 0.2), 3),
    ],
    ids=["plain", "two seeds", "uneven", "six comparisons", "deals that suit a setting"],
)
def test_false_alarms_stay_within_five_per_cent(seeds, spreads, style):
    random, alarms, misses = np.random.default_rng(0), 0, 0
    for _ in range(TRIALS):
        settings = equal_settings(random, seeds, spreads, style)
        pairs = list(itertools.combinations(settings, 2))
        alarms += any(excludes_zero(difference_interval(*pair, 0, len(pairs))) for pair in pairs)
        misses += excludes_zero(mean_interval(settings[0], 0))

    assert alarms / TRIALS <= TOLERATED and misses / TRIALS <= TOLERATED


def test_a_lead_of_three_spreads_is_nearly_always_found_with_five_seeds():
    random = np.random.default_rng(0)
    trials = (equal_settings(random, (5, 5), (1, 1), 0) for _ in range(200))

    assert sum(difference_interval(a + 3, b, 0, 1)[0] > 0 for a, b in trials) > 180


def test_without_luck_of_the_deals_they_are_students_and_welchs():
    a, b = np.array([0.70, 0.74, 0.71, 0.78]), np.array([0.60, 0.69, 0.55, 0.64])

    student = stats.ttest_1samp(a, 0).confidence_interval()
    welch = stats.ttest_ind(a, b, equal_var=False).confidence_interval(1 - 0.05 / 3)

    assert mean_interval(a[:, None], 0) == pytest.approx(tuple(student))
    assert difference_interval(a[:, None], b[:, None], 0, 3) == pytest.approx(tuple(welch))


def test_runs_that_tie_in_a_short_match_establish_nothing():
    assert not excludes_zero(difference_interval(np.ones((3, 1)), np.zeros((3, 1)), 1 / 2, 1))
