"""Bradley-Terry ratings on the Elo scale."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from euchre_agents.arena.intervals import TAIL, Interval
from euchre_agents.arena.pairs import GROUPS, Tally

Floats: TypeAlias = NDArray[np.float64]

_ELO = 400 / math.log(10)
_RESAMPLES = 1000
_IMAGINED = 0.25  # pairs won by each side of each match, one drawn game: keeps 100% finite


@dataclass(frozen=True)
class Rating:
    """A lead of 400 stands for odds of ten to one. The anchor is 0 by definition."""

    bot: str
    elo: float
    elo_ci: Interval  # of the difference from the anchor
    is_anchor: bool


def rate(
    names: Sequence[str], tallies: Mapping[tuple[int, int], Tally], anchor: int | None = None
) -> list[Rating]:
    """A rating for each of `names`, from the matches between them, keyed by their indices.

    Unless given, the anchor is `rules` if it played, and otherwise the bot in the middle.
    Intervals come from a Bayesian bootstrap over deals.
    All matches share their deals, and so share their weights.
    """
    random = np.random.default_rng(0)
    weights = random.exponential(size=(1 + _RESAMPLES, GROUPS))
    imagined = random.gamma(_IMAGINED, size=(1 + _RESAMPLES, len(names), len(names)))
    weights[0], imagined[0] = 1, _IMAGINED  # the first is the estimate itself
    wins = np.zeros_like(imagined)
    for (a, b), tally in tallies.items():
        half_games, pairs = tally.groups
        wins[:, a, b] = weights @ half_games / 4 + imagined[:, a, b]
        wins[:, b, a] = weights @ (4 * pairs - half_games) / 4 + imagined[:, b, a]
    elos = _ELO * fit_strengths(wins)
    middle = int(np.argsort(elos[0].round(6), kind="stable")[len(names) // 2])
    if anchor is None:
        anchor = names.index("rules") if "rules" in names else middle
    elos = (elos - elos[:, [anchor]]).round(1) + 0.0  # + 0.0 turns -0.0 into 0.0
    lows, highs = np.quantile(elos[1:], [TAIL, 1 - TAIL], axis=0).round(1).tolist()
    return [
        Rating(name, float(elos[0, index]), (lows[index], highs[index]), index == anchor)
        for index, name in enumerate(names)
    ]


def fit_strengths(wins: Floats) -> Floats:
    """The likeliest log-odds strengths for each matrix of `wins[:, winner, loser]`, by Newton."""
    size = wins.shape[1]
    played = wins + wins.transpose(0, 2, 1)
    strengths = np.zeros(wins.shape[:2])
    for _ in range(100):
        chances = (1 + np.tanh((strengths[:, :, None] - strengths[:, None, :]) / 2)) / 2
        slope = (wins - played * chances).sum(axis=2)
        information = played * chances * (1 - chances)
        # Only differences matter, so adding 1 pins the mean. The ridge keeps it solvable.
        curvature = np.eye(size) * (information.sum(axis=2)[:, None] + 1e-6) - information + 1
        step = np.linalg.solve(curvature, slope[:, :, None])[:, :, 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest, 1)
        if longest.max() < 1e-5:
            break
    return strengths
