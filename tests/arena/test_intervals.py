import threading
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from euchre_agents import evaluate, load_bot
from euchre_agents.arena.entrants import Field
from euchre_agents.arena.intervals import contrast, win_rate_interval
from euchre_agents.arena.match import play_match
from euchre_agents.arena.pairs import GROUPS, Played, Tally
from euchre_agents.arena.ratings import fit_strengths, rate
from euchre_agents.arena.referee import Job, Referee
from euchre_agents.arena.results import MatchResult
from euchre_env import Rules

FIGURES = ("win_rate", "points_per_hand", "points_share")


@pytest.mark.parametrize(("lost", "won"), [(0, 1), (10, 0), (0, 500), (3, 17)])
def test_without_split_pairs_the_interval_is_clopper_pearson(lost, won):
    exact = stats.binomtest(won, lost + won).proportion_ci()

    assert win_rate_interval(np.array([lost, 0, 0, 0, won])) == pytest.approx(tuple(exact))


@pytest.mark.parametrize("pairs", [1, 2, 5, 15, 40])
def test_win_rate_coverage_summed_over_every_outcome_is_at_least_95_percent(pairs):
    outcomes = [
        (lost, pairs - lost - won, won)
        for lost in range(pairs + 1)
        for won in range(pairs + 1 - lost)
    ]
    low, high = np.transpose([win_rate_interval(np.array([a, 0, b, 0, c])) for a, b, c in outcomes])

    for lost in (0, 1, 4, 16, 64):
        for won in (0, 1, 4, 16, 32, 64, 100, 120, 127, 128):
            if (split := 128 - lost - won) >= 0:
                truth = (won + split / 2) / 128
                chances = stats.multinomial.pmf(outcomes, pairs, np.array([lost, split, won]) / 128)
                assert chances @ ((low <= truth) & (truth <= high)) >= 0.95, (lost, won)


def real_pairs(a, b, rules):
    """A function that gives the result of any sample from 20,000 real pairs."""
    (entered := Field(0, rules)).enter([a, b])
    entered.load()
    pairs = Referee(entered).play(Job(0, range(20_000)), threading.Event()).pairs

    def result(chosen):
        (tally := Tally()).add(Played(0, pairs.take(chosen)))
        return MatchResult.of(a, b, tally, rules)

    return result


@pytest.mark.parametrize(
    ("a", "b", "rules"),
    [
        ("club", "rules", Rules.preset("tournament")),
        ("rules", "random", Rules()),  # nearly 100%
        ("club,rules", "rules", Rules(going_alone=True, hands=1)),  # most pairs cancel out
    ],
)
def test_intervals_cover_the_truth_in_samples_of_real_games(a, b, rules):
    result, random = real_pairs(a, b, rules), np.random.default_rng(0)
    truth = result(np.arange(20_000))

    for pairs in (2, 10, 250):
        samples = [result(random.integers(20_000, size=pairs)) for _ in range(400)]
        for figure in FIGURES:
            low, high = np.transpose([getattr(sample, f"{figure}_ci") for sample in samples])
            covered = np.mean((low <= getattr(truth, figure)) & (getattr(truth, figure) <= high))
            assert covered >= 0.92, (figure, pairs)  # 95% less the noise of 400 samples
            if pairs == 250 and b != "random":  # and they are not wide for safety's sake
                spread = np.std([getattr(sample, figure) for sample in samples])
                assert np.mean(high - low) < 1.25 * 2 * 1.96 * spread, figure


def test_the_games_said_to_settle_a_lead_usually_do():
    result, random = real_pairs("club,rules", "rules", Rules(hands=2)), np.random.default_rng(1)
    truth = result(np.arange(20_000)).win_rate
    samples = (result(random.integers(20_000, size=30)) for _ in range(2000))
    typical = next(s for s in samples if abs(s.win_rate - truth) < 0.01 and not s.established)

    pairs = typical.games_to_settle // 2
    settled = [result(random.integers(20_000, size=pairs)).established for _ in range(200)]

    assert f"about {typical.games_to_settle:,} games" in typical.verdict
    assert 0.55 < np.mean(settled) < 0.98


