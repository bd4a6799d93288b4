import json

import pytest

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.bots.policy import CHAMPION
from euchre_agents.network.policy import Policy
from euchre_agents.ppo.config_file import load_config
from euchre_env import Game, Rules, action_name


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

    assert len(missed) <= 1, missed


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
    strong, policy = load_config("champion-1"), Policy.load(CHAMPION)

    assert tuple(policy.sizes) == strong.network.actor
    assert 0 <= policy.info["steps"] - strong.total_steps < 15 * strong.ppo.tables  # one update
    assert CHAMPION.stat().st_size < 5_000_000
