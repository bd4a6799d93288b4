import numpy as np
import pytest

from euchre_agents import evaluate
from euchre_agents.arena.intervals import anytime_interval, is_settled


def running_counts(chances, matches, pairs):
    scores = np.random.default_rng(0).choice(5, (matches, pairs), p=chances)
    return np.eye(5, dtype=np.int64)[scores].cumsum(axis=1)


@pytest.mark.parametrize(
    "chances",
    [
        (0.5, 0, 0, 0, 0.5),
        (0.15, 0, 0.7, 0, 0.15),  # as between real bots
        (0.02, 0, 0.94, 0.04, 0),  # equal, but one side's losses are rare and heavy
    ],
)
def test_equal_bots_get_a_false_verdict_at_most_one_time_in_twenty(chances):
    looked_at_after_every_pair = is_settled(running_counts(chances, 600, 1500))

    assert 0 < looked_at_after_every_pair.any(axis=1).mean() <= 0.05


def test_a_real_lead_is_found_and_lies_in_the_interval_at_the_stop():
    counts = running_counts((0.1, 0, 0.7, 0, 0.2), 100, 1500)  # a win rate of 55%
    settled = is_settled(counts)

    at_stop = counts[np.arange(100), settled.argmax(axis=1)]
    low, high = np.transpose([anytime_interval(each) for each in at_stop])
    assert settled.any(axis=1).all() and np.median(settled.argmax(axis=1)) < 400
    assert (low > 0.5).all() and np.mean((low <= 0.55) & (high >= 0.55)) >= 0.95


def test_each_match_stops_at_the_pair_that_settles_it():
    options = {"until_settled": True, "rules": "tournament"}
    evaluation = evaluate("club", "rules", "club", games=600, **options)
    settled, even, mirrored = evaluation.matches

    assert settled.established and settled.games == mirrored.games < even.games == 600
    assert not even.established and not evaluation.interrupted
    assert not evaluate("club", "rules", games=settled.games - 2, **options).matches[0].established
    fixed = evaluate("club", "rules", games=settled.games, rules="tournament").matches[0]
    assert fixed.a_play == settled.a_play
    for figure in ("win_rate_ci", "points_per_hand_ci", "points_share_ci"):
        assert getattr(settled, figure)[0] < getattr(fixed, figure)[0]


def test_a_journal_stops_at_the_same_pair():
    evaluate("club", "rules", games=400, journal="long.jsonl")

    resumed = evaluate("club", "rules", games=10**6, until_settled=True, journal="long.jsonl")

    assert resumed == evaluate("club", "rules", games=10**6, until_settled=True)
