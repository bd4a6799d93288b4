import numpy as np
import pytest

from egn_samples import random_game
from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.bots.base import Bot
from euchre_agents.coach.question import read_question
from euchre_agents.search.lookahead import LookaheadBot
from euchre_env import EuchreError, Rules, parse_action
from euchre_env.engine.batch import legal_masks
from euchre_env.engine.table import TABLE


class Unsure(Bot):
    """The rule-based bot, with its move only a little likelier than the others."""

    def __init__(self):
        self.bot = load_bot("rules")

    def act_batch(self, views):
        return self.bot.act_batch(views)

    def probabilities(self, views):
        shares = (legal_masks(views)[:, None] >> np.arange(33) & 1).astype(np.float32)
        shares[np.arange(len(views)), self.act_batch(views)] = 10
        return shares / shares.sum(axis=1, keepdims=True)


def test_search_takes_the_certain_loner_that_its_policy_misses():
    view = read_question("Jh Jd Ah Kh Qh", "9h", "first", rules=Rules.preset("standard"))

    assert Unsure().act(view) == parse_action("call h")
    assert LookaheadBot(Unsure()).act(view) == parse_action("call h alone")


def test_search_beats_the_policy_that_it_is_built_on():
    bot = LookaheadBot(Unsure(), budget=64)

    match = play_match(bot, Unsure(), 60, "tournament", seed=1, threads=1, batch_size=60)

    assert match.win_rate_ci[0] > 0.5


def test_a_move_depends_on_the_seed_and_the_view_alone():
    rules = [
        Rules.preset("tournament"),
        Rules(hands=8, must_hold_trump=True, may_discard_upcard=True),
        Rules(going_alone=True, canadian_loner=True, loner_lead="loner", target_score=30),
    ]
    games = [random_game(rules[seed % 3], seed, moves=seed) for seed in range(70)]
    views = [game.view(game.to_act) for game in games if not game.is_over]
    batch = np.array([view.record[0] for view in views], TABLE)

    together = load_bot("champion+search:budget=64", seed=5).act_batch(batch)

    bot = load_bot("champion+search:budget=64", seed=5)
    assert [bot.act(view) for view in reversed(views)] == together[::-1].tolist()
    assert (legal_masks(batch) >> together & 1).all()
    assert bot.act_batch(batch[:0]).tolist() == []


@pytest.mark.parametrize("budget", [0, 10**6, 1.5, True])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(EuchreError, match="budget must be"):
        LookaheadBot(Unsure(), budget=budget)
