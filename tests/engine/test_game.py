"""`Game` and `View` as objects: copies, bad input, and the messages that explain it."""

import copy
import pickle

import numpy as np
import pytest

from euchre_env import DealError, Game, IllegalActionError
from playing import deal, play, positions

HANDS = ["9c Tc Jc Qc Kc", "9d Td Jd Qd Kd", "9h Th Jh Qh Kh", "9s Ts Js Qs Ks"]
COPIERS = [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]


def finished(game):
    while not game.is_over:
        game.apply(game.legal_actions()[-1])
    return game.score, [hand.actions for hand in game.history]


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_goes_on_from_the_same_position_and_leaves_the_original_alone(copier):
    game = next(game for game in positions("tournament", 4) if game.history and game.trick)
    before = game.record.tobytes(), len(game.history)

    outcome = finished(copier(game))

    assert (game.record.tobytes(), len(game.history)) == before
    assert finished(game) == outcome


@pytest.mark.parametrize("copier", COPIERS)
def test_a_view_is_a_read_only_snapshot_and_so_is_its_copy(copier):
    game = Game(seed=1)
    view = copier(game.view(game.to_act))
    assert view == game.view(game.to_act)

    game.apply("pass")

    assert view.bids == ()
    with pytest.raises(AttributeError, match="read-only"):
        view.seat = 2
    with pytest.raises(ValueError, match="read-only"):
        view.record["dealer"] = 0


def test_a_waiting_seats_view_has_no_legal_actions():
    for game in positions("standard", 5):
        for seat in range(4):
            expected = game.legal_actions() if seat == game.to_act else []
            assert game.view(seat).legal_actions() == expected


def test_a_finished_hand_can_be_replayed_from_its_deal_and_actions():
    *_, game = positions({"going_alone": True, "may_discard_upcard": True, "hands": 40}, 6)

    for hand in game.history:
        again = Game.from_deal(hand.dealt, hand.upcard, hand.dealer, rules=game.rules)
        for action in hand.actions:
            again.apply(action)
        assert (again.score, again.history[0].plays) == (hand.points, hand.plays)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"upcard": "9c"}, "9c is dealt twice: as the upcard and to seat 0"),
        ({"hands": [*HANDS[:3], "9s Ts Js Qs Kc"]}, "Kc is dealt twice: to seat 0 and to seat 3"),
        ({"hands": [*HANDS[:3], "9s Ts"]}, "Seat 3 has 2 cards"),
        ({"hands": HANDS[:3]}, "four hands"),
        ({"hands": [*HANDS[:3], "9s Ts Js Qs 8s"]}, "Cannot read '8s' as a card"),
        ({"hands": [*HANDS[:3], None]}, "Cannot read None as cards"),
        ({"upcard": "pass"}, "as a card"),
        ({"upcard": None}, "both 'hands' and 'upcard'"),
        ({"dealer": 4}, "dealer must be 0, 1, 2 or 3"),
        ({"score": (10, 0)}, "from 0 to 9"),
        ({"score": (-1, 0)}, "from 0 to 9"),
        ({"score": 3}, "two whole numbers"),
        ({"seed": -1}, "0 or more"),
        ({"seed": 1.5}, "whole number"),
    ],
)
def test_a_bad_deal_is_refused_with_its_cause(change, message):
    with pytest.raises(DealError, match=message):
        Game.from_deal(**{"hands": HANDS, "upcard": "Ac", "dealer": 0} | change)


def test_a_deal_may_be_given_as_ids_in_arrays():
    game = Game(seed=8)

    again = Game.from_deal(np.array(game.hands), np.int8(game.upcard), np.int64(game.dealer))

    assert again.view(0) == game.view(0)


@pytest.mark.parametrize(
    ("rules", "moves", "reason"),
    [
        ({}, "Ac", "the bidding is not over"),
        ({}, "call c", "only the upcard's suit, hearts"),
        ({}, "call h alone", "no going alone"),
        ({}, "pass, pass, pass, pass, call h", "hearts were turned down"),
        ({"stick_the_dealer": True}, "pass, " * 7 + "pass", "the dealer is stuck"),
        ({"going_alone": True, "canadian_loner": True}, "pass, call h", "only by going alone"),
        ({"must_hold_trump": True}, "pass, call h", "must hold a card printed in hearts"),
        ({}, "call h, Qh", "must keep the upcard"),
        ({}, "call h, pass", "a card is due"),
        ({}, "call h, Ac", "not in its hand"),
        ({}, "call h, 9s, 9h, Ad", "Jd, the left bower, counts as hearts.*Legal actions: Jd"),
    ],
)
def test_an_illegal_move_is_explained(rules, moves, reason):
    game = deal("9h Ac", "Jd Ad 9c Ks Qs", "", "9s", upcard="Qh", **rules)

    with pytest.raises(IllegalActionError, match=reason):
        play(game, moves)
