from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from bot_tools import (
    HOUSE_RULES,
    games_until,
    missed_positions,
    move_of,
    new_tables,
    scripted,
    steps,
)
from euchre_agents.arena.match import play_match
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.search.inference import likelihood
from euchre_agents.search.pimc import SearchBot
from euchre_agents.search.sampler import sample_worlds
from euchre_agents.search.solver import solve
from euchre_env import EuchreError, Rules, parse_action
from euchre_env.engine.table import TABLE
from euchre_env.engine.views import view_key
from euchre_env.game import OpenPosition

both_methods = pytest.mark.parametrize("plain", [False, True])


@both_methods
def test_it_is_legal_under_every_house_rule_and_outscores_random(plain):
    tables = new_tables(len(HOUSE_RULES), [replace(rules, hands=6) for rules in HOUSE_RULES])
    for _ in steps((SearchBot(worlds=4, plain=plain), RandomBot()), tables):
        pass
    ours, theirs = tables["score"].sum(axis=0)
    assert ours > 3 * theirs


@both_methods
def test_a_move_depends_only_on_the_seed_and_the_view(plain):
    games = steps((ClubBot(), ClubBot()), new_tables(8, [Rules(going_alone=True, hands=1)]))
    views = np.concatenate([views for _, views, _ in games]).astype(TABLE)
    bot = SearchBot(seed=1, worlds=3, plain=plain)
    actions = bot.act_batch(views)
    with ThreadPoolExecutor(2) as pool:
        singly = pool.map(bot.act_batch, np.split(views, len(views)))
    assert np.array_equal(np.concatenate(list(singly)), actions)
    assert not np.array_equal(SearchBot(seed=2, worlds=3, plain=plain).act_batch(views), actions)


@pytest.mark.parametrize("phase", ["round_1", "discard", "play"])
def test_the_plain_method_takes_the_best_open_hand_average(phase):
    for game in games_until(lambda game: game.phase == phase, ClubBot(), 12):
        view = game.view(game.to_act)
        worlds = sample_worlds(view.record, 5, view_key(view.record.copy()[0], 7))
        values = [solve(OpenPosition(world)).move_points for world in np.split(worlds, 5)]
        best = max(view.legal_actions(), key=lambda move: sum(value[move] for value in values))
        assert SearchBot(seed=7, worlds=5, plain=True).act(view) == best


def test_weighting_moves_the_right_bower_to_the_caller():
    view = scripted({0: "9c Tc 9s Ts 9d"}, "9h", "pass," * 6 + "call d").view(0)
    worlds, scratch = sample_worlds(view.record, 2000), np.zeros(2, TABLE)
    weights = [likelihood(world, 0, scratch) for world in worlds]
    held = worlds["hands"][:, 2] >> parse_action("Jd") & 1
    assert held.mean() < 0.32 and np.average(held, weights=weights) > 0.45


@pytest.mark.parametrize(("score", "bid"), [((7, 0), "call h alone"), ((8, 0), "call h")])
def test_it_goes_alone_only_where_that_can_help_the_score(score, bid):
    game = scripted({0: "Jh Jd Ah Kh Qh"}, "9h", rules="tournament", score=score)
    assert move_of(SearchBot(), game) == bid


def test_it_finds_the_clear_best_moves(shared):
    assert len(missed_positions(SearchBot(), shared)) <= 1


def test_it_outscores_the_club_player():
    match = play_match(SearchBot(worlds=25), ClubBot(), 100, Rules.preset("tournament"), seed=5)
    assert match.points_per_hand > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"worlds": 0}, "worlds must be a whole number from 1 to 100,000, not 0"),
        ({"worlds": 100_001}, "worlds must be"),
        ({"worlds": 2.5}, "worlds must be"),
        ({"plain": "yes"}, "plain must be true or false"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(EuchreError, match=message):
        SearchBot(**options)
