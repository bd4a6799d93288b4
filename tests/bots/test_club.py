"""The club player's habits. Seat 3 deals."""

import pytest

from bot_tools import (
    HOUSE_RULES,
    missed_positions,
    move_of,
    new_tables,
    play_checksum,
    scripted,
    steps,
)
from euchre_agents.arena.match import play_match
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.bots.sampling import RandomBot
from euchre_env import Rules

ROUND_2 = "pass,pass,pass,pass,"
TOP_TRUMPS = "Jh Jd Ah Kh Qh"


def move(*position, **options):
    return move_of(ClubBot(), scripted(*position, **options))


@pytest.mark.parametrize("rules", ["basic", "tournament"])
def test_it_wins_seven_games_in_ten_against_the_rules_bot(rules):
    match = play_match(ClubBot(), RulesBot(), games=4000, rules=Rules.preset(rules), seed=11)
    assert match.win_rate_ci[0] > 0.70


def test_its_play_never_changes():
    assert play_checksum(ClubBot()) == "efcb092c13ae4dce", "published figures rest on this bot"


def test_its_known_weakness_is_as_the_manual_says():
    hands = {0: "Ac", 1: "Jh Jd Ah Kh 9h", 3: "9d"}
    assert move(hands, "Th", "pass,call h alone,9d,Ac", "tournament") == "9h"


def test_it_is_legal_under_every_house_rule():
    tables = new_tables(20 * len(HOUSE_RULES))
    for _ in steps((ClubBot(), RandomBot()), tables):
        pass
    assert (tables["score"][:, 0] >= 10).mean() > 0.95


def test_the_same_hand_is_a_call_in_second_seat_and_a_pass_in_third():
    hand = "Jh Th 9c Ts Qd"
    assert move({1: hand}, "Qh", "pass") == "call h"
    assert move({2: hand}, "Qh", "pass,pass") == "pass"


def test_first_seat_calls_next_on_a_hand_too_weak_to_cross():
    hand = "Kd Qd Ac 9s 9h"
    assert move({0: hand}, "Th", ROUND_2) == "call d"
    assert move({0: hand}, "Ts", ROUND_2) == "pass"


def test_second_seat_crosses_on_a_hand_too_weak_for_next():
    hand = "Kd Qd Ac 9s 9h"
    assert move({1: hand}, "Ts", ROUND_2 + "pass") == "call d"
    assert move({1: hand}, "Th", ROUND_2 + "pass") == "pass"


def test_the_discard_makes_a_void_but_not_by_giving_up_an_ace():
    assert move({3: "Jh Qc 9s Ts Ad"}, "Qh", "call h") == "Qc"


@pytest.mark.parametrize(
    ("rules", "score", "bid"),
    [
        (Rules(going_alone=True), (7, 9), "call h alone"),
        (Rules(going_alone=True), (8, 0), "call h"),
        (Rules(going_alone=True), (9, 9), "call h"),
        (Rules(going_alone=True, target_score=15), (9, 9), "call h alone"),
        (Rules(going_alone=True, hands=1), (0, 3), "call h alone"),
        (Rules(going_alone=True, hands=1), (0, 1), "call h"),
        (Rules(going_alone=True, hands=8), (9, 0), "call h alone"),
    ],
)
def test_it_goes_alone_only_where_that_can_help_the_score(rules, score, bid):
    assert move({0: TOP_TRUMPS}, "9h", rules=rules, score=score) == bid


def test_it_never_goes_alone_into_the_right_bower():
    assert move({0: "Jd Ah Kh Qh Th"}, "Jh", rules="standard") == "call h"


def test_under_the_canadian_rule_it_takes_a_sure_point_alone():
    rules = Rules(going_alone=True, canadian_loner=True)
    assert move({1: TOP_TRUMPS}, "9h", "pass", rules, score=(9, 9)) == "call h alone"


def test_it_counts_a_king_as_master_once_the_ace_is_gone():
    hands = {0: "Kh 9h Ks Ts Qs"}
    assert move(hands, "Ah", ROUND_2 + "pass,call c") == "Kh"
    assert move(hands, "As", ROUND_2 + "pass,call c") == "Ks"


def test_against_a_loner_it_leads_an_ace_only_if_it_has_two():
    bids = ROUND_2 + "pass,call c alone"
    assert move({0: "Ah 9h As Ts Qd"}, "9d", bids, "standard") in ("Ah", "As")
    assert move({0: "Ah 9h Qs Ts Qd"}, "9d", bids, "standard") not in ("Ah", "9h")


def test_it_finds_the_clear_best_moves(shared):
    assert len(missed_positions(ClubBot(), shared)) <= 1