def test_a_clean_sweep_of_a_few_games_proves_little():
    few, many = (play_match(load_bot("rules"), load_bot("random"), games) for games in (4, 20))

    assert few.win_rate == many.win_rate == many.win_rate_ci[1] == 1
    assert not few.established and few.games_to_settle > 4
    assert many.established and many.win_rate_ci[0] < 0.75


def test_the_fit_recovers_exact_bradley_terry_strengths():
    strengths = np.array([-4.0, 0.0, 1.0, 3.0])
    wins = 100 / (1 + np.exp(strengths[None, :] - strengths[:, None])) * (1 - np.eye(4))

    assert fit_strengths(wins[None])[0] == pytest.approx(strengths, abs=1e-4)


@pytest.mark.parametrize(("pairs", "shared_luck"), [(5, 0.0), (300, 0.0), (300, 0.95)])
def test_rating_intervals_cover_the_truth_even_when_matches_share_their_luck(pairs, shared_luck):
    elos, random, covered = [0, 100, 300], np.random.default_rng(2), []
    for _ in range(100):
        tallies, luck = {}, random.normal(size=(pairs, 2))
        for a, b in combinations(range(3), 2):
            own = random.normal(size=(pairs, 2))
            draws = stats.norm.cdf(shared_luck * luck + np.sqrt(1 - shared_luck**2) * own)
            won = (draws < 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400))).sum(axis=1)
            groups = np.arange(pairs) % GROUPS
            totals = [np.bincount(groups, each, GROUPS) for each in (2 * won, np.ones(pairs))]
            tallies[a, b] = Tally()
            tallies[a, b].groups[:] = totals
        ratings = rate(["rules", "good", "best"], tallies)
        covered += [
            r.elo_ci[0] <= elo <= r.elo_ci[1] for r, elo in zip(ratings, elos, strict=True)
        ][1:]

    assert 0.9 <= np.mean(covered) <= (0.99 if pairs > 5 else 1)


@pytest.mark.parametrize(
    ("counts", "shared_luck"),
    [((3, 3), 0.5), ((600, 600), 0.0), ((600, 600), 0.9), ((40, 600), 0.9)],
)
def test_the_interval_of_a_contrast_covers_the_truth_and_is_tight(counts, shared_luck):
    random, limits, found = np.random.default_rng(3), stats.norm.ppf([0.7, 0.6]), []
    for _ in range(500):
        luck, own = random.normal(size=(max(counts), 2)), random.normal(size=(2, max(counts), 2))
        draws, matches = shared_luck * luck + np.sqrt(1 - shared_luck**2) * own, []
        for pairs, drawn, limit in zip(counts, draws, limits, strict=True):
            half_games, groups = 2 * (drawn[:pairs] < limit).sum(axis=1), np.arange(pairs) % GROUPS
            matches.append([np.bincount(groups, each, GROUPS) for each in (half_games, None)])
        lead, interval = contrast(matches[:1], matches[1:])
        found.append((lead, *interval))

    lead, low, high = np.transpose(found)
    assert np.mean((low <= 0.1) & (high >= 0.1)) >= 0.93  # 95% less the noise of 500 samples
    assert counts[0] < 10 or np.mean(high - low) < 1.2 * 2 * 1.96 * lead.std()


def test_a_round_robin_is_its_matches_and_rates_them_in_order():
    evaluation = evaluate("random", "club", "rules", games=200, seed=4)

    random, club, rules = evaluation.ratings
    assert random.elo_ci[1] < rules.elo == 0 < club.elo_ci[0] and rules.is_anchor
    assert np.isfinite(random.elo_ci).all()
    assert evaluation.matches[2] == evaluate("club", "rules", games=200, seed=4).matches[0]
    assert (
        evaluation.play[1].calls
        == evaluation.matches[0].b_play.calls + evaluation.matches[2].a_play.calls
    )
    assert evaluation.conclusions[0] == "club is stronger than every other bot here."
