"""Each house rule. The dealer is seat 3."""

import dataclasses

import pytest

from euchre_env import Game, Rules, RulesError
from playing import deal, play, words

TOP_HEARTS = "Jh Jd Ah Kh Qh"


def passes(count):
    return "pass, " * count


def played_out(game):
    while not game.history:
        game.apply(game.legal_actions()[0])
    return game.history[0]


def test_the_defaults_and_the_presets():
    assert dataclasses.astuple(Rules()) == (*[False] * 5, "dealer", 2, 10, None, 4, "9TJQKA", 5)
    assert Rules.preset("basic") == Rules() == Game().rules
    assert Rules.preset("standard") == Rules(going_alone=True)
    assert Rules.preset(" Tournament ") == Rules(going_alone=True, stick_the_dealer=True)


def test_rules_are_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Rules().going_alone = True


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"canadian_loner": True}, "Turn going_alone on"),
        ({"going_alone": "no"}, "true or false"),
        ({"loner_lead": "left"}, "'dealer' or 'loner'"),
        ({"loner_euchre_points": 3}, "2 or 4"),
        ({"target_score": 0}, "from 1 to 1000"),
        ({"hands": True}, "whole number"),
        ({"hands": 2.5}, "whole number"),
        ({"go_alone": True}, "Did you mean 'going_alone'"),
        ("turnament", "Did you mean 'tournament'"),
    ],
)
def test_bad_rules_are_refused_with_a_remedy(rules, message):
    with pytest.raises(RulesError, match=message):
        Game(rules)


def test_a_loner_plays_without_the_partner_and_scores_four_for_five_tricks():
    game = play(deal(TOP_HEARTS, upcard="9s", going_alone=True), passes(4) + "call h alone")

    hand = played_out(game)

    assert {move.seat for move in hand.plays} == {0, 1, 3}
    assert hand.points == (4, 0)


@pytest.mark.parametrize(("loner", "tricks"), [("Jh Jd Ah Kh 9c", 4), ("Jh Jd Ah Tc 9c", 3)])
def test_a_loner_scores_one_for_three_or_four_tricks(loner, tricks):
    game = deal(loner, "Ac Kc Qc Jc Ts", "Qh Th 9h", upcard="9s", going_alone=True)

    hand = played_out(play(game, passes(4) + "call h alone"))

    assert (hand.tricks_won[0], hand.points) == (tricks, (1, 0))


@pytest.mark.parametrize("points", [2, 4])
@pytest.mark.parametrize("call", ["call h", "call h alone"])
def test_loner_euchre_points_apply_only_to_a_loner(points, call):
    game = deal("", TOP_HEARTS, upcard="9s", going_alone=True, loner_euchre_points=points)

    hand = played_out(play(game, passes(4) + call))

    assert hand.points == (0, points if "alone" in call else 2)


def test_a_dealer_who_sits_out_still_picks_up_and_discards():
    game = play(deal("", "", "", "9c", upcard="9h", going_alone=True), "pass, call h alone")

    assert (game.sitting_out, game.to_act, game.phase) == (3, 3, "discard")
    assert "9h" in words(play(game, "9c").hands[3])


def test_a_stuck_dealer_may_pass_in_round_one_but_not_in_round_two():
    game = play(deal(upcard="9h", stick_the_dealer=True), passes(6) + "pass")

    assert words(game.legal_actions()) == {"call c", "call d", "call s"}


def test_under_canadian_loner_only_the_dealers_partner_must_order_up_alone():
    game = deal(upcard="9h", going_alone=True, canadian_loner=True)

    for turn in range(8):
        with_partner = words(game.legal_actions()) & {"call h", "call c"}
        assert bool(with_partner) == (turn != 1)
        assert words(game.legal_actions()) & {"call h alone", "call c alone"}
        game.apply("pass")


def test_must_hold_trump_counts_neither_the_left_bower_nor_the_upcard():
    game = deal("Jd 9c Tc Qc Kc", "Th", "Ah", "9d Td 9s Ts Js", upcard="9h", must_hold_trump=True)
    offers = []

    for _ in range(5):
        offers.append(words(game.legal_actions()) - {"pass"})
        game.apply("pass")

    assert offers == [set(), {"call h"}, {"call h"}, set(), {"call c", "call d"}]


@pytest.mark.parametrize(
    ("hand", "calls"),
    [("Th Jh Qh Kh Ah", {"call c", "call d", "call s"}), ("Th Jh Qh Kh 9c", {"call c"})],
)
def test_a_stuck_dealer_may_call_any_suit_only_when_holding_none(hand, calls):
    game = deal("", "", "", hand, upcard="9h", must_hold_trump=True, stick_the_dealer=True)

    assert words(play(game, passes(6) + "pass").legal_actions()) == calls


def test_may_discard_upcard():
    game = deal(upcard="9h", may_discard_upcard=True)
    dealt = game.hands

    play(game, "call h, 9h")

    assert game.hands == game.dealt == dealt


@pytest.mark.parametrize(
    ("loner_lead", "leaders"), [("dealer", [0, 0, 1, 0]), ("loner", [1, 2, 3, 0])]
)
def test_who_leads_against_each_loner(loner_lead, leaders):
    for loner, leader in enumerate(leaders):
        game = deal(upcard="9h", going_alone=True, loner_lead=loner_lead)
        assert play(game, passes(4 + loner) + "call c alone").to_act == leader


def test_loner_lead_leaves_other_hands_alone():
    game = deal(upcard="9h", going_alone=True, loner_lead="loner")

    assert play(game, passes(5) + "call c").to_act == 0


def test_target_score():
    game = play(deal(TOP_HEARTS, upcard="9s", target_score=2), passes(4) + "call h")

    played_out(game)

    assert (game.is_over, game.winner) == (True, 0)


@pytest.mark.parametrize(("score", "winner"), [((0, 0), None), ((3, 12), 1), ((12, 3), 0)])
def test_a_game_of_fixed_length_counts_thrown_in_hands_and_may_be_drawn(score, winner):
    game = deal(upcard="9s", score=score, hands=8)

    for _ in range(8 * 8):
        game.apply("pass")

    assert (game.is_over, game.truncated, game.winner) == (True, False, winner)
