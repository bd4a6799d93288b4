"""`champion+search`: a policy that checks its doubtful moves by simulation.

The policy's probabilities give a prior for how much each rival move gains over its favourite.
Rounds of paired playouts refine it, and a rival is dropped once more playouts are not worth their
cost. The favourite stands unless a rival is expected to win the game more often.
"""

import math

import numpy as np

from euchre_agents.analysis.win_chance import movers_chances, typical_chances
from euchre_agents.bots.base import Bot, CheckingBot, refuse_small_games
from euchre_agents.search.beliefs import Worlds, likely_worlds
from euchre_agents.search.player_model import Floats, RoughModel, move_probabilities
from euchre_agents.search.trials import Trials, distinct_moves
from euchre_env.engine.table import DISCARD, Ints, Tables
from euchre_env.engine.views import view_key
from euchre_env.options import checked_count, checked_seed
from euchre_env.rules import Rules

DEFAULT_BUDGET = 512
MAX_BUDGET = 100_000

_CHOICES = 4  # the favourite and up to three rivals
_SHARPNESS = 8  # the policy always makes its likeliest move, so any other is strong evidence

# The prior, in points, fitted to long simulations of a trained policy's moves. The less likely the
# policy finds a rival, the lower its mean gain and the wider the spread. Later tricks widen it too.
_GAIN_PER_LOGIT_IN_BIDDING, _GAIN_PER_LOGIT = 0.08, 0.02
_SPREAD_IN_BIDDING, _SPREAD, _SPREAD_PER_TRICK, _SPREAD_PER_GAIN = 0.14, 0.03, 0.12, 0.3

# The slope of the chance of winning over net points, from its values at -2, -1, +1 and +2.
_CHANCE_PER_POINT = np.array([0, 0, -1, -1, 0, 1, 1, 0, 0]) / 6
_LEAST_STAKE = 1e-9  # avoids dividing by zero in a game that is already decided
_WORLD_COST = 8e-5  # the gain in the chance of winning that pays for one world, at a budget of 1


class LookaheadBot(CheckingBot):
    """`budget` is the most worlds that one move is tried in; most moves get far fewer."""

    needs_batches = True

    def __init__(self, policy: Bot, seed: int | None = 0, budget: int = DEFAULT_BUDGET) -> None:
        self.policy, self.seed = policy, checked_seed(seed)
        self.budget = checked_count("budget", budget, MAX_BUDGET)
        self.model = RoughModel(policy, opening_bits=23, sharpness=_SHARPNESS)

    def check_rules(self, rules: Rules) -> None:
        self.policy.check_rules(rules)
        rules.require_full_game("+search")

    def act_unchecked(self, views: Tables) -> Ints:
        refuse_small_games(self, views)

        def draw(rows: Ints, size: int, keys: Ints) -> Worlds:
            return likely_worlds(views.take(rows), self.model, np.full(len(rows), size), keys)

        moves, logits = distinct_moves(views, move_probabilities(self.model.bot, views), _CHOICES)
        chances = movers_chances(typical_chances(), views)
        # The chance of winning that a point is worth here; gains are counted in such points.
        stakes = np.maximum(chances @ _CHANCE_PER_POINT, _LEAST_STAKE)
        keys = np.array([view_key(view, self.seed) for view in views], np.int64)
        trials = Trials(moves, chances / stakes[:, None], keys, draw, self.model)
        cost = _WORLD_COST / math.sqrt(self.budget) / stakes
        gains = trials.expected_gains(*_prior(views, logits), cost, self.budget)
        return np.asarray(moves[np.arange(len(moves)), gains.argmax(axis=1)], np.int64)


def _prior(views: Tables, logits: Floats) -> tuple[Floats, Floats]:
    """The mean and the spread of each move's gain over the favourite, before any playout."""
    bidding, tricks = views["phase"] < DISCARD, views["tricks"].sum(axis=1)
    means = np.where(bidding, _GAIN_PER_LOGIT_IN_BIDDING, _GAIN_PER_LOGIT)[:, None] * logits
    spreads = np.where(bidding, _SPREAD_IN_BIDDING, _SPREAD + _SPREAD_PER_TRICK * tricks)
    return means, spreads[:, None] - _SPREAD_PER_GAIN * means
