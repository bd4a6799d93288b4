"""Deals are uniform, and depend on the seed and the hand's number alone."""

import itertools

import numpy as np
import pytest
from scipy.stats import chisquare

from euchre_env import BatchEnv, Game
from playing import positions

DEALS = 100_000
UNLIKELY = 1e-5  # about 300 tests of fixed deals are made below


def places(tables):
    """For each deal and card: 0 to 3 a seat, 4 the upcard, 5 buried."""
    held = tables["hands"][:, :, None] >> np.arange(24) & 1
    assert (held.sum(axis=2) == 5).all() and held.sum(axis=1).max() == 1
    place = np.where(held.any(axis=1), held.argmax(axis=1), 5)
    assert (place[np.arange(len(tables)), tables["upcard"]] == 5).all()
    place[np.arange(len(tables)), tables["upcard"]] = 4
    return place


@pytest.fixture(scope="module")
def deals():
    """The first dealers and first two deals of consecutive seeds, the likeliest to be related."""
    env = BatchEnv(DEALS, seed=np.arange(DEALS))
    dealers, first = env.tables["dealer"].copy(), places(env.tables)
    for _ in range(8):
        env.move(np.arange(DEALS), np.full(DEALS, 24))
    env.deal()
    return dealers, first, places(env.tables)


ROOM = np.array([5, 5, 5, 5, 1, 3])


def fits(cells, weights):
    counts, weights = np.bincount(cells, minlength=weights.size), weights.ravel()
    assert not counts[weights == 0].any()
    expected = weights[weights > 0] / weights.sum() * len(cells)
    return chisquare(counts[weights > 0], expected).pvalue > UNLIKELY


def test_every_pair_of_cards_falls_as_in_a_fair_shuffle(deals):
    _, first, _ = deals
    columns = first.T.copy()

    for one, other in itertools.combinations(columns, 2):
        assert fits(6 * one + other, np.outer(ROOM, ROOM) - np.diag(ROOM))


def test_a_deal_says_nothing_of_the_dealer_the_next_deal_or_the_next_seed(deals):
    dealers, first, second = deals

    for card in (0, 11, 23):
        assert fits(6 * dealers + first[:, card], np.outer([1] * 4, ROOM))
        assert fits(6 * first[:, card] + second[:, card], np.outer(ROOM, ROOM))
        assert fits(6 * first[0::2, card] + first[1::2, card], np.outer(ROOM, ROOM))
        assert fits(6 * second[0::2, card] + first[1::2, card], np.outer(ROOM, ROOM))


def test_deals_do_not_depend_on_the_play_or_the_rules():
    *_, played = positions("tournament", seed=7)
    passed = Game("basic", seed=7)

    for hand in played.history:
        assert (passed.hands, passed.upcard, passed.dealer) == (
            hand.dealt,
            hand.upcard,
            hand.dealer,
        )
        for _ in range(8):
            passed.apply("pass")


def test_games_without_a_seed_differ():
    assert len({Game().hands for _ in range(5)}) == 5
