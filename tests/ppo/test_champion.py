import json

import numpy as np
import pytest

from euchre_agents import load_bot, load_config
from euchre_agents.arena.match import play_match
from euchre_agents.bots.policy import CHAMPION
from euchre_agents.coach.question import read_question
from euchre_agents.network.policy_file import load_policy
from euchre_env import BatchEnv, Game, Rules, action_name
from euchre_env.engine.cards import CALL, CALL_ALONE


def choice(game):
    return action_name(load_bot("champion").act(game.view(game.to_act)))


def test_it_finds_the_clear_best_moves(shared):
    missed = []
    for case in json.loads((shared / "positions.json").read_text()):
        game = Game.from_deal(
            *(case[key] for key in ("hands", "upcard", "dealer", "score", "rules"))
        )
        for action in case["actions"]:
            game.apply(action)
        if choice(game) not in case["good"]:
            missed.append(case["name"])

    assert not missed


@pytest.mark.parametrize(
    ("hand", "upcard", "seat", "score"),
    [
        ("Ac Td Jd Ad Ah", "Jh", "dealer", "8-5"),  # a march with the partner wins too
        ("Js Jc As Ks Ah", "9s", "second", "9-2"),
        ("Jd Ah Kh Qh Ac", "Jh", "first", "0-0"),  # the dealer gets the right bower
        ("Js Ac Kc Qc Ad", "Jc", "third", "3-4"),
    ],
)
def test_it_does_not_go_alone_where_that_cannot_help(hand, upcard, seat, score):
    view = read_question(hand, upcard, seat, "", score, Rules.of("standard"))

    assert "alone" not in action_name(load_bot("champion").act(view))


def test_it_calls_with_its_partner_where_that_is_sure_to_win_the_game():
    env = BatchEnv(3000, Rules(going_alone=True, hands=6, loner_euchre_points=4), seed=0)
    env.reset()
    views = env.views()
    views["hands_played"], views["score"] = 5, 2
    views["score"][np.arange(len(views)), views["viewer"] % 2] = 5

    bids = load_bot("champion").act_batch(views)

    assert (bids < CALL_ALONE).all()
    assert np.mean(bids >= CALL) > 0.99


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules.preset("standard"),
        Rules(True, True, canadian_loner=True, loner_lead="loner", loner_euchre_points=4),
        Rules(stick_the_dealer=True, must_hold_trump=True, may_discard_upcard=True, hands=8),
        Rules(going_alone=True, target_score=15),
    ],
    ids=str,
)
def test_it_beats_club_under_any_house_rules(rules):
    match = play_match(load_bot("champion"), load_bot("club"), 2000, rules, seed=3)

    assert match.win_rate_ci[0] > 0.52


def test_it_is_the_end_of_its_config_and_small():
    strong, policy = load_config("strong"), load_policy(CHAMPION)

    assert tuple(policy.sizes) == load_config(strong.start_from).network.actor
    assert 0 <= policy.info["steps"] - strong.total_steps < 15 * strong.ppo.tables  # one update
    assert CHAMPION.stat().st_size < 5_000_000
